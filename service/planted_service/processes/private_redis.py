"""The Redis that `planted serve` keeps for itself: persistent, and on a private socket."""

import fcntl
import os
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

from planted.core.errors import InvalidInput

_LONGEST_SOCKET_PATH = 100  # bytes; macOS allows 104
_LOCK_TRIES = 40  # in which the children of a killed run have time to go
_LOCK_PAUSE_SECONDS = 0.1


def default_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "planted"


class PrivateRedis:
    def __init__(self, data_dir: Path) -> None:
        search = os.pathsep.join([os.environ.get("PATH", ""), str(Path(sys.executable).parent)])
        if (program := shutil.which("redis-server", path=search)) is None:
            raise InvalidInput(
                "redis-server is not on PATH: install it (`apt install redis-server`, `brew install"
                " redis` or conda-forge's `redis-server`), or set PLANTED_REDIS_URL"
            )
        self._program = program
        self._folder = data_dir.resolve() / "redis"
        try:
            data_dir.mkdir(0o700, parents=True, exist_ok=True)
            self._folder.mkdir(exist_ok=True)
            self._folder.chmod(0o700)
            self._lock = os.open(self._folder / "lock", os.O_CREAT | os.O_RDWR, 0o600)
        except OSError as error:
            raise InvalidInput(f"cannot use the data folder {data_dir}: {error.strerror}") from None
        self._take_lock(data_dir)
        self._socket = self._folder / "socket"
        self._socket_folder = None
        if len(os.fsencode(self._socket)) > _LONGEST_SOCKET_PATH or not re.fullmatch(
            r"[\w./-]+", str(self._socket), re.ASCII
        ):
            self._socket_folder = Path(tempfile.mkdtemp(prefix="planted-"))
            self._socket = self._socket_folder / "socket"
        self.url = f"unix://{self._socket}"

    def _take_lock(self, data_dir: Path) -> None:
        """Every child inherits it, so the folder is free only once an earlier run is all gone."""
        os.set_inheritable(self._lock, True)
        for _ in range(_LOCK_TRIES):
            try:
                return fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(_LOCK_PAUSE_SECONDS)
        raise InvalidInput(f"the data folder {data_dir} is in use by another `planted serve`")

    def execute(self) -> None:
        """Become Redis."""
        os.setpgrp()  # out of Ctrl-C's reach: it must outlast the workers that hand work back
        os.umask(0o077)
        settings = {
            "port": "0",
            "unixsocket": str(self._socket),
            "unixsocketperm": "700",
            "dir": str(self._folder),
            "logfile": str(self._folder / "log"),
            "loglevel": "warning",
            "appendonly": "yes",
            "appendfsync": "always",  # `everysec` loses acknowledged writes when Redis is killed
            "save": "",
            "rdbcompression": "no",
            "maxmemory-policy": "noeviction",
        }
        flags = [word for name, value in settings.items() for word in (f"--{name}", value)]
        os.execv(self._program, [self._program, *flags])

    def remove_socket_folder(self) -> None:
        if self._socket_folder:
            shutil.rmtree(self._socket_folder, ignore_errors=True)
