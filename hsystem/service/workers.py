"""The processes that plan, as the event loop sees them. Every wait on a process is in a thread."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing, nullcontext, suppress
from functools import partial
from typing import TypeVar

from starlette.exceptions import HTTPException

from hsystem.advisor import Advisor
from hsystem.core.errors import InputError
from hsystem.core.pool import CannotStart, Pool, WorkerLost
from hsystem.service.faults import InternalFault, describe
from hsystem.service.limits import PLAN_SECONDS

T = TypeVar("T")
_log = logging.getLogger(__name__)


class Workers:
    def __init__(self, make_advisor: Callable[[], Advisor], count: int, seconds: float = PLAN_SECONDS) -> None:
        self.count, self._threads = count, ThreadPoolExecutor(count)
        self._pool = Pool("plan", partial(_load, make_advisor), count, seconds)
        self._bulk = asyncio.Semaphore(count - 1)  # One worker is always left for single plans.

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        with closing(self._pool):
            await asyncio.to_thread(self._pool.fill)
            keeper = asyncio.create_task(self._keep())
            try:
                yield
            finally:
                keeper.cancel()

    @property
    def alive(self) -> int:
        return self._pool.alive

    async def run(self, job: Callable[..., T], *arguments: object, bulk: bool = False) -> T:
        """`job(advisor, *arguments)`, in a worker. If the worker dies, another takes the job."""
        async with self._bulk if bulk else nullcontext():
            with suppress(WorkerLost, CannotStart, OSError):  # A TimeoutError is an OSError too.
                async with asyncio.timeout(2 * PLAN_SECONDS):  # For its turn, and for itself.
                    result: T = await asyncio.wrap_future(self._threads.submit(self._pool.run, _work, job, *arguments))
                    return result
        raise HTTPException(503, "the process that plans stopped, and is being replaced", {"Retry-After": "2"})

    async def _keep(self) -> None:
        alive = self.count
        while True:
            await asyncio.sleep(0.5)
            before, alive = alive, self.alive
            if alive < before:
                _log.warning("a worker process stopped: starting another")
            if alive < self.count:
                try:
                    await asyncio.to_thread(self._pool.fill)
                except (CannotStart, OSError) as error:
                    _log.error("%s", error)
                    await asyncio.sleep(5)


def _load(make_advisor: Callable[[], Advisor]) -> Advisor:
    """A model folder may have gone since the server started, which is no fault of a request's."""
    try:
        return make_advisor()
    except Exception as error:
        raise CannotStart(f"a worker process could not start: {error}") from None


def _work(advisor: Advisor, job: Callable[..., T], *arguments: object) -> T:
    try:
        return job(advisor, *arguments)
    except InputError:
        raise
    except Exception as error:
        raise InternalFault(describe(error)) from None
