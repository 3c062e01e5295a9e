"""Worker processes for the batch, the service and SPARQL. Any of them may be killed at any moment.

The pools of multiprocessing and Pebble pass answers through a pipe that outlives its writer, and so wait for ever on
half an answer. They also run the caller's script again. Here each worker is a plain program on pipes of its own.
"""

import faulthandler
import gc
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import Condition, Event, Thread
from typing import Any, TypeVar

from hsystem.core.errors import HsystemError

T = TypeVar("T")

_STARTS = 10  # When memory runs out, the next worker may be killed too.
_WATCH_SECONDS = 0.05
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")


class WorkerLost(Exception):
    """Each worker that took the job died."""


class Overdue(WorkerLost):
    """The job's time ran out or it was cancelled, and its worker was killed."""


class CannotStart(HsystemError):
    """No worker lives through its loading."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """Each worker keeps what `load()` gives, and starts when it is first needed. Safe to share between threads."""

    def __init__(self, name: str, load: Callable[[], object], count: int, seconds: float, tries: int = 3) -> None:
        """`name` shows in the list of processes. A job has `seconds`, and goes to `tries` workers if they die."""
        self._seconds, self._tries, self._all = seconds, tries, [_Worker(name, load) for _ in range(count)]
        self._idle, self._freed, self._is_closed = list(self._all), Condition(), False

    @property
    def alive(self) -> int:
        return sum(worker.is_ready for worker in self._all)

    def run(self, job: Callable[..., T], *arguments: object, cancel: Event | None = None) -> T:
        """`job(loaded, *arguments)`, or its exception. Setting `cancel` ends the job's time at once."""
        for _ in range(self._tries):
            with self._freed:
                self._freed.wait_for(lambda: self._idle)
                # The last to work goes next, since it remembers the documents that it has just read.
                self._idle.remove(worker := max(reversed(self._idle), key=lambda one: one.is_ready))
            with self._holding(worker), suppress(EOFError):
                result: T = worker.call(job, arguments, self._seconds, cancel or Event())
                return result
        raise WorkerLost

    def fill(self) -> None:
        """Starts every idle worker that is not running, so that no job need wait for it."""

        def start(worker: _Worker) -> None:
            with self._holding(worker):
                pass

        with self._freed:
            dead = [worker for worker in self._idle if not worker.is_ready]
            self._idle = [worker for worker in self._idle if worker not in dead]
        with ThreadPoolExecutor(len(self._all)) as threads:
            list(threads.map(start, dead))

    def close(self) -> None:
        with self._freed:
            self._is_closed = True
            for worker in self._all:
                worker.reap() if worker in self._idle else worker.kill()

    @contextmanager
    def _holding(self, worker: "_Worker") -> Iterator[None]:
        try:
            for _ in range(_STARTS):
                if self._is_closed or worker.is_ready or worker.start():
                    break
            else:
                raise CannotStart("a worker process cannot start, perhaps for lack of memory: try fewer --workers")
            if self._is_closed:
                raise HsystemError("the worker processes have been stopped")
            yield
        finally:
            with self._freed:
                if self._is_closed or not worker.is_ready:
                    worker.reap()
                self._idle.append(worker)
                self._freed.notify()


class _Worker:
    """For one thread at a time, though any may kill it."""

    def __init__(self, name: str, load: Callable[[], object]) -> None:
        self._name, self._load, self._has_loaded = name, load, False
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def is_ready(self) -> bool:
        return self._has_loaded and (process := self._process) is not None and process.poll() is None

    def start(self) -> bool:
        self.reap()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as pool; pool.serve()", self._name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,  # Ctrl-C is for the parent.
        )
        with suppress(EOFError):
            self._exchange(self._load)
            self._has_loaded = True
        return self._has_loaded

    def call(self, job: Callable[..., Any], arguments: tuple[object, ...], seconds: float, cancel: Event) -> Any:
        deadline, answered = time.monotonic() + seconds, Event()

        def is_overdue() -> bool:
            return cancel.is_set() or time.monotonic() >= deadline

        def watch() -> None:
            while not answered.wait(min(seconds, _WATCH_SECONDS)):
                if is_overdue():
                    self.kill()

        (watcher := Thread(target=watch)).start()
        try:
            return self._exchange((job, arguments, seconds))
        except EOFError:
            raise Overdue if is_overdue() else EOFError from None
        finally:
            answered.set()
            watcher.join()  # Or it could kill the worker in its next job.

    def kill(self) -> None:
        self._has_loaded = False
        if process := self._process:
            process.kill()

    def reap(self) -> None:
        self.kill()
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                pass

    def _exchange(self, request: object) -> Any:
        """EOFError if the process has died, whatever it had written by then."""
        process = self._process
        assert process and process.stdin and process.stdout
        sent = pickle.dumps(request)
        try:
            process.stdin.write(sent)
            process.stdin.flush()
            result, error = pickle.load(process.stdout)
        except BaseException as fault:  # Also after an interrupt, or the next job would get this one's answer.
            self.kill()
            raise EOFError if isinstance(fault, OSError | pickle.UnpicklingError) else fault from None
        if error is not None:
            raise error
        return result


def serve() -> None:
    """A worker's program. It ends in silence with its parent, since a traceback could quote a note."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    with suppress(Exception, KeyboardInterrupt), os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # What a library prints is no answer.

        def answer(result: object, error: Exception | None) -> None:
            answers.write(pickle.dumps((result, error)))
            answers.flush()

        gc.set_threshold(50_000)  # At Python's usual 700, looking for garbage takes 6% of a plan.
        loaded, error = _attempt(lambda: pickle.load(sys.stdin.buffer)())
        gc.freeze()  # What it has loaded is never garbage.
        answer(None, error)
        while True:
            job, arguments, seconds = pickle.load(sys.stdin.buffer)
            # If the parent has died, this ends a job that runs away. It needs no interpreter lock.
            faulthandler.dump_traceback_later(seconds + 5, exit=True, file=nowhere)
            outcome = _attempt(job, loaded, *arguments)
            faulthandler.cancel_dump_traceback_later()
            answer(*outcome)


def _attempt(function: Callable[..., object], *arguments: object) -> tuple[object, Exception | None]:
    try:
        return function(*arguments), None
    except Exception as error:
        return None, error
