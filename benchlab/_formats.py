"""All formats: benchlab's own, and those of the `benchlab.formats` entry points."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import entry_points

from benchlab._errors import BenchlabError, cause
from benchlab.parsers.records import Format
from benchlab.parsers.registry import BUILT_IN

# Raise it when the cleaning, the catalogue, the units or the rules give a log other rows.
_CORE_REVISION = 5


@cache
def all_formats() -> dict[str, Format]:
    formats = {form.name: form for form in BUILT_IN}
    for point in sorted(entry_points(group="benchlab.formats"), key=lambda point: point.name):
        fault = f"the installed format '{point.name}' ({point.value})"
        try:
            form = point.load()
        except Exception as error:
            raise BenchlabError(f"{fault} cannot be loaded: {cause(error)}") from error
        if not isinstance(form, Format) or form.name in formats or not all(form.markers):
            raise BenchlabError(f"{fault} is not a Format with its own name and markers")
        formats[form.name] = form
    return formats


def formats_for(name: str | None) -> list[Format]:
    """All formats, or the one that `--format` names."""
    formats = all_formats()
    if name is None:
        return list(formats.values())
    if name not in formats:
        raise BenchlabError(f"unknown format '{name}': choose from {', '.join(formats)}")
    return [formats[name]]


def revision_of(names: Iterable[str]) -> int:
    """A number that grows whenever the code that reads a file of these formats changes."""
    formats = all_formats()
    return _CORE_REVISION + sum(formats[name].revision for name in names if name in formats)
