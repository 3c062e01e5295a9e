"""Each paper's method, and the default."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from hsystem.core.errors import InputError
from hsystem.risk.tabular import selection
from hsystem.risk.tabular.learners import MAXIMUM_LIKELIHOOD, RIDGE, SEVEN, SEVENTEEN, SMALL_TREES, Learner
from hsystem.risk.tabular.selection import Step
from hsystem.risk.tabular.vocabulary import SourcePaper, study

DEFAULT, LOGISTIC = "default", "logistic"


@dataclass(frozen=True, slots=True)
class Recipe:
    name: str
    selectors: Mapping[str, Mapping[str, Step]]  # Rival ways to choose predictors, each a series of steps.
    learners: Mapping[str, Learner]
    favourite: str  # The learner that is kept unless another is clearly better.
    test_share: float
    most_missing: float = 0.5
    resample: bool = field(default=False, kw_only=True)
    plain: bool = field(default=False, kw_only=True)  # Columns as they are written, and no recalibration.
    every_column: bool = field(default=False, kw_only=True)  # Even one that is nearly constant or mostly missing.

    @property
    def study(self) -> SourcePaper:
        return study(self.name)

    @property
    def is_general(self) -> bool:
        return self.name in (DEFAULT, LOGISTIC)

    def without_selection(self) -> "Recipe":
        return replace(self, selectors={"all": {}}, every_column=True)


_UNCORRELATED = {"Correlation at most 0.8": selection.uncorrelated(0.8, ranked=False)}

RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe(
            DEFAULT,
            {"lasso": {"LASSO, if events are few": selection.lasso_if_events_are_few}},
            {"ridge": RIDGE, "lightgbm": SMALL_TREES},
            favourite="ridge",
            test_share=0.25,
        ),
        Recipe(LOGISTIC, {"all": {}}, {LOGISTIC: MAXIMUM_LIKELIHOOD}, LOGISTIC, test_share=0.25, plain=True),
        Recipe(
            "gi-bleeding-after-ich",
            {
                "boruta": {
                    **_UNCORRELATED,
                    "Boruta": selection.boruta,
                    "Information gain over 0.03": selection.informative,
                    "Spearman at most 0.7": selection.uncorrelated(0.7, ranked=True),
                }
            },
            SEVENTEEN,
            favourite="extra_trees",
            test_share=0.2,
            resample=True,
        ),
        Recipe(
            "upper-gi-mortality",
            {
                "all": {},
                "lasso": {"LASSO": selection.lasso},
                "boruta": {"Boruta": selection.boruta},
                "rfe": {"Recursive elimination": selection.recursive_elimination},
                "univariate": {"Univariate p < 0.20": selection.univariate},
                "mutual_information": {"Mutual information": selection.mutual_information},
            },
            SEVEN,
            favourite="xgboost",
            test_share=0.3,
            most_missing=0.2,
        ),
        Recipe(
            "variceal-bleeding",
            {"lasso": {**_UNCORRELATED, "LASSO": selection.lasso}},
            {"ridge": RIDGE, "random_forest": SEVENTEEN["random_forest"], "lightgbm": SMALL_TREES},
            favourite="ridge",
            test_share=0.3,
        ),
    )
}
PAPERS = [name for name, recipe in RECIPES.items() if not recipe.is_general]


def recipe_named(name: str) -> Recipe:
    key = name.strip().lower().replace("_", "-")
    if key not in RECIPES:
        raise InputError(f"there is no such recipe; choose one of: {', '.join(RECIPES)}")
    return RECIPES[key]
