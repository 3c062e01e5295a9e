"""The wheel, the layering of the packages, and the examples in the docs."""

import ast
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
LAYERS = "core notes kg ner findings risk reasoning advisor retraining formats batch service cli".split()  # noqa: SIM905
NO_NETWORK = "import sys; sys.addaudithook(lambda event, _: event.startswith('socket.') and sys.exit(event))"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def test_the_wheel_plans_away_from_the_checkout_and_opens_no_socket(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    script = f"""{NO_NETWORK}
import hsystem
from hsystem.ner.annotations import project_annotations
from hsystem.retraining.cases import safety_cases
shipped = len(project_annotations()) > 600 and len(safety_cases()) > 200
print(hsystem.__file__, hsystem.plan("CT: left thalamic haemorrhage.").scope, shipped)"""
    (home := tmp_path / "home").mkdir()
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path / "site", text=True, env={"HOME": str(home)}
    )
    assert list(home.iterdir()) == []  # onnxruntime's telemetry would leave a device id.
    assert printed.split() == [str(tmp_path / "site/hsystem/__init__.py"), "ich", "True"]


@pytest.mark.parametrize("layer", LAYERS)
def test_a_package_imports_only_from_those_above_it(layer):
    paths = [*ROOT.glob(f"hsystem/{layer}/**/*.py"), *ROOT.glob(f"hsystem/{layer}.py")]
    nodes = (node for path in paths for node in ast.walk(ast.parse(path.read_text("utf-8"))))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module.startswith("hsystem.")]
    assert paths
    assert {module.split(".")[1] for module in modules} <= set(LAYERS[: LAYERS.index(layer) + 1])


def test_the_graphs_modules_import_in_no_circle():
    """Imports inside functions count too."""
    imports = {}
    for path in ROOT.glob("hsystem/kg/**/*.py"):
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        imports[name] = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("hsystem.kg.remote") < order.index("hsystem.kg.sources") < order.index("hsystem.kg.sparql")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_in_the_docs_run(page, command, tmp_path, monkeypatch):
    """Python blocks run; in a console block each command runs, and the lines under it are in its output."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(os.environ, "COLUMNS", "110")
    for block in blocks(page, "python"):
        exec(block, {})
    for block in blocks(page, "console"):
        for line, *shown in (example.splitlines() for example in re.split(r"(?m)^\$ hsystem ", block)[1:]):
            done = command(*shlex.split(line))
            assert done.returncode == 0, done.stderr
            printed = " ".join((done.stdout + done.stderr).split())
            assert [text for text in shown if " ".join(text.removesuffix("…").split()) not in printed] == []
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


def test_each_class_name_has_one_meaning():
    modules = (ast.parse(path.read_bytes()) for path in ROOT.glob("hsystem/**/*.py"))
    names = Counter(node.name for module in modules for node in module.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []
