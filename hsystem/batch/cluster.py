"""The Ray engine. Only the machine that runs the command reads the input and writes the output."""

import logging
import os
import pickle
from collections.abc import Generator, Iterable
from functools import lru_cache, partial
from itertools import islice

from hsystem.batch.job import Chunk, Job, RowOutput
from hsystem.core.errors import HsystemError, InputError

_WINDOW = 64  # Chunks for each core that are in the cluster at once.
_LOOPBACK = ("127.", "localhost:", "[::1]:")


def run_on_ray(job: Job, chunks: Iterable[Chunk], address: str) -> Generator[list[RowOutput], None, None]:
    """It starts no cluster: Ray then asks cloud providers who they are, even with its usage reporting off."""
    if address in ("", "local") or "://" in address:
        raise InputError("--address takes the HOST:PORT of a running Ray cluster, or auto")
    if address.startswith(_LOOPBACK):  # Or Ray looks for a route to the internet, to learn its own address.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    import ray
    from ray.exceptions import RayError

    connected = ray.is_initialized()
    try:
        if not connected:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError):
        raise InputError(f"no Ray cluster answers at {address}") from None
    try:
        yield from _windows(pickle.dumps(job.loader()), chunks)
    except RayError as error:  # Its text may hold a row.
        raise HsystemError(f"the Ray cluster failed ({type(error).__name__}): run again to resume") from None
    finally:
        if not connected:
            ray.shutdown()


def _windows(loader: bytes, chunks: Iterable[Chunk]) -> Generator[list[RowOutput], None, None]:
    import ray.data

    chunks = iter(chunks)
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    while window := list(islice(chunks, _WINDOW * max(int(ray.cluster_resources().get("CPU", 1)), 1))):
        requests = ray.data.from_items([{"chunk": "\n".join(one)} for one in window], override_num_blocks=len(window))
        requests.context.execution_options.preserve_order = True
        requests.context.enable_progress_bars = False
        for row in requests.map(partial(_answer, loader)).iter_rows():
            if refusal := row["refusal"]:
                raise HsystemError(f"on the cluster: {refusal}")
            yield pickle.loads(row["outputs"])


def _answer(loader: bytes, row: dict[str, str]) -> dict[str, object]:
    try:
        return {"outputs": pickle.dumps(_job(loader)(row["chunk"].split("\n"))), "refusal": ""}
    except (HsystemError, OSError) as error:
        return {"outputs": b"", "refusal": str(error)}


@lru_cache(maxsize=1)
def _job(loader: bytes) -> Job:
    """Ray sends the function again with each task; its loader as bytes is what shows it to be the same job."""
    job: Job = pickle.loads(loader)()
    return job
