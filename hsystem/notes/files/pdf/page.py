"""What a page draws, from PDFium."""

import ctypes
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import atan2, hypot, pi
from typing import Any

from pypdfium2 import PdfMatrix, raw

from hsystem.core.limits import MARKUP_DEPTH, PDF_MARKS
from hsystem.core.results import PartKind
from hsystem.notes.files.pdf.content import Area, Glyph, PageContent, SmallShape
from hsystem.notes.files.plain import UNKNOWN, Missed, TooLong, check_length
from hsystem.notes.files.symbols import as_drawn, box

_LARGEST_BOX, _THICKEST_RULE = 18, 2.5
_SCAN_SHARE = 0.5  # Of the page, that pictures cover.
_STAMP_CHARACTERS = 100  # A scanner or a fax adds about a line of text.
_CURVES_IN_A_DRAWING = 100  # Such as a tracing, or text that was turned into outlines.
_RULES_IN_A_TABLE = 3000
_NOT_COMMENTS = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_HIGHLIGHT, raw.FPDF_ANNOT_UNDERLINE)
_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_Bounds = tuple[float, float, float, float]  # Left, bottom, right and top, as PDF has them.


@dataclass(frozen=True, slots=True)
class _Style:
    font: str
    size: float
    turns: float  # Quarter turns from upright.
    is_invisible: bool


@dataclass(frozen=True, slots=True)
class _Character:
    text: str
    bounds: _Bounds
    origin: tuple[float, float]
    style: _Style


class PageReader:
    def __init__(self, page: Any, form: Any, number: int, missed: Missed, counted: int) -> None:
        """`counted` are the characters and points of the earlier pages."""
        self._page, self._form, self._number, self._missed = page, form, number, missed
        self._characters = list(_characters(page.get_textpage()))
        usual = Counter(round(each.style.turns) % 4 for each in self._characters).most_common(1)
        self._turns = usual[0][0] if usual else 0
        self.counted = counted + len(self._characters)
        self._curves = self._answered = 0
        self._pictures: list[Area] = []
        self._content = PageContent(self._area(page.get_bbox()))

    def read(self) -> PageContent:
        content, page = self._content, self._page
        for index in range(raw.FPDFPage_CountObjects(page)):
            self._object(raw.FPDFPage_GetObject(page, index), PdfMatrix(), 0)
        is_scan = (
            sum(p.width * p.height for p in self._pictures) > _SCAN_SHARE * content.page.width * content.page.height
        )
        if max(len(content.horizontals), len(content.verticals)) > _RULES_IN_A_TABLE:  # It is graph paper.
            self._curves += len(content.horizontals) + len(content.verticals)
            content.horizontals, content.verticals = [], []
        askew = []
        for each in self._characters:
            # Invisible text over a picture is what was recognised in it.
            if (each.style.is_invisible and not self._pictures) or not content.page.holds(*self._point(*each.origin)):
                continue
            if abs((each.style.turns - self._turns + 2) % 4 - 2) > 0.1:
                askew.append(each.text)
            else:
                area = self._area(each.bounds)
                content.glyphs.append(
                    Glyph(each.text, area.left, area.right, self._point(*each.origin)[1], each.style.size)
                )
        content.askew = "".join(askew).strip()
        if is_scan and len(content.glyphs) < _STAMP_CHARACTERS:
            self._miss("scanned_page")
        else:
            self._miss("picture", len(self._pictures) + (self._curves > _CURVES_IN_A_DRAWING))
        for index in range(raw.FPDFPage_GetAnnotCount(page)):
            self._count()
            if annotation := raw.FPDFPage_GetAnnot(page, index):
                self._annotation(annotation)
                raw.FPDFPage_CloseAnnot(annotation)
        return content

    def _object(self, item: Any, outer: Any, depth: int) -> None:
        self._count()
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            return
        raw.FPDFPageObj_GetMatrix(item, own := raw.FS_MATRIX())
        matrix = PdfMatrix.from_raw(own).multiply(outer)
        if kind == raw.FPDF_PAGEOBJ_FORM and depth < MARKUP_DEPTH:
            for index in range(raw.FPDFFormObj_CountObjects(item)):
                self._object(raw.FPDFFormObj_GetObject(item, index), matrix, depth + 1)
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            self._pictures.append(self._area(matrix.on_rect(0, 0, 1, 1)))
        elif kind == raw.FPDF_PAGEOBJ_PATH:
            self._path(item, matrix)

    def _path(self, path: Any, matrix: Any) -> None:
        x, y, strokes = ctypes.c_float(), ctypes.c_float(), list[list[tuple[float, float]]]()
        for index in range(raw.FPDFPath_CountSegments(path)):
            self._count()
            segment = raw.FPDFPath_GetPathSegment(path, index)
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            kind = raw.FPDFPathSegment_GetType(segment)
            if kind == raw.FPDF_SEGMENT_MOVETO or not strokes:
                strokes.append([])
            strokes[-1].append(self._point(*matrix.on_point(x.value, y.value)))
        if not (points := [point for stroke in strokes for point in stroke]):
            return
        raw.FPDFPath_GetDrawMode(path, ctypes.c_int(), is_stroked := ctypes.c_int())
        whole = _around(points)
        if (
            whole.width <= _LARGEST_BOX
            and _THICKEST_RULE < whole.height <= _LARGEST_BOX
            and whole.width > _THICKEST_RULE
        ):
            red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
            raw.FPDFPageObj_GetFillColor(path, red, green, blue, alpha)
            is_ring = len(strokes) == 2 and min(map(len, strokes)) >= 4
            is_outline = bool(is_stroked.value) or is_ring or min(red.value, green.value, blue.value) > 200
            self._content.shapes.append(SmallShape(whole, len(points), is_outline))
            self._curves += len(points) > 5
            return
        curves = 0
        for stroke in strokes:
            for side in map(_around, pairwise(stroke)) if is_stroked.value else [_around(stroke)]:
                if side.height <= _THICKEST_RULE < side.width:
                    self._content.horizontals.append(side)
                elif side.width <= _THICKEST_RULE < side.height:
                    self._content.verticals.append(side)
                else:
                    curves += bool(is_stroked.value) or len(stroke) > 5
        self._curves += curves if curves > _CURVES_IN_A_DRAWING else bool(curves)  # A rounded frame is one.

    def _annotation(self, annotation: Any) -> None:
        kind, form = raw.FPDFAnnot_GetSubtype(annotation), self._form
        if kind in _NOT_COMMENTS or raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
            return
        control = raw.FPDFAnnot_GetFormFieldType(form, annotation) if form and kind == raw.FPDF_ANNOT_WIDGET else -1
        if control < 0:
            self._miss("object" if kind in (raw.FPDF_ANNOT_FILEATTACHMENT, raw.FPDF_ANNOT_WIDGET) else "comment")
            return
        if control in _BOXES:
            answer = box(bool(raw.FPDFAnnot_IsChecked(form, annotation)))
        elif control == raw.FPDF_FORMFIELD_TEXTFIELD or control in _CHOICES:
            options = range(raw.FPDFAnnot_GetOptionCount(form, annotation) if control in _CHOICES else 0)
            chosen = [index for index in options if raw.FPDFAnnot_IsOptionSelected(form, annotation, index)]
            answer = ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, annotation, index) for index in chosen)
            answer = answer or _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
        else:
            return
        raw.FPDFAnnot_GetRect(annotation, rect := raw.FS_RECTF())
        area = self._area((rect.left, rect.bottom, rect.right, rect.top))
        if answer.strip():
            self._answered += len(answer)  # Many fields may show one long value.
            check_length(self._answered)
            size = min(area.height, 12)
            baseline = area.top + min(area.height, 24) / 2 + 0.33 * size
            self._content.glyphs.append(Glyph(f" {answer} ", area.left, area.right, baseline, size))

    def _count(self) -> None:
        self.counted += 1
        if self.counted > PDF_MARKS:
            raise TooLong(f"draws over {PDF_MARKS:,} characters and points: save the note's pages alone")

    def _miss(self, kind: PartKind, count: int = 1) -> None:
        self._missed[kind, self._number] += count

    def _point(self, x: float, y: float) -> tuple[float, float]:
        """With the page turned so that most of its text is upright."""
        return ((x, -y), (y, x), (-x, y), (-y, -x))[self._turns]

    def _area(self, bounds: _Bounds) -> Area:
        (x0, y0), (x1, y1) = self._point(bounds[0], bounds[1]), self._point(bounds[2], bounds[3])
        return Area(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))


def _characters(text: Any) -> Iterator[_Character]:
    page, styles = text.raw, dict[int | None, _Style]()
    check_length((count := raw.FPDFText_CountChars(page)) // 2)  # It counts the spaces and breaks that it guesses.
    rect, x, y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    for index in range(count):
        if raw.FPDFText_IsGenerated(page, index):
            continue
        item = raw.FPDFText_GetTextObject(page, index)
        if (key := ctypes.addressof(item.contents) if item else None) not in styles:
            styles[key] = _style(page, index, item)
        style, code = styles[key], raw.FPDFText_GetUnicode(page, index)
        if code == 2:  # PDFium's code for a hyphen at the end of a line.
            shown = "-"
        elif code in (9, 10, 13, 0xA0):
            shown = " "
        elif code < 0x20 or code > 0x10FFFF or (raw.FPDFText_HasUnicodeMapError(page, index) and code > 0xFF):
            shown = UNKNOWN
        else:
            shown = as_drawn(chr(code), style.font)
            if shown == chr(code) and raw.FPDFText_HasUnicodeMapError(page, index):
                shown = UNKNOWN  # The code is only the glyph's number in its font.
        raw.FPDFText_GetLooseCharBox(page, index, rect)
        raw.FPDFText_GetCharOrigin(page, index, x, y)
        yield _Character(shown, (rect.left, rect.bottom, rect.right, rect.top), (x.value, y.value), style)


def _style(page: Any, index: int, item: Any) -> _Style:
    raw.FPDFText_GetFontInfo(page, index, font := ctypes.create_string_buffer(256), 256, None)
    raw.FPDFText_GetMatrix(page, index, matrix := raw.FS_MATRIX())
    return _Style(
        font=font.value.decode("latin-1"),
        size=max(abs(raw.FPDFText_GetFontSize(page, index)) * hypot(matrix.c, matrix.d), 1),
        turns=atan2(matrix.b, matrix.a) / (pi / 2),
        is_invisible=raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE,
    )


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    buffer = ctypes.create_string_buffer(size := getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0").replace("\r\n", "\n").replace("\r", "\n")


def _around(points: Iterable[tuple[float, float]]) -> Area:
    xs, ys = zip(*points, strict=True)
    return Area(min(xs), min(ys), max(xs), max(ys))
