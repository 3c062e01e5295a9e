from dataclasses import replace

import pytest
from typer.testing import CliRunner

from hsystem.cli.main import application
from hsystem.risk import tabular


@pytest.fixture(scope="session")
def graph(advisor):
    return advisor.graph


@pytest.fixture(scope="session")
def whole_cohort(graph):
    return tabular.simulate(graph=graph)


@pytest.fixture
def cohort(whole_cohort):
    """Indexed by row number, as a file is."""
    columns = ["gcs", "albumin_g_l", "volume_ml", "ivh_level", "surgery", "gi_bleed_7d"]
    return whole_cohort[columns].set_axis(whole_cohort.index + 2)


@pytest.fixture(scope="session")
def cut_down():
    """A recipe with fewer learners, and no grids."""

    def cut_down(name, *learners, **changes):
        recipe = tabular.RECIPES[name]
        kept = {learner: replace(recipe.learners[learner], grid={}) for learner in learners}
        return replace(recipe, learners=kept, favourite=learners[0], **changes)

    return cut_down


@pytest.fixture(scope="session")
def train(graph, cut_down):
    quick = cut_down("default", "ridge", selectors={"all": {}})

    def train(cohort, outcome="gi_bleed_7d", recipe=quick, roles=None, **options):
        return tabular.train(cohort, outcome, recipe=recipe, roles=tabular.Roles(**roles or {}), graph=graph, **options)

    return train


@pytest.fixture(scope="session")
def trained(whole_cohort, train, cut_down):
    roles = {"predictors": ["gcs", "albumin_g_l", "volume_ml", "ivh_level", "surgery"]}
    return train(whole_cohort, recipe=cut_down("gi-bleeding-after-ich", "logistic", selectors={"all": {}}), roles=roles)


@pytest.fixture(scope="session")
def folder(trained, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "bleeding"
    trained.save(path)
    return path


@pytest.fixture
def risk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(application(), ["risk", *line.split()], catch_exceptions=False)
