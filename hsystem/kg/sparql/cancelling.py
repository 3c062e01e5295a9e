"""Stop a query from another thread."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock

from hsystem.core.errors import InputError


class Cancel:
    """Pass one to a query, and call it. After that query has ended, a call does nothing."""

    def __init__(self) -> None:
        self._lock, self._is_asked = Lock(), False
        self._stop: Callable[[], None] | None = None

    def __call__(self) -> None:
        with self._lock:
            self._is_asked = True
            if self._stop:
                self._stop()

    @contextmanager
    def through(self, stop: Callable[[], None]) -> Iterator[None]:
        """Within this block a call runs `stop`, and the block then ends with an error that says it was cancelled."""
        self._watch(stop)
        try:
            yield
        finally:
            self._watch(None)

    def _watch(self, stop: Callable[[], None] | None) -> None:
        with self._lock:
            self._stop = None if self._is_asked else stop
            if self._is_asked:
                raise InputError("the query was cancelled") from None
