"""The record types that formats return, for benchlab's own and for other packages'.

Only the names in `__all__` are public.
"""

from .records import Case, Figure, Format, Parsed, ParseError, Run, flat_json

__all__ = ["Case", "Figure", "Format", "ParseError", "Parsed", "Run", "flat_json"]
