import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import hsystem
from hsystem.findings.corrections import parse_corrections
from hsystem.findings.state import findings_given
from hsystem.kg.graph import KnowledgeGraph
from hsystem.reasoning.reasoner import reason

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def advisor():
    return hsystem.Advisor()


@pytest.fixture(scope="session")
def graphs(advisor):
    return {"aha": advisor.graph} | {name: KnowledgeGraph(name) for name in ("eso", "cn")}


@pytest.fixture(scope="session")
def decide(advisor, graphs):
    """The result for findings given outright, with no note to read."""

    def decide(guideline="aha", **given):
        graph = graphs[guideline]
        values = parse_corrections({key: value for key, value in given.items() if value is not None}, graph)
        return reason(findings_given(values, graph), graph, "en", advisor.vectors)

    return decide


@pytest.fixture(scope="session")
def statuses():
    def statuses(result):
        agents = {f"{item.measure}/{agent.agent}": agent.status for item in result.plan for agent in item.agents}
        return {item.measure: item.status for item in result.plan} | agents

    return statuses


@pytest.fixture(scope="session")
def command():
    def command(*arguments, stdin=b"", cwd=None):
        program = Path(sys.executable).with_name("hsystem")
        done = subprocess.run([program, *map(str, arguments)], input=stdin, capture_output=True, cwd=cwd, check=False)
        return subprocess.CompletedProcess(done.args, done.returncode, done.stdout.decode(), done.stderr.decode())

    return command


def pytest_collection_modifyitems(items):
    """The files that take minutes go first, or one worker would run them while the others wait."""
    slow = ("test_researcher.py", "test_retraining.py", "test_package.py", "test_training.py")
    items.sort(key=lambda item: item.path.name not in slow)
