"""Bytes to characters: UTF-8, UTF-16, UTF-32 and Latin-1, also mixed in one file."""

import codecs

_HEAD = 4096
_CONTROLS = bytes([*range(1, 7), *range(14, 27), *range(28, 32)])
_WIDE_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    stray = error.object[error.start : error.end]
    return stray.decode("cp1252", errors="replace"), error.end


codecs.register_error("benchlab.latin", _as_windows_text)


def _wide_encoding(data: bytes) -> str | None:
    if b"\0" not in data[:_HEAD]:
        return None
    # Where wide and narrow parts were appended to each other, dropping the NULs reads both.
    if b"\0" not in data[-8:] and b"\n" in data[-2:]:
        return None
    if marked := next((name for mark, name in _WIDE_MARKS if data.startswith(mark)), None):
        return marked
    head = data[:_HEAD]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) * 0.4 and min(even, odd) < len(head) * 0.01:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def is_binary(head: bytes) -> bool:
    """NULs alone prove nothing: drivers print them, and rotated logs begin with them."""
    sample = head[:_HEAD]
    controls = len(sample) - len(sample.translate(None, _CONTROLS))
    return (
        controls > 4
        and controls * 25 > len(sample) - sample.count(0)
        and not _wide_encoding(sample)
    )


def narrow(data: bytes) -> bytes:
    """The data in an encoding in which ASCII is itself."""
    encoding = _wide_encoding(data)
    return data.decode(encoding, errors="ignore").encode() if encoding else data


def decode(data: bytes) -> str:
    """Narrow data as UTF-8, and bytes that are not UTF-8 as Latin-1."""
    return data.decode("utf-8", errors="benchlab.latin")
