"""A plan as a draft of orders: one drug for each purpose, to be given once or until further notice."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import get_args

from hsystem.core.results import ADVISED, PlanItem, Result
from hsystem.formats.brief import DOSING_FINDINGS, Brief, depends
from hsystem.formats.citing import BriefWording, Citation, cited, legend
from hsystem.formats.course_lines import record_summary
from hsystem.formats.outline import named
from hsystem.formats.prescribing import Dosing, Prescription, dosing, fitting, is_stocked
from hsystem.formats.sentences import capitalised, lowered
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.orders import Form, OrderList
from hsystem.reasoning.unread import unread_warning


@dataclass(frozen=True, slots=True)
class Order:
    list: OrderList
    measure: str
    drug: str | None
    text: str
    optional: bool  # The plan only considers it.
    remarks: tuple[str, ...] = ()  # What comes first, what to check, when to stop, and what to call for.
    citations: tuple[Citation, ...] = ()


class OrderSheet:
    def __init__(self, result: Result, graph: KnowledgeGraph) -> None:
        self.words = BriefWording(graph, result.language)
        self._result, self._brief = result, Brief(result, self.words)
        self._patient, self._ordering = self._brief.patient, graph.rules.ordering
        # Two operations share one preparation.
        orders = {
            (one.list, one.text): one for item in reversed(result.plan) for one in reversed([*self._orders(item)])
        }
        self.orders = [*self._weighing(), *reversed(orders.values())]

    def headline(self) -> list[str]:
        result, outline = self._result, self._brief.outline
        keys = [key for key in DOSING_FINDINGS if key in result.findings]
        warnings = [unread_warning(result.unread, self.words)] if result.unread else []
        warnings += [alert.text for alert in result.alerts]
        if len(result.documents) > 1 and any(one.past or not one.time for one in result.documents):
            warnings.append(record_summary(result, self.words))
        warnings += [self.words.contradiction(key, one) for key, one in result.findings.items() if one.contradicted]
        warnings += [self.words.listed([one.lead, one.saying.text], "colon") for one in self._brief.unrecognised()]
        facts = " · ".join([*outline.vitals(), *map(outline.finding, keys)])
        return [*filter(None, [result.diagnosis.text, facts]), *(f"! {warning}" for warning in warnings)]

    def withheld(self) -> list[str]:
        words, lines = self.words, []
        for item in self._result.plan:
            if item.status == "avoid":
                lines.append(self._brief.sentence(item).text)
            lines += [words.listed([drugs, why], "colon") for drugs, why in self._brief.outline.exclusions(item)]
        return list(map(capitalised, dict.fromkeys(lines)))

    def waiting(self) -> list[str]:
        """What hangs on an answer, or on a drug that the hospital lacks."""
        words, plan = self.words, self._result.plan
        lines = [depends(item, words) for item in plan if item.status == "needs_information" and item.urgent]
        lines += [
            words.phrase("depends_on", what=agent.label, missing=named(agent.missing or item.missing, words))
            for item in plan
            for agent in item.agents
            if item.status in ADVISED and agent.status == "needs_information"
        ]
        lines += [self._brief.shortage(item) for item in plan if self._brief.sentences[item.measure].choice.lacking]
        return list(map(capitalised, lines))

    def sections(self) -> Iterator[tuple[str, list[tuple[str, str, str, str]]]]:
        """Each heading with its lines: a mark or number, the words, the remarks and the sources."""
        words = self.words
        for name in get_args(OrderList):
            listed = (order for order in self.orders if order.list == name)
            if lines := [self._line(number, order) for number, order in enumerate(listed, 1)]:
                yield words.phrase(f"orders_{name}"), lines
        for name, mark, texts in ("withheld", "✗", self.withheld()), ("waiting", "?", self.waiting()):
            if texts:
                yield words.phrase(f"orders_{name}"), [(mark, text, "", "") for text in texts]

    def footer(self) -> list[str]:
        return [self.words.phrase("orders_signature"), legend(self.words), self._result.notice]

    def text(self) -> str:
        """For pasting into a record."""
        blocks = [[self.words.phrase("orders_title"), *self.headline()]]
        for heading, lines in self.sections():
            blocks.append([heading])
            for mark, text, remarks, sources in lines:
                blocks[-1] += [f"{mark} {text}" + f" [{sources}]" * bool(sources), *[f"   {remarks}"] * bool(remarks)]
        return "\n\n".join("\n".join(block) for block in [*blocks, self.footer()]) + "\n"

    def _line(self, number: int, order: Order) -> tuple[str, str, str, str]:
        words = self.words
        text = words.phrase("order_optional") * order.optional + capitalised(order.text)
        remarks = words.listed(list(map(capitalised, order.remarks)), "full_stop")
        return f"{number}.", text, remarks, cited(order.citations, words)

    def _weighing(self) -> list[Order]:
        choices = (sentence.choice for sentence in self._brief.sentences.values())
        needed = any(one.needs_weight for choice in choices for drug in choice.chosen for one in drug.dosings)
        return [Order("once", "", None, self.words.phrase("order_weigh"), False)] * needed

    def _orders(self, item: PlanItem) -> Iterator[Order]:
        listed = self._ordering.lists.get(item.measure)
        if (
            listed is None
            or item.status == "avoid"
            or (item.group == "surgery" and not self._ordering.hospital.neurosurgery)
        ):
            return
        sentence = self._brief.sentences[item.measure]
        forms = [
            (form, reasons) for form, reasons in fitting(item, item.reasons, self._patient) if self._is_due(form, item)
        ]
        stops = [next(one for one in forms if one[0].names == kind) for kind in _classes(form for form, _ in forms)]
        yield from (self._from_form(item, form, dosing(form, reasons, self._patient), False) for form, reasons in stops)
        if item.status not in ADVISED:
            return
        optional, worded = item.status == "consider", [(form, reasons) for form, reasons in forms if not form.names]
        for prescription in sentence.choice.chosen:
            yield from self._drug_orders(item, prescription)
        remarks = tuple(aside.text for aside in sentence.asides())
        is_ordered = sentence.choice.chosen or any(not form.in_addition for form, _ in worded)
        if not is_ordered and (not item.done or sentence.riders()):
            saying = self._brief.sentence(item, hedged=sentence.is_conditional)
            yield Order(listed, item.measure, None, saying.text, optional, remarks, saying.citations)
        for form, reasons in worded:
            order = self._from_form(item, form, dosing(form, reasons, self._patient), optional)
            yield order if form.in_addition else replace(order, remarks=(*remarks, *order.remarks))
            remarks = ()

    def _is_due(self, form: Form, item: PlanItem) -> bool:
        if form.drug and (
            item.agents or self._patient.is_allergic(form.drug) or not is_stocked(form.drug, self._patient)
        ):
            return False
        return form.list == "standing" or bool(form.names) or not item.done

    def _from_form(self, item: PlanItem, form: Form, given: Dosing, optional: bool) -> Order:
        return Order(
            given.list, item.measure, form.drug, self._written(given), optional, self._limits(given), given.citations
        )

    def _drug_orders(self, item: PlanItem, prescription: Prescription) -> Iterator[Order]:
        words, sentence = self.words, self._brief.sentences[item.measure]
        checks = named([*dict.fromkeys([*item.checks, *prescription.checks])], words)
        leads = prescription is sentence.choice.chosen[0]
        shared = [*sentence.aims(), *(aside.text for aside in sentence.asides())] if leads else []
        optional = item.status == "consider" or prescription.optional
        remarks = [*shared, *prescription.notes, *[words.phrase("order_check", what=checks)] * bool(checks)]
        for given in prescription.dosings:
            if given.list == "standing" or not prescription.started:
                text = self._written(given)
                text = words.phrase("order_started", what=text) if prescription.started else text
                limits = (*remarks, *self._limits(given))
                yield Order(given.list, item.measure, prescription.drug, text, optional, limits, given.citations)
                remarks = []

    def _written(self, given: Dosing) -> str:
        dose = self.words.phrase("in_brackets", what=given.dose, aside=given.basis) if given.basis else given.dose
        written = " ".join(
            filter(None, [given.name, dose, lowered(given.directions) if given.name else given.directions])
        )
        return written.replace(" （", "（").replace("） ", "）")

    def _limits(self, given: Dosing) -> tuple[str, ...]:
        limits = {"order_until": given.until, "order_call": given.call_for}
        return tuple(self.words.phrase(name, what=what) for name, what in limits.items() if what)


def _classes(forms: Iterable[Form]) -> list[str]:
    """Those that the forms stop. For each, only the first form that fits is ordered."""
    return list(dict.fromkeys(form.names for form in forms if form.names))
