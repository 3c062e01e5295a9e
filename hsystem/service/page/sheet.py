"""A result, worded and ordered for the page: decisions, questions, cautions, the rest, and scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from hsystem.core.results import DocumentRead, PlanItem, Question, Result, Study, Value, Versions
from hsystem.findings.corrections import UNKNOWN
from hsystem.formats.brief import Brief, Caution, Decision
from hsystem.formats.citing import cited, legend
from hsystem.formats.orders import OrderSheet
from hsystem.formats.outline import Outline
from hsystem.formats.sentences import capitalised
from hsystem.reasoning.unread import unread_warning
from hsystem.reasoning.wording import Wording
from hsystem.service.page.answers import Conflict
from hsystem.service.page.course import Chart, charts, course
from hsystem.service.page.entries import Entry, Remark, Tone, distinct
from hsystem.service.page.estimates import estimates, study_entry
from hsystem.service.page.items import ItemEntries
from hsystem.service.page.marks import Kind, kind_of
from hsystem.service.page.timing import timing_alerts


@dataclass(frozen=True, slots=True)
class Asked:
    finding: str
    text: str
    remarks: list[Remark]


@dataclass(frozen=True, slots=True)
class Read:
    text: str
    value: Value
    kind: Kind
    origin: str
    implied: bool  # A narrower finding says as much.


@dataclass(frozen=True, slots=True)
class Sheet:
    language: str
    scope: str
    guideline: str
    diagnosis: str
    icd10: str | None
    vitals: list[str]
    alerts: list[Entry]
    decisions: list[Entry]
    questions: list[Asked]
    trends: list[Chart]
    course: list[Entry]
    course_rest: list[Entry]
    cautions: list[Remark]
    then: list[Entry]
    scores: list[Entry]
    undecided: list[Entry]
    not_indicated: list[Entry]
    legend: str
    orders: str
    findings: dict[str, Read]
    documents: list[DocumentRead]
    versions: Versions


def compose(result: Result, words: Wording, conflicts: Sequence[Entry] = (), placed: int | None = None) -> Sheet:
    """`placed` is the document that was given the time at which it came to the page."""
    brief = Brief(result, words)
    outline, items = brief.outline, ItemEntries(brief.outline)
    rest = brief.rest()
    shown = {item.measure for item in (*rest, *(item for decision in brief.decisions for item in decision.items))}
    others = [items.entry(item) for item in result.plan if item.measure not in shown]
    leading, settled = course(result, words)
    return Sheet(
        language=result.language,
        scope=result.scope,
        guideline=words.graph.profiles[result.guideline][result.language],
        diagnosis=result.diagnosis.text,
        icd10=result.diagnosis.icd10,
        vitals=outline.vitals(),
        alerts=[*conflicts, *_alerts(result, words), *timing_alerts(result, placed, words)],
        decisions=[_decision(decision, outline, items) for decision in brief.decisions],
        questions=[Asked(one.finding, one.text, list(_stakes(one, outline))) for one in result.questions],
        trends=list(charts(result, words, {key for one in conflicts for key in one.answers})),
        course=leading,
        course_rest=settled,
        cautions=[_caution(caution, words) for caution in brief.cautions()],
        then=[*(_later(item, brief, items) for item in rest), *(_study(study, brief) for study in result.studies)],
        scores=list(estimates(result, words)),
        undecided=[entry for entry in others if entry.kind == "needs_information"],
        not_indicated=[entry for entry in others if entry.kind != "needs_information"],
        legend=legend(words),
        orders="".join(f"! {one.title}\n" for one in conflicts) + OrderSheet(result, words.graph).text(),
        findings=_findings(outline),
        documents=result.documents,
        versions=result.versions,
    )


def _decision(decision: Decision, outline: Outline, items: ItemEntries) -> Entry:
    parts, saying = [items.entry(item) for item in decision.items], decision.saying
    return Entry(
        key=f"decision-{decision.key}",
        kind=decision.status,
        badge=decision.label,
        title="",
        text=saying.text,
        cite=cited(saying.citations, outline.words),
        findings=saying.findings or distinct(part.findings for part in parts),
        quotes=decision.quotes,
        parts=parts,
    )


def _caution(caution: Caution, words: Wording) -> Remark:
    tones: dict[str, Tone] = {"drug": "agent", "barred": "danger", "aside": "plain"}
    return Remark(tones[caution.kind], caution.saying.text, caution.lead, cited(caution.saying.citations, words))


def _later(item: PlanItem, brief: Brief, items: ItemEntries) -> Entry:
    """Its drugs are among the cautions, and in full in its working."""
    saying, entry = brief.sentence(item, hedged=False), items.entry(item)
    return replace(entry, title="", text=capitalised(saying.text), cite=cited(saying.citations, brief.outline.words))


def _study(study: Study, brief: Brief) -> Entry:
    entry = study_entry(study, brief.outline.words)
    summary = Remark("plain", study.summary)
    return replace(entry, title="", text=brief.risk_factors(study).text, remarks=[summary, *entry.remarks])


def _alerts(result: Result, words: Wording) -> Iterator[Entry]:
    if result.unread:
        yield Entry("unread", "unread", "!", unread_warning(result.unread, words), "")
    for alert in result.alerts:
        yield Entry(f"alert-{alert.alert}", "alert", "!", alert.text, "", findings=alert.findings)
    for key, finding in result.findings.items():
        if finding.contradicted:
            text = words.contradiction(key, finding)
            yield Entry(f"contradiction-{key}", "contradiction", "!", text, "", findings=[key], missing=[key])


def conflict_entry(conflict: Conflict, result: Result, without: Result, words: Wording) -> Entry:
    """`without` is the plan with the record's values in place of these answers."""
    now = {decision.key: decision.saying.text for decision in Brief(result, words).decisions}
    turned = [one for one in Brief(without, words).decisions if now.get(one.key) != one.saying.text]
    recorded = [_valued(key, value, words) for key, values in conflict.recorded.items() for value in values]
    title = words.phrase(
        "answers_for_another" if conflict.other_patient else "answer_against_record",
        recorded=words.listed(recorded),
        answers=words.listed([_valued(key, value, words) for key, value in conflict.answers.items()]),
    )
    lead = words.phrase("by_the_record")
    remarks = [Remark("plain", one.saying.text, f"{lead} · {one.label}") for one in turned]
    answers = list(conflict.answers)
    key = f"conflict-{answers[0]}"
    return Entry(key, "conflict", "!", title, "", remarks=remarks, findings=list(conflict.recorded), answers=answers)


def _valued(key: str, value: Value, words: Wording) -> str:
    if value is True:
        return words.label(key)
    shown = words.phrase("unknown") if value == UNKNOWN else words.value(key, value)
    return words.listed([words.label(key), shown], "colon") if value is False else f"{words.label(key)} {shown}"


def _stakes(question: Question, outline: Outline) -> Iterator[Remark]:
    alone, named = outline.stakes(question)
    yield from (Remark("agent", item.advice[0], lead=item.label) for item in alone)
    if named:
        yield Remark("aside", outline.words.phrase("decides", what=outline.words.listed(named)))


def _findings(outline: Outline) -> dict[str, Read]:
    result = outline.result
    affirmed = [key for key, found in result.findings.items() if found.value is True and found.certain]
    implied = {broader for key in affirmed for broader in outline.words.graph.terminology.concepts[key].ancestors}
    return {
        key: Read(outline.finding(key), found.value, kind_of(found.value, found.certain), found.origin, key in implied)
        for key, found in result.findings.items()
        if outline.words.graph.terminology.concepts[key].kind != "Time"  # Each one shown can be corrected.
    } | {key: Read(outline.finding(key), UNKNOWN, "doubted", "user", False) for key in result.unknown}
