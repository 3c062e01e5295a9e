"""Finished rows, kept beside the output until it is whole, so that a run that was stopped can go on."""

import os
import shutil
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from hsystem.core.errors import InputError
from hsystem.core.outputs import whole_file

_SAVE_SECONDS = 1


class Checkpoint(BaseModel):
    version: Literal[1] = 1
    stamp: str
    size: int = 0  # Bytes past it may be half a row, and are written again.
    tally: Counter[str] = Counter()


class Journal:
    def __init__(self, folder: Path, stamp: str, restart: bool) -> None:
        self.folder, self.rows, self._saved = folder, folder / "rows", folder / "checkpoint.json"
        if self._saved.exists() and self.rows.exists():
            with suppress(ValidationError):
                self.state = Checkpoint.model_validate_json(self._saved.read_bytes())
                if self.state.stamp == stamp and self.state.size <= self.rows.stat().st_size:
                    return
            if not restart:
                raise InputError(
                    f"{folder} is an unfinished run with other input, options or version: "
                    "repeat that command to finish it, or add --overwrite to start again"
                )
        self.state = Checkpoint(stamp=stamp)
        self._saved.unlink(missing_ok=True)

    def extend(self, outputs: Iterable[bytes]) -> None:
        """The tally must have counted each row by the time its lines come, and no later one."""
        with self.rows.open("ab") as file:
            file.truncate(self.state.size)
            due = 0.0
            for lines in outputs:
                self.state.size += file.write(lines)
                if time.monotonic() > due:
                    self._save(file)
                    due = time.monotonic() + _SAVE_SECONDS
            self._save(file)

    def _save(self, rows: BinaryIO) -> None:
        rows.flush()
        os.fsync(rows.fileno())
        with whole_file(self._saved) as saved:
            saved.write(self.state.model_dump_json().encode())


@contextmanager
def open_journal(target: Path, stamp: str, restart: bool) -> Iterator[Journal]:
    """`stamp` stands for the input and the options. The journal goes when the block ends without an error."""
    folder = target.resolve().with_name(f"{target.resolve().name}.unfinished")
    folder.mkdir(mode=0o700, exist_ok=True)
    try:
        lock = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"another run is writing {target}: let it finish, or name another output") from None
    done = False
    try:
        with lock:
            yield Journal(folder, stamp, restart)
        done = True
    except OSError as error:
        name = target if not error.filename or str(folder) in str(error.filename) else error.filename
        raise InputError(f"{name}: {error.strerror}; put that right, and the same command resumes") from None
    finally:
        if done or not (folder / "checkpoint.json").exists():
            shutil.rmtree(folder)
