"""Kernels that cut text into fields and read them, without the interpreter's lock."""

from typing import Annotated

import numpy as np

from planted.kernels.arrays import Bytes, Doubles, Int32s, Int64s, unsigned, unsigned64
from planted.kernels.compiler import helper, kernel

Text = Annotated[Bytes, "readonly"]

WHITESPACE = 0
NOT_WHOLE = np.iinfo(np.int64).min
FULL = -1
OPEN_QUOTE = -2
AFTER_QUOTE = -3
_TAB, _FEED, _RETURN, _SPACE, _QUOTE, _HASH, _PLUS, _MINUS, _POINT, _ZERO = b'\t\n\r "#+-.0'
_OPEN, _CLOSE, _SLASH, _BANG, _QUERY, _A, _Z = b"()/!?AZ"

_MOST_WHOLE_DIGITS = 18  # that always fit 63 bits
_MOST_EXACT_DIGITS = 15  # that always fit a double
_POWERS = 10.0 ** np.arange(_MOST_EXACT_DIGITS + 1)
_LONGEST_TUPLE = 200  # bytes; a bound keeps a line of brackets from taking quadratic time
_GOLDEN_RATIO = 0x1E3779B97F4A7C15  # the low bits of Fibonacci hashing's multiplier
_FIRST_SLOTS = 1024


@helper
def byte_at(text: Text, offset: int) -> int:
    """The text acts as if it ended with a line feed."""
    return int(text[unsigned64(offset)]) if offset < len(text) else _FEED


@helper
def _ends_line(byte: int) -> bool:
    return byte == _FEED or byte == _RETURN


@helper
def _is_blank(byte: int, separator: int) -> bool:
    return byte == _SPACE or (byte == _TAB and separator != _TAB)


@helper
def _opens_comment(text: Text, offset: int) -> bool:
    """A # does not if it starts a spreadsheet's error, such as #N/A or #REF!."""
    end = offset + 1
    while _A <= byte_at(text, end) <= _Z:
        end += 1
    mark = byte_at(text, end)
    return end == offset + 1 or not (mark == _SLASH or mark == _BANG or mark == _QUERY)


@helper
def _past_tuple(text: Text, offset: int) -> int:
    """The offset of the ) that closes a ( here on the same line, or else this offset."""
    depth = 0
    for end in range(offset, offset + _LONGEST_TUPLE):
        byte = byte_at(text, end)
        depth += (byte == _OPEN) - (byte == _CLOSE)
        if depth == 0:
            return end
        if _ends_line(byte) or byte == _TAB:
            break
    return offset


@kernel
def scan(
    text: Text,
    offset: int,
    separator: int,
    comment_marks: Bytes,
    is_table: bool,
    keeps_blank_rows: bool,
    starts: Int32s,
    ends: Int32s,
    row_starts: Int32s,
) -> tuple[int, int]:
    """Fill in each field's span and each row's first field. Returns the counts of rows and fields,
    or a negative code and the offset at fault.

    A table has CSV's quotes, and a field that starts with a tuple, such as (0, 1), holds it whole.
    If it is split at whitespace, it may have # comments after its second field.
    """
    rows = fields = 0
    while offset < len(text):
        first = fields
        is_comment = False
        while True:
            while _is_blank(byte_at(text, offset), separator):
                offset += 1
            byte = byte_at(text, offset)
            if fields == first:
                is_comment = comment_marks[byte] != 0
                if is_comment and is_table and byte == _HASH:
                    is_comment = _opens_comment(text, offset)
            if is_comment or (_ends_line(byte) and (separator == WHITESPACE or fields == first)):
                break
            if is_table and byte == _HASH and separator == WHITESPACE and fields >= first + 2:
                if _opens_comment(text, offset):
                    break
            if fields == len(starts):
                return FULL, offset
            start = offset
            if is_table and byte == _OPEN:
                offset = _past_tuple(text, offset)
            if is_table and byte == _QUOTE:
                offset += 1
                while byte_at(text, offset) != _QUOTE or byte_at(text, offset + 1) == _QUOTE:
                    if offset >= len(text):
                        return OPEN_QUOTE, start
                    offset += 1 + (byte_at(text, offset) == _QUOTE)
                start = start + 1
                end = offset
                offset = offset + 1
                while separator != WHITESPACE and _is_blank(byte_at(text, offset), separator):
                    offset += 1
                byte = byte_at(text, offset)
                if not (_ends_line(byte) or byte == separator or _is_blank(byte, separator)):
                    return AFTER_QUOTE, start
            elif separator == WHITESPACE:
                while byte > _SPACE or not (_ends_line(byte) or _is_blank(byte, separator)):
                    offset += 1
                    byte = byte_at(text, offset)
                end = offset
            else:
                while byte != separator and not _ends_line(byte):
                    offset += 1
                    byte = byte_at(text, offset)
                end = offset
                while end > start and _is_blank(byte_at(text, end - 1), separator):
                    end -= 1
            starts[fields] = start
            ends[fields] = end
            fields += 1
            if _ends_line(byte):
                break
            offset += 1
        while not _ends_line(byte_at(text, offset)):
            offset += 1
        offset += 1 + (byte_at(text, offset) == _RETURN and byte_at(text, offset + 1) == _FEED)
        is_filled = False
        for field in range(first, fields):
            is_filled |= ends[field] > starts[field]
        if is_filled or (keeps_blank_rows and not is_comment):
            if rows + 1 == len(row_starts):
                return FULL, offset
            row_starts[rows] = first
            rows += 1
        else:
            fields = first
    row_starts[rows] = fields
    return rows, fields


@kernel
def read_whole(
    text: Text, starts: Int32s, ends: Int32s, fields: Int32s, is_strict: bool, values: Int64s
) -> None:
    """Each field as an integer of up to 18 digits, or NOT_WHOLE. Strictly, an integer has no sign
    and no leading zero, so that its text can be had back from its value."""
    for place, field in enumerate(fields):
        start, end = starts[field], ends[field]
        lead = byte_at(text, start)
        is_signed = not is_strict and (lead == _MINUS or lead == _PLUS)
        value = 0
        is_whole = 0 < end - start - is_signed <= _MOST_WHOLE_DIGITS
        for offset in range(unsigned(start + is_signed), unsigned(end)):
            digit = int(np.int64(text[offset])) - _ZERO
            is_whole &= 0 <= digit <= 9
            value = 10 * value + digit
        if not is_whole or (is_strict and lead == _ZERO and end - start > 1):
            value = NOT_WHOLE
        elif lead == _MINUS:
            value = -value
        values[place] = value


@kernel
def read_decimal(text: Text, starts: Int32s, ends: Int32s, fields: Int32s, values: Doubles) -> None:
    """Each plain decimal of up to 15 digits, and NaN for all else. Such a number is the quotient
    of two exact doubles, so one division rounds it correctly (Clinger, 1990)."""
    for place, field in enumerate(fields):
        start, end = starts[field], ends[field]
        lead = byte_at(text, start)
        start += lead == _MINUS or lead == _PLUS
        mantissa = 0
        digits = 0
        point = -1
        for offset in range(start, min(end, start + _MOST_EXACT_DIGITS + 2)):
            digit = int(np.int64(text[offset])) - _ZERO
            if 0 <= digit <= 9:
                mantissa = 10 * mantissa + digit
                digits = digits + 1
            elif text[offset] == _POINT and point < 0:
                point = offset
        if 0 < digits <= _MOST_EXACT_DIGITS and digits + (point >= 0) == end - start:
            value = mantissa / _POWERS[end - 1 - point if point >= 0 else 0]
            values[place] = -value if lead == _MINUS else value
        else:
            values[place] = np.nan


@kernel
def _doubled(slots: Int64s) -> Int64s:
    wider = np.full(2 * len(slots), -1, np.int64)
    for entry in slots:
        if entry >= 0:
            slot = (entry >> 32) & (len(wider) - 1)
            while wider[slot] >= 0:
                slot = (slot + 1) & (len(wider) - 1)
            wider[slot] = entry
    return wider


@kernel
def intern(
    text: Text, starts: Int32s, ends: Int32s, fields: Int32s, most: int, salt: int
) -> tuple[Int32s, Int32s, Bytes]:
    """Number the distinct texts in order of appearance; it stops once there are more than `most`.

    Returns each field's number, each number's first field, and the texts, each closed by a null.
    """
    numbers = np.empty(len(fields), np.int32)
    room = min(len(fields), most + 1)
    firsts = np.empty(room, np.int32)
    offsets = np.zeros(room + 1, np.int32)
    count = 0
    texts = np.empty(len(text) + 1, np.uint8)  # close together, unlike their places in the file
    slots = np.full(_FIRST_SLOTS, -1, np.int64)  # 31 bits of hash, then the number
    for place, field in enumerate(fields):
        start = starts[field]
        length = ends[field] - starts[field]
        mixed = np.uint64(salt)
        for offset in range(unsigned(start), unsigned(start + length)):
            mixed = (mixed ^ np.uint64(text[offset])) * np.uint64(_GOLDEN_RATIO)
            mixed ^= mixed >> np.uint64(29)
        code = np.int64(mixed >> np.uint64(33))
        slot = code & (len(slots) - 1)
        number = -1
        while number < 0 and slots[slot] >= 0:
            if slots[slot] >> 32 == code:
                number = slots[slot] & 0xFFFFFFFF
                is_same = offsets[number + 1] - offsets[number] == length + 1
                for step in range(length if is_same else 0):
                    is_same &= text[start + step] == texts[offsets[number] + step]
                number = number if is_same else -1
            slot = (slot + (number < 0)) & (len(slots) - 1)
        if number < 0:
            number = count
            firsts[count] = field
            slots[slot] = code << 32 | count
            for step in range(length + 1):
                texts[offsets[count] + step] = text[start + step] if step < length else 0
            count += 1
            offsets[count] = offsets[number] + length + 1
            if count > most:
                break
            if 2 * count > len(slots):
                slots = _doubled(slots)
        numbers[place] = number
    return numbers, firsts[:count], texts[: offsets[count]]


@kernel
def pad(text: Text, starts: Int32s, ends: Int32s, fields: Int32s, width: int) -> Bytes:
    """The fields' first `width` bytes, one field to a row, padded with zeros."""
    padded = np.zeros((len(fields), width), np.uint8)
    for row, field in enumerate(fields):
        for column in range(min(ends[field] - starts[field], width)):
            padded[row, column] = text[starts[field] + column]
    return padded


@kernel
def ranks(ids: Int64s, distinct: Int64s) -> Int32s:
    """Each id's place among the distinct ones. Hashing misses the cache far less than bisection."""
    width = 1
    while 1 << width < 2 * len(distinct):
        width += 1
    slots = np.full(1 << width, -1, np.int32)
    mask = (1 << width) - 1
    places = np.empty(len(ids), np.int32)
    for place, name in enumerate(distinct):
        slot = (name * _GOLDEN_RATIO >> 64 - width) & mask
        while slots[slot] >= 0:
            slot = (slot + 1) & mask
        slots[slot] = place
    for field, name in enumerate(ids):
        slot = (name * _GOLDEN_RATIO >> 64 - width) & mask
        while distinct[slots[slot]] != name:
            slot = (slot + 1) & mask
        places[field] = slots[slot]
    return places
