"""What each column of a table holds, judged from rows that are spread over the whole file."""

from functools import cached_property

import numpy as np

from planted.core.attributes import Attribute
from planted.core.cells import describe
from planted.data.graph import sorted_distinct
from planted.formats import scanner
from planted.formats.table import Table
from planted.kernels.arrays import IndexRows, Int32s, Int64s

_MOST_COLUMNS = 64  # that are judged; a later one can still be asked for
_TYPED_ROWS = 100  # that are read as text
_COMPARED_CELLS = 200_000  # whose names are compared between columns


def spread(count: int, most: int) -> Int64s:
    """At most so many of the numbers below `count`, evenly spaced."""
    return np.linspace(0, count - 1, min(count, most)).astype(np.int64)


class Columns:
    """The columns of a table whose titles and header have been skipped."""

    def __init__(self, table: Table, header: list[str] | None, width: int) -> None:
        self.table = table
        self.has_header = header is not None
        self.width = width
        numbered = (
            str(column + 1) for column in range(len(header or []), min(width, _MOST_COLUMNS))
        )
        self.titles = [*(header or []), *numbered][:width]
        self.judged = range(min(width, _MOST_COLUMNS))

    @cached_property
    def attributes(self) -> list[Attribute]:
        rows = [self.table.row(row) for row in spread(len(self.table), _TYPED_ROWS).tolist()]
        return [
            describe(self.titles[column], [row[column] for row in rows if len(row) > column])
            for column in self.judged
        ]

    @cached_property
    def _sample(self) -> IndexRows:
        """For each column, a row of numbers that stand for its names; −1 for an empty cell."""
        table = self.table
        rows = spread(len(table), _COMPARED_CELLS // len(self.judged))
        places = np.arange(len(self.judged), dtype=np.int32)[:, None]
        is_present = places < table.widths[rows]
        fields = (table.firsts[rows] + places)[is_present]
        numbers = table.numbered(fields)
        sample = np.full(is_present.shape, -1, np.int32)
        sample[is_present] = np.where(table.ends[fields] > table.starts[fields], numbers, -1)
        return sample

    @cached_property
    def _names(self) -> list[Int32s]:
        return [sorted_distinct(names[names >= 0]) for names in self._sample]

    def variety(self, *columns: int) -> int:
        """The number of distinct names in these columns together."""
        return len(sorted_distinct(np.concatenate([self._names[column] for column in columns])))

    def sharing(self, first: int, second: int) -> float:
        """The share of the larger column's names that the other has too; 0 for mere copies."""
        if (
            2 * np.count_nonzero(self._sample[first] == self._sample[second])
            > self._sample.shape[1]
        ):
            return 0.0
        sizes = len(self._names[first]), len(self._names[second])
        return (sum(sizes) - self.variety(first, second)) / max(*sizes, 1)

    def are_same_graph(self, first: tuple[int, int], second: tuple[int, int]) -> bool:
        """Whether two pairs of columns differ only in what they call the vertices."""
        ones, others = (self._sample[list(pair)].ravel() for pair in (first, second))
        matches = len(sorted_distinct(ones.astype(np.int64) << 32 | (others + 1)))
        return matches == self.variety(*first) == self.variety(*second)

    def _whole_numbers(self, column: int) -> Int64s | None:
        table = self.table
        if not self.attributes[column].is_numeric or table.widths.min() <= column:
            return None
        numbers = table.whole_or_not(table.firsts + column)
        return None if numbers.min() == scanner.NOT_WHOLE else numbers

    def counts_rows(self, column: int) -> bool:
        numbers = self._whole_numbers(column)
        return numbers is not None and bool((np.diff(numbers) == 1).all())

    def is_clock(self, column: int, others: tuple[int, int]) -> bool:
        """Whether its numbers never fall, and lie far above all those of the other columns."""
        numbers = self._whole_numbers(column)
        if numbers is None or (np.diff(numbers) < 0).any():
            return False
        return all(
            ids is None or 2 * ids.max() < numbers[0] for ids in map(self._whole_numbers, others)
        )
