"""A program in any language, as a solver."""

import contextlib
import os
import re
import selectors
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

from planted.core import limits
from planted.core.errors import InvalidInput
from planted.core.forked import describe_exit
from planted.external import output
from planted.external.solver import ExternalSolver
from planted.specs.claims import Briefing, ClaimAnswer
from planted.specs.models import OPTION, PARAMETERS

# Other braces, such as those of an awk program, are left as they are.
_NAMES = "|".join(["file", "seed", "time_limit", "target", *PARAMETERS])
_PLACEHOLDER = re.compile(rf"\{{({_NAMES}|{re.escape(OPTION)}\w+)\}}")
_SHELL_WORDS = frozenset({"|", "<", ">", ">>", "2>", "2>&1", "&&", "||", ";", "&"})
_NORMAL_EXITS = (0, 10, 20, 30)  # SAT and MaxSAT solvers give their verdicts as exit codes
_KEPT_ERROR_BYTES = 2000
_READ_BYTES = 2**16
_EXIT_POLL_SECONDS = 0.02  # for a program that has ended, while its children hold its pipes


class Command(ExternalSolver[Path]):
    """A command line that prints an answer. It is split as a shell would, but no shell runs it.

    `{file}` stands for the instance's file, which is otherwise the standard input. `{seed}`,
    `{time_limit}`, `{target}`, a model's parameters such as `{k}`, and `{options.NAME}` are filled
    in too. docs/own-solvers.md says what it may print.

    >>> first = planted.Command("first", "echo 1")
    >>> planted.sweep(model={"problem": "clique", "n": 1, "k": 1}, solvers=[first]).points[0].rate
    1.0
    """

    def __init__(self, name: str, line: str, *, format: str = "dimacs") -> None:
        self.name = name
        self.format = format
        try:
            self._words = shlex.split(line)
        except ValueError as error:
            raise InvalidInput(f"the command of {name}: {str(error).lower()}") from None
        if not self._words:
            raise InvalidInput(f"the command of {name} is empty")
        if operators := _SHELL_WORDS.intersection(shlex.split(line, posix=False)):
            raise InvalidInput(
                f"the command of {name} has `{min(operators)}`, but no shell runs it;"
                " put it in a script, or within sh -c '...'"
            )
        program = os.path.expanduser(self._words[0])  # noqa: PTH111, since Path drops a "./"
        if shutil.which(program) is None:
            hint = "; give it as ./NAME, and make it executable" if Path(program).exists() else ""
            raise InvalidInput(f"the command of {name}: there is no program {program!r}{hint}")
        self._words[0] = program

    def solve(self, given: Path, briefing: Briefing) -> ClaimAnswer:
        began = time.perf_counter()
        try:
            code, printed, complaint = self._run(given, briefing)
        except (OSError, InvalidInput) as error:
            return ClaimAnswer(error=str(error), seconds=time.perf_counter() - began)
        seconds = time.perf_counter() - began
        if code not in _NORMAL_EXITS:
            last_words = complaint.decode(errors="replace").strip().splitlines()[-1:]
            reason = ": ".join([f"it ended with {describe_exit(code)}", *last_words])
            return ClaimAnswer(error=reason, seconds=seconds)
        try:
            answer = output.from_text(printed.decode("utf-8-sig", "replace"), briefing, seconds)
        except InvalidInput as error:
            return output.unreadable(error, seconds)
        if self.format == "two-body" and answer.assignment:  # its last spins are auxiliary
            return answer.model_copy(update={"assignment": answer.assignment[: briefing.n]})
        return answer

    def _filled_in(self, file: Path, briefing: Briefing) -> list[str]:
        values = briefing.params | {
            "file": file,
            "n": briefing.n,
            "seed": briefing.random_state,
            "time_limit": briefing.time_limit,
            "target": briefing.target,
        }

        def fill(placeholder: re.Match[str]) -> str:
            if (value := values.get(placeholder[1])) is None:
                raise InvalidInput(f"the command has {placeholder[0]}, which this trial lacks")
            return str(int(value) if isinstance(value, float) and value.is_integer() else value)

        return [_PLACEHOLDER.sub(fill, word) for word in self._words]

    def _run(self, file: Path, briefing: Briefing) -> tuple[int, bytes, bytes]:
        """Its exit code, its output, and the end of its standard error."""
        is_named = any("{file}" in word for word in self._words)
        with (
            Path(os.devnull if is_named else file).open("rb") as source,
            subprocess.Popen(
                self._filled_in(file, briefing),
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            ) as process,
        ):
            try:
                printed, complaint = _read_until_exit(process)
                return process.wait(), printed, complaint
            finally:
                with contextlib.suppress(OSError):  # whatever it has left running
                    os.killpg(process.pid, signal.SIGKILL)


def _read_until_exit(process: "subprocess.Popen[bytes]") -> tuple[bytes, bytes]:
    """As `communicate`, which would keep endless output, and wait for the program's children."""
    printed = bytearray()
    complaint = bytearray()
    with selectors.PollSelector() as pipes:
        for pipe, received in ((process.stdout, printed), (process.stderr, complaint)):
            if pipe:
                pipes.register(pipe, selectors.EVENT_READ, received)
        while pipes.get_map():
            has_exited = process.poll() is not None
            ready = pipes.select(0 if has_exited else _EXIT_POLL_SECONDS)
            if has_exited and not ready:
                break
            for key, _ in ready:
                if piece := os.read(key.fd, _READ_BYTES):
                    key.data.extend(piece)
                else:
                    pipes.unregister(key.fileobj)
            limits.require_at_most(len(printed), limits.ANSWER_BYTES, "bytes printed")
            del complaint[:-_KEPT_ERROR_BYTES]
    return bytes(printed), bytes(complaint)
