"""The stated limits on input. docs/formats.md and docs/api.md list them for users."""

from planted.core.errors import TooLarge

FILE_BYTES = 2**30  # as sent, and again once unpacked
MARKUP_BYTES = 2**28  # of a workbook, or of the names in JSON, which become Python objects
MARKUP_DEPTH = 100  # of nested lists or elements; yEd's nested groups take about ten
MEMBERS = 10_000  # of an archive
FIELDS = 200_000_000  # the words of a text file, and the variable slots of a system
VERTICES = 20_000_000
EDGES = 50_000_000  # or equations
PACKED_VERTICES = 60_000  # a dense graph, held as bits, is bound by this in place of EDGES
PACKED_DENSITY = 1 / 32  # from here on bits take less room than a list of the edges
ARITY = 1_000  # of a model; a file's equations may be longer
WEIGHT = 1e15  # keeps sums of squares finite, and whole weights exact

TIME_LIMIT_SECONDS = 7 * 24 * 3600
THREADS = 64
SOLUTIONS = 1000
SOLUTION_VALUES = 20_000_000  # of all the solutions of one solve
SOLVERS = 12
SWEEP_CELLS = 10_000  # grid points × solvers
SEARCHES = 200  # the same, in a threshold job
TRIALS_PER_POINT = 2**24  # up to here the sums of `planted.sweeps.tally` are exact
TRIALS = 100_000_000
CLAIMED_TRIALS = 5_000_000  # of a service's job with external solvers, which pairs them one by one
CLAIMS_AT_ONCE = 1000
SWEPT_INSTANCES = 2000
ANSWER_BYTES = 2**27  # an assignment to the most variables that an instance may have


def require_at_most(value: float, limit: int, what: str) -> None:
    if value > limit:
        raise TooLarge(f"too many {what}: {value:,.0f}, and the limit is {limit:,}")
