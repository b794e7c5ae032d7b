"""Removing what a terminal would not show, and what an editor or a chat put in."""

import html
import re
import unicodedata

from .lines import Text, from_lines

MAX_LINE = 16384

# Colours and cursor moves, titles and links, character sets; then colours whose ESC was spelled.
_ESCAPES = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[()][A-Z0-9]|[=>78])"
    r"|(?:\^\[|\u241b|\ufffd)\[[0-9;]*[mK]"
)
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]+")
_GAP = " " * 120
_WIDE_GAP = re.compile(_GAP + "+")
_PLAIN_BYTES = bytes([9, 10, 13, *range(32, 127)])
_LOOKALIKES = {
    **dict.fromkeys("\xa0\u2002\u2003\u2007\u2009\u202f\u3000", " "),
    **dict.fromkeys(("\ufeff", "\u200b", "\u200e", "\u200f", "\u2060", "\xad", "ÿþ"), ""),
    **dict.fromkeys("\u2010\u2011\u2013\u2212", "-"),
    **dict.fromkeys("\u2018\u2019", "'"),
}
_FENCES = re.compile(r"```(?<!````)`*\w*$|^ *`+|`(?<!``)`*$", re.MULTILINE)
_MARKUP = re.compile(r"</?(?:pre|code|b|strong)>|<br ?/?>$|\[/?(?:code|b)\]", re.MULTILINE)
_BOLD = re.compile(r"(?<!\*)\*\*(?![ *])([^*\n]+)\*\*")


def scrub(text: Text) -> Text:
    """Lines that end in LF and hold only what can be seen, without trailing blanks."""
    content = text.content
    is_plain = content.isascii() and not content.encode().translate(None, _PLAIN_BYTES)
    if not is_plain or ("^" in content and "^[[" in content):
        content = _visible(content)
    if "`" in content:
        content = _FENCES.sub("", content)
    text = _line_ends(text.rewritten(content)) if "\r" in content else text.rewritten(content)
    return _without_trailing_blanks(text)


def _without_trailing_blanks(text: Text) -> Text:
    content = text.content
    if " \n" in content or "\t" in content or content.endswith(" "):
        return text.rewritten("\n".join([line.rstrip(" \t") for line in content.split("\n")]))
    return text


def as_log(text: Text) -> tuple[str, list[tuple[int, str]]]:
    """Scrubbed text as the grammars take it, and the lines that were too long for them."""
    content, too_long = text.content, []
    if len(content) > MAX_LINE and max(map(len, content.split("\n"))) > MAX_LINE:
        too_long = [(number, line) for number, line in text.lines() if len(line) > MAX_LINE]
        content = "\n".join("..." if len(line) > MAX_LINE else line for _, line in text.lines())
    if "<" in content or "[" in content:
        content = _MARKUP.sub("", content)
    if "*" in content:
        content = _BOLD.sub(r"\1", content)
    if "&" in content and any(entity in content for entity in ("&gt; ", "&lt; ", "&nbsp;")):
        lines = [" ".join(html.unescape(line).splitlines()) for line in content.split("\n")]
        content = scrub(Text("\n".join(lines))).content
    if content is not text.content:
        content = _without_trailing_blanks(Text(content)).content
    content = content.expandtabs() if "\t" in content else content
    # No layout is as wide as this, and patterns would try every way of dividing such a gap.
    return _WIDE_GAP.sub(_GAP, content) if _GAP in content else content, too_long


def _visible(content: str) -> str:
    content = _CONTROLS.sub("", _ESCAPES.sub("", content))
    if content.isascii():
        return content
    for odd, plain in _LOOKALIKES.items():
        content = content.replace(odd, plain)
    return unicodedata.normalize("NFC", content)


def _line_ends(text: Text) -> Text:
    content = text.content.replace("\r\n", "\n")
    if "\r" not in content:
        return text.rewritten(content)
    if text.numbers is None and "\n" not in content.rstrip("\n"):
        return Text(content.replace("\r", "\n"))  # the old Mac's line ends
    # A lone CR either hides progress text or ends a line. Keeping both parts serves both cases.
    lines = [
        (number, part)
        for number, line in text.rewritten(content).lines()
        for part in [part for part in line.split("\r") if part] or [""]
    ]
    return from_lines([*lines, (lines[-1][0], "")] if content.endswith("\r") else lines)
