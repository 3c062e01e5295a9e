"""Nothing holds up a plan: not a batch, a query, a full queue or a dead worker."""

import asyncio
import os
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest
from starlette.exceptions import HTTPException

from hsystem.service import limits
from hsystem.service.faults import InternalFault
from hsystem.service.workers import Workers

BRIEF = {"text": "GCS 7"}


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def children(server, mark):
    alive = (child for child in psutil.Process(server.process.pid).children() if child.status() != "zombie")
    return [child for child in alive if child.cmdline()[-1:] == [mark]]


def queued(client, kind, count):
    return f'hsystem_queued{{queue="{kind}"}} {count}.0' in client.get("/metrics").text


def test_a_plan_passes_a_batch_and_a_full_queue_of_stuck_queries(server, client):
    """Paused processes stand in for slow work."""

    def both_started():  # Only queries that overlap start the second process.
        with ThreadPoolExecutor() as threads:
            threads.map(client.get, ["/sparql?query=sources"] * 8)
        return len(children(server, "sparql")) == limits.QUERY_PROCESSES

    until(both_started)
    stuck = children(server, "sparql")
    with ThreadPoolExecutor(limits.QUERIES + limits.BATCHES) as threads:
        try:
            for process in stuck:
                process.suspend()
            sent = [threads.submit(client.get, "/sparql?query=ASK{}") for _ in range(limits.QUERIES)]
            until(lambda: queued(client, "queries", limits.QUERIES))
            refused = client.get("/sparql?query=ASK{}")
            assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
            sent.append(threads.submit(client.post, "/v1/batch", json={"notes": [BRIEF] * 300}))
            until(lambda: queued(client, "batches", 1))
            assert client.post("/v1/plan", json=BRIEF).status_code == 200
            assert not any(request.done() for request in sent)
        finally:
            for process in stuck:
                process.resume()
    assert {request.result().status_code for request in sent} == {200}


def test_dead_workers_are_replaced_and_a_killed_server_leaves_none(serving):
    with serving() as server:
        for worker in children(server, "plan"):
            worker.kill()
        assert server.client.post("/v1/plan", json=BRIEF).json()["findings"]["gcs"]["value"] == 7
        until(lambda: server.client.get("/health").json().get("workers") == 2)
        workers = children(server, "plan")
        server.process.kill()
        until(lambda: not any(worker.is_running() and worker.status() != "zombie" for worker in workers))
        assert len(workers) == 2


def test_bulk_work_leaves_a_worker_free_and_a_fault_or_a_hang_costs_one_request():
    """Each worker's "advisor" is a number here, and each job a function of the standard library that takes it."""

    async def scenario():
        sleepers = Workers(partial(float, 60), 2, seconds=2)
        async with sleepers.running():
            hung = [asyncio.create_task(sleepers.run(time.sleep, bulk=True)) for _ in range(2)]
            await asyncio.sleep(0)
            assert await sleepers.run(abs) == 60
            assert not any(task.done() for task in hung)
            with pytest.raises(InternalFault, match="ValueError at") as fault:
                await sleepers.run(format, "Zhang")
            assert "Zhang" not in f"{fault.value}{fault.value.__cause__}"
            hung.pop().cancel()
            with pytest.raises(HTTPException, match="503"):
                await hung[0]
            assert await sleepers.run(abs) == 60

    asyncio.run(scenario())


def test_one_request_after_another_meets_the_same_worker_and_so_its_memory():
    async def scenario():
        workers = Workers(os.getpid, 2)
        async with workers.running():
            return {await workers.run(int) for _ in range(4)}

    assert len(asyncio.run(scenario())) == 1
