"""The patient's values beside those that a study found to predict an outcome. They change no item of the plan."""

from hsystem.core.results import Predictor, Study
from hsystem.kg.concepts import NONE
from hsystem.kg.studies import Cohort, Figures
from hsystem.reasoning.case import Case
from hsystem.reasoning.wording import Wording


def studies(case: Case, wording: Wording) -> list[Study]:
    language = wording.language
    return [
        Study(
            study=cohort.key,
            label=cohort.label[language],
            measure=cohort.measure,
            summary=cohort.text[language],
            outside=[text[language] for when, text in cohort.exclusions if when.reduce(case.stated) is True],
            missing=[key for key in cohort.needs if key not in case.stated.values],
            predictors=[_predictor(figures, cohort, case, wording) for figures in cohort.predictors],
            conventions=[cohort.convention[language]] if cohort.convention else [],
            source=cohort.source,
        )
        for cohort in case.graph.rules.studies
        if cohort.when.reduce(case.known) is True
    ]


def _predictor(figures: Figures, cohort: Cohort, case: Case, wording: Wording) -> Predictor:
    key, language, values = figures.finding, wording.language, case.stated.values
    value = values.get(key)
    ungraded = any(values.get(flag) is True for flag in case.graph.terminology.concepts[key].grade_of)
    if value is not None:
        text = wording.value(key, value)
    elif figures.unknown_as:
        text = figures.unknown_as[language]
    else:
        text = wording.phrase("ungraded" if ungraded else "doubted" if key in case.doubted else "not_stated")
    lines = [
        cohort.counts_as[language].format(
            level=wording.value(key, level), events=had, total=had + had_not, rate=round(100 * had / (had + had_not))
        )
        for level, (had, had_not) in figures.counts.items()
        if level == value or (value is None and not (ungraded and level == NONE))
    ]
    if figures.groups:
        lines = [cohort.groups_as[language].format(with_outcome=figures.groups[0], without_outcome=figures.groups[1])]
    return Predictor(finding=key, label=wording.label(key), value=value, text=text, figures=lines)
