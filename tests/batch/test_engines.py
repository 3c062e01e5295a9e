"""Whatever stops a run or a worker, the output is that of one quiet process."""

import json
import resource
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from hsystem import BatchOptions, HsystemError, Setup, plan_file
from hsystem.core.pool import Pool, WorkerLost

PROGRAM = Path(sys.executable).with_name("hsystem")
ROWS = 130


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    rows = ({"id": f"{n:03}", "text": f"CT: pontine haemorrhage, {n} mL." if n % 50 else ""} for n in range(ROWS))
    (path := tmp_path_factory.mktemp("archive") / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.fixture(scope="module")
def expected(source):
    plan_file(source, target := source.with_name("expected.jsonl"), options=BatchOptions(workers=1))
    assert [json.loads(line)["id"] for line in target.read_bytes().splitlines()] == [f"{n:03}" for n in range(ROWS)]
    return target.read_bytes()


@contextmanager
def under_way(source, target):
    with subprocess.Popen([PROGRAM, "batch", source, "-o", target, "--workers", "2"]) as run:
        while not Path(f"{target}.unfinished/checkpoint.json").exists():
            assert run.poll() is None
            time.sleep(0.002)
        yield psutil.Process(run.pid)


def test_a_worker_that_is_killed_costs_no_row(source, expected, tmp_path):
    with under_way(source, target := tmp_path / "out.jsonl") as run:
        for worker in run.children():
            worker.kill()
    assert target.read_bytes() == expected


def test_a_note_that_kills_each_worker_fails_alone(source, expected, tmp_path, monkeypatch):
    run = Pool.run

    def deadly(pool, job, chunk):
        if any(", 7 mL" in request for request in chunk):
            raise WorkerLost
        return run(pool, job, chunk)

    monkeypatch.setattr(Pool, "run", deadly)
    plan_file(source, target := tmp_path / "out.jsonl", options=BatchOptions(workers=2))
    rows, quiet = target.read_bytes().splitlines(), expected.splitlines()
    assert json.loads(rows.pop(7)) == {"id": "007", "error": "line 8: its process stopped"}
    assert rows == quiet[:7] + quiet[8:]


def test_a_killed_run_leaves_no_worker_and_resumes(source, expected, tmp_path):
    with under_way(source, target := tmp_path / "out.jsonl") as run:
        run.suspend()
        workers = run.children()
        with pytest.raises(HsystemError, match="another run is writing"):
            plan_file(source, target)
        run.kill()
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in psutil.wait_procs(workers, timeout=20)[1])
    assert workers and not target.exists()
    with pytest.raises(HsystemError, match="unfinished run with other input, options"):
        plan_file(source, target, Setup(guideline="cn"))
    summary = plan_file(source, target, options=BatchOptions(workers=1))
    assert target.read_bytes() == expected
    assert (summary.rows, summary.failed, 0 < summary.resumed < ROWS) == (ROWS, 3, True)
    assert list(tmp_path.iterdir()) == [target]


def test_a_run_that_ran_out_of_room_in_mid_row_resumes(source, expected, tmp_path):
    (target := tmp_path / "out.jsonl").write_text("earlier results")
    done = subprocess.run(
        [PROGRAM, "batch", source, "-o", target, "--workers", "1", "--overwrite"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(expected) // 3,) * 2),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "the same command resumes" in done.stderr) == (2, True)
    assert target.read_text() == "earlier results"
    assert plan_file(source, target, options=BatchOptions(workers=1), overwrite=True).resumed
    assert target.read_bytes() == expected


def test_results_never_stand_beside_rows_that_have_changed(tmp_path):
    (source := tmp_path / "in.csv").write_text("id,text\n1,GCS 7\n2,GCS 15\n")

    def sort_meanwhile(done, total):
        if done == total:
            source.write_text("id,text\n2,GCS 15\n1,GCS 7\n")

    with pytest.raises(HsystemError, match="changed while it was read"):
        plan_file(source, tmp_path / "out.csv", progress=sort_meanwhile)
    assert not (tmp_path / "out.csv").exists()


def test_ray_gives_the_same_rows_though_a_worker_is_killed(source, expected, tmp_path):
    """The cluster has a network of its own, with nothing but loopback, and ends with the test."""
    apart = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]
    if sys.platform != "linux" or subprocess.run([*apart, "ip", "link"], capture_output=True).returncode:
        pytest.skip("needs Linux's namespaces")
    script, target = Path(__file__).with_name("on_ray.py"), tmp_path / "out.jsonl"
    printed = subprocess.check_output([*apart, sys.executable, script, source, target], text=True, timeout=600)
    assert printed.splitlines()[-1] == "killed a worker; exit code 1"
    assert target.read_bytes() == expected
