"""A case, normalized: everything about a row that neither its figure nor its run decides."""

from dataclasses import dataclass
from functools import lru_cache
from sys import float_info

from benchlab.parsers.records import Case

from . import units
from .catalogue import meaning_of
from .metrics import METRICS
from .rules import CEILINGS, SLOW_LAUNCH_SECONDS

KIND_COLUMNS = (
    "test",
    "variant",
    "metric",
    "case_key",
    "unit",
    "higher_is_better",
    "data_type",
    "vector_width",
    "params",
    "statistic",
    "reported_unit",
    "test_version",
)

_RATES = ("GFLOP/s", "GOP/s", "GB/s", "GTexel/s")


@dataclass(frozen=True, slots=True, eq=False)
class Kind:
    cells: tuple[str | int | None, ...]  # in the order of KIND_COLUMNS
    metric: str | None
    peak: str | None  # the metric, unless it is a workload, which says nothing of other rows
    unit: units.Unit
    note: str | None
    uses_device: bool
    ceiling: float
    unremarkable: float  # a positive figure up to this needs no look of its own


@lru_cache(maxsize=65536)
def kind_of(tool: str, case: Case) -> Kind:
    meaning = meaning_of(tool, case)
    unit = units.lookup(meaning.unit or case.unit)
    metric = METRICS.get(meaning.metric or "")
    if metric and unit.name not in (None, metric.unit) and metric.family != "blas":
        # A metric is one quantity: a row in another unit is not what the catalogue took it for.
        is_rate_of_work = {unit.name, metric.unit} == {"GFLOP/s", "GOP/s"}
        unit, metric = (
            (unit._replace(name=metric.unit), metric) if is_rate_of_work else (unit, None)
        )
    is_implied = unit.name is None or (metric and unit.name == metric.unit)
    higher_is_better = case.higher_is_better
    if higher_is_better is None and (metric or tool != "phoronix-test-suite"):
        measure = metric.unit if metric else unit.name
        higher_is_better = True if measure in _RATES else False if measure == "s" else None
    ceiling = float_info.max
    if metric:
        ceiling = CEILINGS.get(metric.name) or CEILINGS.get(metric.family, ceiling)
    name = metric.name if metric else None
    cells = (
        case.test,
        case.variant,
        name,
        meaning.key if is_implied else f"{meaning.key} [{unit.name}]",
        unit.name,
        higher_is_better,
        meaning.data_type or (metric.data_type if metric else None),
        meaning.vector_width,
        case.params,
        case.statistic,
        case.unit,
        case.test_version,
    )
    limit = SLOW_LAUNCH_SECONDS if metric and metric.family == "latency" else ceiling
    peak = name if metric and metric.family != "blas" else None
    return Kind(cells, name, peak, unit, meaning.note, meaning.uses_device, ceiling, limit)
