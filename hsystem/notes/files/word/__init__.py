"""The text of a Word document, as Word shows it with tracked changes accepted."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from docx import Document

from hsystem.core.limits import DOCUMENT_BYTES
from hsystem.notes.files.plain import UNKNOWN, Cell, Missed, TooLong, joined, raised, table_text
from hsystem.notes.files.symbols import UnreadableBoxes, as_shown, field_sign
from hsystem.notes.files.word.forms import WordFields, settle_controls
from hsystem.notes.files.word.lists import ListNumbering
from hsystem.notes.files.word.styles import Styles
from hsystem.notes.files.word.xml import RELATION, Element, W, child, children, name, number, related, switch, value

_UNSEEN = {"del", "moveFrom", "rt"}  # `rt` is the pronunciation above a word.
_BREAKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_ACTIVEX_BOX = re.compile(rb"8BD21D[45]0-EC42-11CE", re.IGNORECASE)  # The class ids of a tick box and a radio button.


def word_text(data: bytes, missed: Missed) -> str:
    if sum(part.file_size for part in ZipFile(BytesIO(data)).filelist) > DOCUMENT_BYTES:
        raise TooLong(f"is too large: a document must unpack to {DOCUMENT_BYTES // 10**6} MB at most")
    return joined(_WordReader(Document(BytesIO(data)), missed).stories())


class _WordReader:
    def __init__(self, document: Any, missed: Missed) -> None:
        self._document, self._missed = document, missed
        self._styles = Styles(related(document, "styles"))
        self._lists = ListNumbering(related(document, "numbering"), self._styles)
        self._fields = WordFields()
        self._text_boxes: list[str] = []  # They wait for the end of their paragraph, whose sentence they would split.
        self._notes: set[tuple[str, str]] = set()

    def stories(self) -> Iterator[str]:
        """Page headers, the body, notes and page footers, with a blank line between them."""
        yield from (f"{text}\n" for text in self._margins("header"))
        yield self._story(self._document.element.body)
        for kind in ("footnote", "endnote"):
            for note in children(related(self._document, f"{kind}s"), kind):
                if (f"{kind}Reference", note.get(W + "id")) in self._notes:
                    yield f"\n{self._story(note)}"
        yield from (f"\n{text}" for text in self._margins("footer"))

    def _margins(self, kind: str) -> Iterator[str]:
        """Each different header or footer that some page shows."""
        even = switch(related(self._document, "settings"), "evenAndOddHeaders")
        parts, shown = dict[str, str](), dict[str, None]()
        for section in self._document.element.body.iter(W + "sectPr"):
            parts |= {each.get(W + "type"): each.get(RELATION) for each in children(section, f"{kind}Reference")}
            used = {"default": True, "first": switch(section, "titlePg"), "even": even}
            shown |= {key: None for page, key in parts.items() if used.get(page)}
        texts = (self._story(self._document.part.related_parts[key].element) for key in shown)
        return filter(str.strip, dict.fromkeys(texts))

    def _story(self, root: Element) -> str:
        settle_controls(root)
        text = joined(self._within(root, None))
        self._fields.check_closed()
        return text

    def _within(self, parent: Element, style: str | None) -> Iterator[str]:
        """`style` is the paragraph's."""
        runs_on = False
        for element in parent:
            match name(element):
                case "p":
                    text, runs_on = self._paragraph(element, runs_on)
                    yield text
                case "r":
                    yield from self._run(element, style)
                case "tbl":
                    yield "\n" * runs_on + table_text(map(self._cells, _members(element, "tr")))
                    runs_on = False
                case "fldSimple" if sign := field_sign(element.get(W + "instr", "")):
                    yield sign
                case "altChunk" | "subDoc" | "contentPart":
                    self._missed["object", None] += 1
                case "AlternateContent":
                    yield from self._within(element[0], style)  # The other choices repeat the first.
                case "sup":  # This and the next three are parts of an equation.
                    yield raised(joined(self._within(element, style)))
                case "den":
                    yield "/" + joined(self._within(element, style))
                case "f":
                    yield f" {joined(self._within(element, style))} "  # Or 1½ would read as 11/2.
                case "d":
                    inside = ",".join(joined(self._within(each, style)) for each in children(element, "e"))
                    yield (value(element, "dPr", "begChr") or "(") + inside + (value(element, "dPr", "endChr") or ")")
                case tag if tag not in _UNSEEN and not tag.endswith("Pr"):
                    yield from self._within(element, style)

    def _paragraph(self, paragraph: Element, follows_on: bool) -> tuple[str, bool]:
        """Its text, and whether the next runs on from it: its mark may be deleted or hidden."""
        style, end = value(paragraph, "pPr", "pStyle"), child(paragraph, "pPr", "rPr")
        text = joined(self._within(paragraph, style))
        is_deleted = any(child(end, change) is not None for change in ("del", "moveFrom"))
        runs_on = is_deleted or bool(switch(end, "vanish"))
        if not text and (runs_on or self._styles.run_format(end, style).is_hidden):
            text, runs_on = "", follows_on
        else:
            mark = "" if follows_on else self._lists.next_mark(paragraph)
            text = mark * bool(text.strip()) + text + "\n" * (not runs_on)
        if not runs_on:
            text, self._text_boxes = text + "".join(self._text_boxes), []
        return text, runs_on

    def _run(self, run: Element, style: str | None) -> Iterator[str]:
        run_format = self._styles.run_format(run.find(W + "rPr"), style)
        for element in run:
            tag, text = name(element), ""
            if tag == "fldChar":
                text = self._fields.step(element)
            elif tag == "instrText":
                self._fields.instruct(element.text or "")
            elif run_format.is_hidden or self._fields.hide_text:
                continue
            elif tag == "t":
                text = as_shown((element.text or "").replace("\n", " "), run_format.font)
            elif tag == "sym":
                code = int(element.get(W + "char"), 16)
                text = as_shown(chr(code), element.get(W + "font", "")) if code >= 0x20 else UNKNOWN
            elif tag in ("drawing", "pict", "object", "AlternateContent", "contentPart"):
                self._drawing(element)
            elif tag in ("footnoteReference", "endnoteReference"):
                self._notes.add((tag, element.get(W + "id")))
            elif tag == "commentReference":
                self._missed["comment", None] += 1
            elif tag == "ruby":
                text = joined(self._within(element, style))
            else:
                text = _BREAKS.get(tag, "")
            if not run_format.is_hidden:
                yield raised(text) if run_format.is_raised else text

    def _drawing(self, element: Element) -> None:
        """Reads the text boxes, and counts what else it holds. A bare line or frame says nothing."""
        match name(element):
            case "txbxContent":
                waiting, self._text_boxes = self._text_boxes, []
                waiting.append(joined(self._within(element, None)))
                self._text_boxes = waiting
            case "object" | "chart" | "relIds" | "contentPart":
                if (control := child(element, "control")) is not None:
                    self._refuse_box(control)
                self._missed["object", None] += 1
            case "blip" | "imagedata" if any("relationships" in key for key in element.attrib):
                self._missed["picture", None] += 1
            case "textpath" if element.get("string"):  # WordArt, such as a watermark.
                self._text_boxes.append(element.get("string") + "\n")
            case tag:
                for inner in element[:1] if tag == "AlternateContent" else element:
                    self._drawing(inner)

    def _refuse_box(self, control: Element) -> None:
        """An ActiveX box stores its state in a binary form."""
        part = self._document.part.related_parts.get(control.get(RELATION))
        if part is not None and _ACTIVEX_BOX.search(part.blob):
            raise UnreadableBoxes

    def _cells(self, row: Element) -> list[Cell]:
        if child(row, "trPr", "del") is not None:
            return []
        cells = [Cell(columns=skipped)] if (skipped := number(row, "trPr", "gridBefore")) else []
        for cell in _members(row, "tc"):
            settings = child(cell, "tcPr")
            cells.append(
                Cell(
                    joined(self._within(cell, None)) if child(settings, "cellDel") is None else "",
                    columns=number(settings, "gridSpan", usual=1),
                    is_merged_upward=value(settings, "vMerge") in ("", "continue"),
                    holds_table=next(cell.iter(W + "tbl"), None) is not None,
                )
            )
        return cells


def _members(parent: Element, tag: str) -> Iterator[Element]:
    """The rows of a table or the cells of a row, through the content controls that wrap them."""
    for element in parent:
        if name(element) == tag:
            yield element
        elif name(element) not in _UNSEEN:
            yield from _members(element, tag)
