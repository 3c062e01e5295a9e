"""Word's fields and content controls: tick boxes, drop-downs and placeholders."""

from dataclasses import dataclass, field

from docx.oxml import OxmlElement

from hsystem.notes.files.symbols import box, field_sign
from hsystem.notes.files.word.xml import Element, W, child, children, number, switch, value


@dataclass(slots=True)
class _WordField:
    answer: str | None  # Replaces the result that is stored with the field.
    is_hidden: bool
    instruction: list[str] = field(default_factory=list)
    in_result: bool = False


class WordFields:
    """A field is a stretch of runs: a beginning, an instruction, a stored result and an end. Fields nest."""

    def __init__(self) -> None:
        self._open: list[_WordField] = []

    @property
    def hide_text(self) -> bool:
        return bool(self._open) and self._hides(self._open[-1])

    def instruct(self, words: str) -> None:
        if self._open:
            self._open[-1].instruction.append(words)

    def step(self, mark: Element) -> str:
        """What the field shows, if `mark` ends it."""
        kind = mark.get(W + "fldCharType")
        if kind == "begin":
            self._open.append(_WordField(_answer(child(mark, "ffData")), self.hide_text))
        elif self._open:
            last = self._open[-1]
            if not last.in_result and last.answer is None:
                last.answer = field_sign("".join(last.instruction))
            last.in_result = True
            if kind == "end":
                self._open.pop()
                return "" if last.is_hidden else last.answer or ""
        return ""

    def check_closed(self) -> None:
        if self.hide_text:
            raise ValueError("a field that never ends has hidden the text after it")

    @staticmethod
    def _hides(last: _WordField) -> bool:
        return last.is_hidden or not last.in_result or last.answer is not None


def settle_controls(root: Element) -> None:
    """Leaves in each content control only its answer. Its paragraphs and cells stay, as a table needs them."""
    for control in list(root.iter(W + "sdt")):
        settings, content = child(control, "sdtPr"), child(control, "sdtContent")
        tick = child(settings, "checkbox")
        if content is None or (tick is None and not switch(settings, "showingPlcHdr")):
            continue
        runs = list(content.iter(W + "r"))
        for run in runs:
            run[:] = [] if tick is None else list(children(run, "rPr"))
        if tick is not None:
            if not runs:
                next(content.iter(W + "p"), content).append(run := OxmlElement("w:r"))
                runs = [run]
            runs[0].add_t(box(bool(switch(tick, "checked"))))


def _answer(form: Element) -> str | None:
    if (tick := child(form, "checkBox")) is not None:
        checked = switch(tick, "checked")
        return box(bool(switch(tick, "default") if checked is None else checked))
    if (choice := child(form, "ddList")) is not None:
        entries = [value(entry) or "" for entry in children(choice, "listEntry")]
        return entries[number(choice, "result", usual=number(choice, "default"))] if entries else ""
    return None
