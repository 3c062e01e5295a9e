"""The default engine: a process for each core."""

import json
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing

from hsystem.batch.job import Chunk, Job, RowOutput
from hsystem.core.pool import Pool, WorkerLost

_AHEAD = 8  # Chunks for each worker, so that a long note holds up no other core.
_CHUNK_SECONDS = 600


def run_locally(job: Job, chunks: Iterable[Chunk], workers: int) -> Generator[list[RowOutput], None, None]:
    if workers == 1:
        yield from map(job, chunks)
        return
    pool = Pool("batch", job.loader(), workers, _CHUNK_SECONDS)

    def answer(chunk: Chunk) -> list[RowOutput]:
        try:
            return pool.run(Job.__call__, chunk)
        except WorkerLost:  # Each row is tried alone, so that only the one that kills its worker fails.
            if len(chunk) == 1:
                return [job.output(json.loads(chunk[0]) | {"error": "its process stopped"})]
            return [output for request in chunk for output in answer([request])]

    pending: deque[Future[list[RowOutput]]] = deque()
    with ThreadPoolExecutor(workers) as threads, closing(pool):
        for chunk in chunks:
            pending.append(threads.submit(answer, chunk))
            if len(pending) >= _AHEAD * workers:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
