"""From bytes to text."""

import codecs
import re

from bs4.dammit import UnicodeDammit

from planted.core.errors import InvalidInput

_XML_DECLARATION = re.compile(rb"""\s*<\?xml[^>]{0,200}encoding=["']((?!(?i:utf))[\w.:-]{1,40})""")
_NO_CHARACTER_SETS = ("punycode", "idna", "unicode-escape", "raw-unicode-escape", "utf-7")
_ANY_BYTES = "iso8859-1"  # it comes last and fits everything, so that nothing is ever guessed


def as_utf8(data: bytes, stated: str | None, notes: list[str]) -> bytes:
    """By a byte order mark; or the stated encoding; or else UTF-8, and then Windows-1252."""
    if not data:
        return data
    if stated is None and (declaration := _XML_DECLARATION.match(data)):
        stated = declaration[1].decode()
    encodings = [_codec(stated)] if stated else ["utf-8", "cp1252"]
    decoded = UnicodeDammit(data, user_encodings=[*encodings, _ANY_BYTES])
    used = _codec(decoded.original_encoding or _ANY_BYTES)
    if used not in encodings and not used.startswith("utf"):
        expected = stated or "UTF-8, UTF-16 or Windows-1252"
        raise InvalidInput(f"this is not {expected} text; if it is text, give its `encoding=`")
    if used == "utf-8":
        return data.removeprefix(codecs.BOM_UTF8)
    notes.append(f"text read as {used}")
    return (decoded.unicode_markup or "").encode()


def _codec(name: str) -> str:
    try:
        codec = codecs.lookup(name).name
    except (LookupError, ValueError):
        codec = None
    if codec is None or codec in _NO_CHARACTER_SETS:
        raise InvalidInput(f"encoding: {name!r:.60} is not known; one that is known is cp1251")
    return codec
