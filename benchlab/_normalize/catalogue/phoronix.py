"""What Phoronix's tests mean."""

from benchlab.parsers.records import Case

from .meaning import Meaning, as_stated


def meaning(case: Case) -> Meaning:
    return as_stated(case)
