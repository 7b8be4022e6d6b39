"""From a file's bytes to UTF-8 with plain line ends. No call sees all of a large file, or other threads would wait."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import islice

import charset_normalizer

from irtdesk_engine.data.plan import Question
from irtdesk_engine.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
_BLOCK = 1 << 20


def blocks(data: bytes) -> Iterator[bytes]:
    """Whole lines, about a megabyte at a time."""
    start = 0
    while start < len(data):
        stop = data.find(b"\n", start + _BLOCK) + 1 or len(data)
        yield data[start:stop]
        start = stop


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text, and the name of the encoding that it had."""
    encoding = encoding or _detected(data)
    if encoding == "utf_8" and all(map(_is_plain, blocks(data))):
        return data, "utf-8"
    try:
        stream = io.TextIOWrapper(io.BytesIO(data), encoding)
        start = stream.read(4000).removeprefix("\ufeff")
        parts = [start, *iter(lambda: stream.read(_BLOCK), "")]
    except (UnicodeError, LookupError) as error:
        raise Question("encoding", f"It cannot be read as {encoding} text.") from error
    if len(re.findall(r"[\x00-\x08\x0e-\x1a]", start.removesuffix("\x1a"))) > 0.05 * len(start):
        raise InputError("It is not a table: it holds binary data.")
    parts[-1] = parts[-1].removesuffix("\x1a")
    return b"".join([part.replace("\x00", "").encode(errors="replace") for part in parts]), codecs.lookup(encoding).name


def _detected(data: bytes) -> str:
    """Lines of plain ASCII say nothing about the encoding."""
    telling = b"".join(islice((block for block in blocks(data) if not block.isascii()), 4))
    sample = data[:_BLOCK] if b"\x00" in data[:_BLOCK] or not telling else telling
    match = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS).best()
    if match is None:
        raise Question("encoding", "It is not a table, or is text in an unusual encoding (--encoding).")
    return match.encoding


def _is_plain(block: bytes) -> bool:
    return block.isascii() and not any(mark in block for mark in (b"\r", b"\x00", b"\x1a"))
