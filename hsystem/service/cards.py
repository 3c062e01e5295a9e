"""A result as CDS Hooks cards: the diagnosis with the decisions, each urgent measure, the questions, and the rest."""

from collections.abc import Iterable, Iterator, Sequence
from uuid import uuid4

from hsystem.core.results import ADVISED, Agent, PlanItem
from hsystem.formats.brief import Brief, depends
from hsystem.formats.citing import BriefWording, cited, legend
from hsystem.formats.fhir.markdown import escaped, literal
from hsystem.formats.fhir.requests import agent_line, request, to_request
from hsystem.formats.fhir.risks import model_name, score_text
from hsystem.formats.fhir.writer import Json, Writer, doi_url, pruned
from hsystem.formats.outline import DECIDED, LEADING_QUESTIONS
from hsystem.formats.risk_lines import percent
from hsystem.formats.sentences import Saying, capitalised
from hsystem.reasoning.unread import unread_warning

LONGEST_SUMMARY = 139  # The specification allows fewer than 140 characters.
_QUOTES = 3
_OURS = {"label": "hsystem"}


def cards(writer: Writer) -> dict[str, Json]:
    """By what each is about. A patient without the bleed gets none, unless the record may still hold one."""
    result, words = writer.result, writer.words
    if result.scope != "ich":
        undated = {name for part in result.unread if part.kind == "time" for name in part.names}
        if writer.record.may_hide_a_bleed or any(paper.name in undated for paper in writer.record.papers):
            return {"unread": pruned(_card(writer, words.phrase("card_unread"), "info", writer.unread()))}
        if disputed := writer.conflicts().get("ich"):
            return {"conflict": pruned(_card(writer, words.phrase("card_conflict"), "warning", [disputed]))}
        return {}
    brief = Brief(result, BriefWording(writer.graph, result.language))
    decided = [item for item in result.plan if item.status in DECIDED]
    urgent = [item for item in decided if item.urgent and not item.done]
    headline = words.listed([*(alert.text for alert in result.alerts), result.diagnosis.text], "semicolon")
    is_alarming = any(alert.alert != "hindsight" for alert in result.alerts)
    shown = {"diagnosis": _card(writer, headline, "critical" if is_alarming else "warning", _overview(writer, brief))}
    waiting = [item for item in result.plan if item.status == "needs_information" and item.urgent]
    if result.questions or waiting:
        asked = [f"- {escaped(question.text)}" for question in result.questions[:LEADING_QUESTIONS]]
        lines = [*asked, *(escaped(capitalised(depends(item, words))) for item in waiting)]
        shown["questions"] = _card(writer, words.phrase("card_questions"), "warning" if waiting else "info", lines)
    shown |= {item.measure: _urgent_card(writer, brief, item) for item in urgent}
    if rest := [item for item in decided if item not in urgent]:
        lines = [_line(brief, item.label, brief.sentence(item)) for item in rest]
        lines += [line for item in rest for line in _cautions(brief, item)]
        lines += [_line(brief, "", brief.risk_factors(study)) for study in result.studies]
        lines += _read_from(writer, [key for item in rest for key in _behind(brief, item)])
        offers = [offer for item in rest for offer in _suggestions(writer, brief, item)]
        shown["rest"] = _card(writer, words.phrase("card_rest"), "info", lines) | _offering(offers)
    return {name: pruned(card) for name, card in shown.items()}


def identifiers(shown: dict[str, Json]) -> dict[str, object]:
    """For the audit log, in which later feedback can then be traced to a card."""
    return {
        name: {"uuid": card["uuid"], "suggestions": [offer["uuid"] for offer in card.get("suggestions", ())]}
        for name, card in shown.items()
    }


def _card(writer: Writer, summary: str, indicator: str, lines: Iterable[str]) -> Json:
    """Notes of long ago raise no alarm, and say their date first."""
    record, words = writer.record, writer.words
    dated = words.phrase("notes_of", date=f"{record.written:%Y-%m-%d}") if record.written else ""
    if record.is_old:
        summary, indicator = dated + words.phrase("colon") + summary, "info"
    lines, unread = list(lines), unread_warning(writer.result.unread, words)
    footer = [dated, unread * (unread not in lines), writer.result.notice]
    return {
        "uuid": str(uuid4()),
        "summary": summary if len(summary) <= LONGEST_SUMMARY else summary[: LONGEST_SUMMARY - 1] + "…",
        "indicator": indicator,
        "detail": "\n\n".join([*lines, *filter(None, footer)]),
        "source": _OURS,
    }


def _overview(writer: Writer, brief: Brief) -> Iterator[str]:
    result, words = writer.result, writer.words
    yield from writer.unread()
    yield f"{escaped(result.diagnosis.text)} {_quotes(writer, ['ich', 'site', 'volume_ml'])}"
    yield from writer.conflicts().values()
    yield from (_line(brief, decision.label, decision.saying, decision.quotes) for decision in brief.decisions)
    yield from (_line(brief, one.lead, one.saying) for one in brief.unrecognised())
    yield escaped(legend(words))
    figures = [[score_text(s), s.outcome.text if s.outcome else ""] for s in result.scores.values() if s.shown]
    for risk in result.risks:
        estimate = risk.declined if risk.probability is None else percent(risk.probability)
        figures.append([f"{risk.outcome} {estimate}", risk.assuming or "", model_name(writer, risk)])
    yield from ("- " + escaped(words.listed(list(filter(None, parts)), "semicolon")) for parts in figures)
    if any(risk.assuming for risk in result.risks):
        yield words.phrase("risk_no_effect")
    if figures:
        yield words.phrase("scores_limit_nothing")
    yield from _read_from(writer, ["ich", "site", "volume_ml", "age", *sorted(brief.findings())])


def _read_from(writer: Writer, keys: Iterable[str]) -> Iterator[str]:
    """Each document or resource, with the findings that were last read in it."""
    findings, words, labels = writer.result.findings, writer.words, dict[str, list[str]]()
    for key in dict.fromkeys(key for key in keys if key in findings):
        is_list = isinstance(findings[key].value, list)
        for name in writer.sources([key])[0 if is_list else -1 :]:
            labels.setdefault(name, []).append(words.label(key))
    if labels:
        yield f"**{words.phrase('card_sources')}**"
    for name, read in labels.items():
        yield f"- {writer.described(name)}{words.phrase('colon')}{escaped(words.listed(read))}"


def _behind(brief: Brief, item: PlanItem) -> list[str]:
    """The findings that decided an item, chose its dose or barred one of its drugs."""
    chosen = {one.drug for one in brief.sentences[item.measure].choice.chosen}
    agents = [agent for agent in item.agents if agent.agent in chosen or agent.status == "avoid"]
    barring = [key for agent in agents for reason in agent.reasons for key in reason.findings]
    return [*brief.sentence(item).findings, *barring, *["allergies"] * any(agent.allergy for agent in agents)]


def _urgent_card(writer: Writer, brief: Brief, item: PlanItem) -> Json:
    words, strongest = writer.words, max(item.reasons, key=lambda reason: (reason.veto, reason.weight))
    saying = brief.sentence(item)
    conventions = dict.fromkeys(f"† {convention}" for reason in item.reasons for convention in reason.conventions)
    lines = [_line(brief, item.label, saying), *_cautions(brief, item), *(f"*{escaped(one)}*" for one in conventions)]
    lines += _read_from(writer, _behind(brief, item))
    summary = words.listed([item.label, saying.text], "colon")
    card = _card(writer, summary, "warning" if item.status == "consider" else "critical", lines)
    source = {"label": f"hsystem · {words.source(strongest.source, strongest.local)}", "url": doi_url(strongest.source)}
    return card | {"source": source} | _offering(_suggestions(writer, brief, item))


def _line(brief: Brief, lead: str, saying: Saying, quotes: Sequence[str] = ()) -> str:
    words = brief.outline.words
    quoted = (quote.replace('"', "") for quote in quotes or brief.outline.quotes(saying.findings))
    head, text = f"**{escaped(lead)}**{words.phrase('colon')}" if lead else "", saying.text
    if lead and text.casefold().startswith(lead.casefold()):  # Not "IV access: IV access".
        head, text = f"**{escaped(lead)}**", text[len(lead) :]
    sources = escaped(cited(saying.citations, words))
    parts = [
        head + escaped(text),
        *map(literal, quoted),
        sources and f"({sources})",
    ]
    return "- " + " ".join(filter(None, parts))


def _cautions(brief: Brief, item: PlanItem) -> Iterator[str]:
    for caution in brief.cautions_of(item):
        yield _line(brief, "✗ " * (caution.kind == "barred") + caution.lead, caution.saying)


def _quotes(writer: Writer, keys: Iterable[str]) -> str:
    findings = writer.result.findings
    said = dict.fromkeys(quote.text for key in keys if key in findings for quote in findings[key].evidence[-1:])
    return " ".join(map(literal, list(said)[:_QUOTES]))


def _suggestions(writer: Writer, brief: Brief, item: PlanItem) -> list[Json]:
    """None from old notes, nor for what is to be avoided: a system that overlooked doNotPerform would order it."""
    offers = []
    for agent in _to_suggest(writer, brief, item) if item.status in ADVISED and not writer.record.is_old else ():
        resource = request(writer, item, agent)
        del resource["id"]  # The record system gives the id of what it creates.
        described = agent_line(writer, agent) if agent else capitalised(brief.sentence(item).text)
        action = {"type": "create", "description": described or item.label, "resource": resource}
        offers.append({"label": (agent or item).label, "uuid": str(uuid4()), "actions": [action]})
    return offers


def _to_suggest(writer: Writer, brief: Brief, item: PlanItem) -> list[Agent | None]:
    """The drugs that the decision names, and not their alternatives: a doctor may accept every suggestion."""
    requested = {agent.agent if agent else None: agent for agent in to_request(writer, item)}
    keys = [one.drug for one in brief.sentences[item.measure].choice.chosen]
    return [requested[key] for key in (*keys, None) if key in requested]


def _offering(suggestions: Sequence[Json]) -> Json:
    """Epic takes no other behaviour."""
    return {"suggestions": suggestions, "selectionBehavior": "any"} if suggestions else {}
