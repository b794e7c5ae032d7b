"""`unlike_peers` and `missing_card`: whether each system has the cards that it should."""

from collections.abc import Iterator

import pandas as pd

from benchlab._tables.collectives import scale_of

from ..cards import LIKE_CARDS
from ..idioms import distinct, group_numbers, grouped, records
from .evidence import CardCount, Finding, Unlike
from .fleet import A_NIGHT, Fleet, hosts_of
from .rules import FEWEST_CARDS, MISSING_CARD, UNLIKE_PEERS

# What is compared, and by what share it may differ: drivers reserve more or less of the memory.
_STATED = {"compute_units": 0, "clock_mhz": 0, "memory_bytes": 0.02}
# What peers share beside their model, and how many of them must agree. `log` is null in a fleet.
_CIRCLES = ((("log",), 2), (("driver",), 3), ((), 8))


def unlike_peers(fleet: Fleet) -> Iterator[Finding]:
    """Cards are peers in a fleet or in one log. Logs that name no system may be of anyone's
    machines, among which one name covers unlike chips, so more of those must agree.
    """
    runs = fleet.runs
    cards = runs.loc[runs["device"].notna() & runs["card"].notna(), list(_STATED)].assign(
        model=group_numbers(runs, "tool", *LIKE_CARDS),
        slot=group_numbers(runs, "machine", "tool", *LIKE_CARDS, "card"),
        log=runs["log"].where(runs["system"].isna()),
        driver=runs["driver"],
        machine=runs["machine"],
        is_current=runs["is_current"],
    )
    for column, tolerance in _STATED.items():
        if cards[column].nunique() < 2:
            continue
        stated = cards.dropna(subset=column).rename(columns={column: "stated"})
        now = stated[stated["is_current"]].drop_duplicates(["slot", "stated"])
        odd = pd.concat(_odd(now, ["model", *shared], fewest) for shared, fewest in _CIRCLES)
        odd = odd[~odd.index.isin(_stated_by_driver(now))]
        odd = odd[(odd["stated"] / odd["usual"] - 1).abs() > tolerance]
        odd = odd.drop_duplicates(["slot", "stated"])[["slot", "stated", "usual", "peers"]]
        # Earlier runs that state the same value are findings too, and so date the fault.
        for card in records(stated[["slot", "stated"]].reset_index(names="run").merge(odd)):
            evidence = Unlike(column, card["stated"], card["usual"], card["peers"])
            yield Finding(UNLIKE_PEERS.name, evidence, card["run"])


def _stated_by_driver(cards: pd.DataFrame) -> "pd.Index[int]":
    """The cards whose driver states one value for all, on several systems: its way of counting."""
    of_driver = grouped(cards, "model", "driver")
    is_shared = of_driver["machine"].transform("nunique") > 1
    is_uniform = of_driver["stated"].transform("nunique") == 1
    chosen: pd.Index[int] = cards.index[is_shared & is_uniform & cards["driver"].notna()]
    return chosen


def _odd(cards: pd.DataFrame, peers: list[str], fewest: int) -> pd.DataFrame:
    cards = _with_usual(cards, peers, "stated")
    return cards[(cards["stated"] != cards["usual"]) & (cards["peers"] >= fewest)]


def _with_usual(frame: pd.DataFrame, group: list[str], column: str) -> pd.DataFrame:
    """Add each group's `usual` value (of equally common ones the highest) and its `peers`."""
    frame = frame.assign(alike=grouped(frame, *group, column)[column].transform("size"))
    ranked = grouped(frame.sort_values(["alike", column]), *group)
    return frame.assign(
        usual=ranked[column].transform("last"), peers=ranked["alike"].transform("last")
    )


def missing_cards(fleet: Fleet) -> Iterator[Finding]:
    """Findings on each round that is short of cards, of the series whose newest round is."""
    runs, rounds = fleet.runs, fleet.timeline.rounds
    short_of_required, is_met = _short_of_required(fleet)
    now = rounds.join(runs[["tool", "system", "is_workload", "is_current"]], on="run")
    now = now[now["is_current"] & (now["age"] == 0) & (now["had"] > 0)]
    now = now.assign(like=_cards_of_like(now.assign(device=_main_devices(fleet.current))))
    now["like"] = now["like"].mask(now["is_workload"] | now["machine"].isin(is_met.index[is_met]))
    # A tool that failed before its first figure did not get to count the cards.
    has_counted = now.index.isin(runs.loc[fleet.rows.has_any(fleet.rows.figures["ok"]), "round"])
    short = now[((now["cards"] < now["had"]) | now["like"].notna()) & has_counted]
    for newest in records(short):
        own = rounds[rounds["series"] == newest["series"]]
        if newest["cards"] < newest["had"]:
            lost = _lost(runs[runs["series"] == newest["series"]])
            count = CardCount(newest["cards"], newest["had"], "had", lost)
            own = own[own["cards"] < own["had"]]
        else:
            count = CardCount(newest["cards"], int(newest["like"]), "like")
            own = own[own["cards"] < count.expected]
        for cards, run in own[["cards", "run"]].to_numpy():
            yield _missing(count._replace(cards=cards), run)
    named = set(short["run"].map(runs["machine"]))
    yield from (finding for machine, finding in short_of_required if machine not in named)
    yield from _short_of_ranks(fleet)


def _main_devices(runs: pd.DataFrame) -> "pd.Series[int]":
    """By round, a number for the device of which it has most: not the card for the display."""
    devices = runs[["round"]].assign(device=runs["device"].cat.codes)
    return _with_usual(devices, ["round"], "device").groupby("round")["usual"].first()


def _cards_of_like(rounds: pd.DataFrame) -> "pd.Series[float]":
    """How many cards a round's like have. Null if it has as many, or is another kind of machine.

    Its like have the next higher count that is common, and at least as common as its own.
    """
    model = ["tool", "device"]
    own = _with_usual(rounds, model, "cards").reset_index(names="round")
    kinds = own[(own["alike"] >= FEWEST_CARDS) | (own["cards"] == own["usual"])]
    kinds = kinds[[*model, "cards", "alike"]].drop_duplicates()
    both = own.merge(kinds, on=model, suffixes=("", "_of_like"))
    both = both.sort_values("cards_of_like", kind="stable")
    both = both[(both["cards"] < both["cards_of_like"]) & (both["alike"] <= both["alike_of_like"])]
    both = both.drop_duplicates("round").set_index("round")
    is_lone = (both["alike"] == 1) & (both["alike_of_like"] >= FEWEST_CARDS)
    is_small = (2 * both["cards"] <= both["cards_of_like"]) & ~(is_lone & both["system"].notna())
    # Cards fail one at a time, and machines are built with an even number.
    is_built_so = (both["alike"] >= FEWEST_CARDS) & (both["cards"] % 2 == 0)
    return both["cards_of_like"].mask(is_small | is_built_so).reindex(rounds.index)


def _lost(runs: pd.DataFrame) -> tuple[str, ...]:
    """The cards that a series no longer has, by address or else by a number that holds."""
    newest = runs[runs["age"] == 0]
    if newest["address"].notna().all():
        name = "address"
    elif newest["may_be_shifted"].any():
        return ()
    else:
        name = "card"
    return tuple(sorted(set(runs[name].dropna()) - set(newest[name])))


def _short_of_required(fleet: Fleet) -> tuple[list[tuple[int, Finding]], "pd.Series[bool]"]:
    """The machines with fewer cards than `cards`, and for each machine whether it has enough.

    Only one platform's devices count, or a runtime for the processor would pass for a card.
    """
    required, current = fleet.requirements.cards, fleet.current
    if required is None:
        return [], pd.Series(dtype=bool)
    cards = current[current["card"].notna()]
    cards = cards[~cards["is_stale"] | cards.groupby("machine")["is_stale"].transform("all")]
    counts = grouped(cards, "round", "backend", "platform")["card"].transform("nunique")
    counts = counts.clip(upper=cards["round"].map(fleet.timeline.rounds["cards"]))
    fullest = counts.groupby(cards["machine"]).idxmax()
    short = fullest[counts[fullest].to_numpy() < required]
    found = [
        (machine, _missing(CardCount(counts[run], required, "required"), run))
        for machine, run in zip(short.index, short, strict=True)
    ]
    return found, (counts[fullest] >= required).set_axis(fullest.index)


def _short_of_ranks(fleet: Fleet) -> Iterator[Finding]:
    """Systems of which no run names a card. A run of many cards shows one for each of its ranks."""
    runs, figures = fleet.runs, fleet.rows.figures
    of_cards = runs[runs["is_current"] & runs["card"].notna()]
    runs = runs[runs["card"].isna() & ~runs["machine"].isin(of_cards["machine"])]
    if runs.empty:
        return
    params = distinct(figures[["run", "params"]], "run").set_index("run")["params"]
    scales = [scale_of(each["params"]) for each in records(params.reindex(runs.index).to_frame())]
    runs = runs.assign(cards=[s.ranks * max(s.groups, 1) // max(s.nodes, 1) for s in scales])
    runs = runs.join(hosts_of(runs).rename("host"), how="inner").reset_index(names="run")
    counted = {*of_cards["system"], *(log.system for log in fleet.timeline.silent)}
    runs = runs[~runs["host"].isin(counted)]
    runs["had"] = runs.groupby("host")["cards"].transform("max")
    is_earlier = runs.groupby("host")["time"].transform("max") - runs["time"] > A_NIGHT
    now = runs[runs["is_current"] & ~is_earlier].sort_values("cards", kind="stable")
    required = fleet.requirements.cards
    for run in records(now.drop_duplicates("host", keep="last")):
        if required is not None and run["cards"] < required:
            yield _missing(CardCount(run["cards"], required, "required"), run["run"], run["host"])
        # A job on several nodes may take any share of their cards.
        elif run["hosts"] == run["host"] and run["had"] / 2 < run["cards"] < run["had"]:
            yield _missing(CardCount(run["cards"], run["had"], "had"), run["run"], run["host"])


def _missing(count: CardCount, run: int, system: str | None = None) -> Finding:
    return Finding(MISSING_CARD.name, count, run, is_of_card=False, system=system)
