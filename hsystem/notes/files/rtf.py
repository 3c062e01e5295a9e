"""The text of an RTF document, as Word shows it with tracked changes accepted.

striprtf supplies the vocabulary: destinations, character sets and named characters. Its own converter is not used,
since it keeps hidden and deleted words, and drops page headers, tick boxes and superscripts.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from io import StringIO

from striprtf.striprtf import charset_map, destinations, specialchars

from hsystem.core.errors import InputError
from hsystem.core.limits import MARKUP_DEPTH
from hsystem.core.results import PartKind
from hsystem.notes.files.plain import Cell, Missed, check_length, raised, table_text
from hsystem.notes.files.symbols import as_shown, box, field_sign, is_symbol_font, list_mark

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?[0-9]{1,10})? ?|\\'(?P<hex>[0-9a-fA-F]{2})|"
    rb"\\(?P<escaped>[\\{}])|\\(?P<sign>.)|(?P<open>\{)|(?P<close>\})|(?P<text>[^\\{}\r\n]+)|[\r\n]+",
    re.DOTALL,
)
_CHARACTERS = specialchars | {"page": "\n", "sect": "\n", "column": "\n", "\r": "\n", "_": "-", "-": ""}
_CHARACTERS |= {"nestcell": "\t", "nestrow": "\n"}
_CODE_PAGES = {"mac": "mac_roman", "pc": "cp437", "pca": "cp850"}
_UNREAD: dict[str, PartKind] = {"pict": "picture", "object": "object", "annotation": "comment"}
_HIDING = {"v", "strike", "striked", "deleted"}
_LIST_MARKS = ("listtext", "pntext")
_APART = {  # These stories are not part of the sentence in which they stand.
    **dict.fromkeys(("header", "headerl", "headerr", "headerf"), "header"),
    **dict.fromkeys(("footer", "footerl", "footerr", "footerf", "footnote"), "footer"),
    **dict.fromkeys(("shptxt", "dptxbxtext"), "box"),
}
_GATHERED = {"fonttbl", "fldinst", "ffl", "mden", *_LIST_MARKS, *_APART}  # Their text is wanted when they end.
_ENTERED = {"shp", "shpgrp", "shpinst", "do", "shppict", "formfield", "nesttableprops", "ud", "sp", "sv"}
_ENTERED |= {"mmath", "moMath", "moMathPara", "mr", "me", "msSup", "msup", "msSub", "msub", "mf", "mnum", "md"}
_COPIES = {"nonshppict", "pntxta", "pntxtb"}  # For readers older than the form that they follow.
_PADDING = b"\0\x1a \t\r\n"
_LONGEST_INSTRUCTION = 1000
_TICK_BOX, _DROP_DOWN, _NOT_SET = 1, 2, 25


@dataclass(frozen=True, slots=True)
class _Column:
    edge: int
    is_merged_upward: bool


@dataclass(slots=True)
class _Story:
    """The body, a header or a text box, as it is written. A table's rows wait until it ends."""

    written: StringIO = field(default_factory=StringIO)
    paragraph: StringIO = field(default_factory=StringIO)
    cell: list[str] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    rows: list[tuple[list[Cell], list[_Column]]] = field(default_factory=list)
    columns: list[_Column] = field(default_factory=list)
    is_merged_upward: bool = False  # The column that is being defined.
    boxes: list[str] = field(default_factory=list)
    holds_table: bool = False

    def end_paragraph(self, in_table: bool) -> None:
        text = self.paragraph.getvalue() + "\n" + "".join(self.boxes)
        self.paragraph, self.boxes = StringIO(), []
        if in_table:
            self.cell.append(text)
        else:
            self._end_table()
            self.written.write(text)

    def end_cell(self) -> None:
        self.end_paragraph(in_table=True)
        self.cells.append(Cell("".join(self.cell).replace("\t\n", "\n"), holds_table=self.holds_table))
        self.cell, self.holds_table = [], False

    def end_row(self) -> None:
        self.rows.append((self.cells, self.columns[: len(self.cells)]))
        self.cells = []

    def text(self) -> str:
        if self.paragraph.tell() or self.boxes:
            self.end_paragraph(in_table=False)
        self._end_table()
        return self.written.getvalue()

    def _end_table(self) -> None:
        if self.cells:
            self.end_row()
        if self.rows:
            self.written.write(table_text(self._grid()))
        self.written.write("".join(self.cell))  # Marked as in a table, and in no cell.
        self.rows, self.cell = [], []

    def _grid(self) -> Iterator[list[Cell]]:
        """A merged cell is often just a wider one, so the widest row's edges tell how many columns each spans."""
        edges = sorted(column.edge for column in max((columns for _, columns in self.rows), key=len))
        for cells, columns in self.rows:
            row, taken = list(cells), 0
            for place, column in enumerate(columns):
                room = len(edges) - taken - (len(columns) - place - 1)
                width = max(min(bisect_left(edges, column.edge + 20) - taken, room), 1)
                row[place] = replace(cells[place], columns=width, is_merged_upward=column.is_merged_upward)
                taken += width
            yield row


@dataclass(slots=True)
class _RtfField:
    settings: dict[str, int] = field(default_factory=dict)
    entries: list[str] = field(default_factory=list)
    instruction: str = ""

    def answer(self) -> str | None:
        """What a form field shows in place of its stored result."""
        chosen = self.settings.get("ffres", _NOT_SET)
        chosen = self.settings.get("ffdefres", 0) if chosen == _NOT_SET else chosen
        if self.settings.get("fftype") == _TICK_BOX:
            return box(bool(chosen))
        if self.settings.get("fftype") == _DROP_DOWN and self.entries:
            return self.entries[chosen]
        return field_sign(self.instruction)


@dataclass(slots=True)
class _Group:
    """What holds between a pair of braces. An inner group starts as a copy."""

    story: _Story
    place: str = ""  # The innermost destination.
    opened: str = ""  # The destination that this very group opened.
    is_skipped: bool = False
    hiding: frozenset[str] = frozenset()
    is_raised: bool = False
    in_table: bool = False
    font: int | None = None
    stand_ins: int = 1  # The characters that follow a Unicode one, for readers that lack it.
    form: _RtfField | None = None


def rtf_text(data: bytes, missed: Missed) -> str:
    return _RtfReader(missed).read(data)


class _RtfReader:
    def __init__(self, missed: Missed) -> None:
        self._missed, self._body = missed, _Story()
        self._groups = [_Group(self._body)]
        self._margins: dict[str, dict[str, None]] = {"header": {}, "footer": {}}
        self._fonts: defaultdict[int | None, str] = defaultdict(str)
        self._charsets: dict[int | None, str] = {}
        self._code_page, self._usual_font = "cp1252", 0
        self._bytes = bytearray()  # One character may take several tokens.
        self._to_skip = self._length = 0
        self._is_optional = False  # The next word opens a destination that may be skipped.

    def read(self, data: bytes) -> str:
        position, data = data.index(b"{"), data.rstrip(_PADDING)
        while token := _TOKEN.match(data, position):
            position = token.end()
            if literal := token["text"] or token["escaped"] or (token["hex"] and bytes([int(token["hex"], 16)])):
                if len(self._groups) > 1 and not self._groups[-1].is_skipped:
                    self._bytes += literal[self._to_skip :]
                self._to_skip = max(self._to_skip - len(literal), 0)
            elif token.lastgroup:
                self._flush()
                if token["open"]:
                    self._open()
                elif token["close"]:
                    self._close()
                elif token["word"] == b"bin":
                    position += max(int(token["number"] or 0), 0)
                else:
                    word = (token["word"] or token["sign"]).decode("latin-1")
                    self._control(word, int(token["number"]) if token["number"] else None)
            if len(self._groups) == 1 and data[position : position + 64].lstrip(_PADDING)[:1] not in (b"", b"{"):
                raise ValueError("text follows the document's end")
        if len(self._groups) > 1:
            raise InputError("is an RTF file that is cut short: export it again")
        stories = [*self._margins["header"], self._body.text(), *self._margins["footer"]]
        # A character beyond U+FFFF comes as two halves.
        return "\n".join(filter(str.strip, stories)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _open(self) -> None:
        if len(self._groups) > MARKUP_DEPTH:
            raise InputError("is RTF that nests too deeply to be read: save it as plain text")
        self._groups.append(replace(self._groups[-1], opened=""))
        self._to_skip = 0

    def _close(self) -> None:
        if len(self._groups) == 1:
            raise ValueError("a brace closes nothing")
        group, self._to_skip = self._groups.pop(), 0
        if group.opened == "field" and group.form:
            self._write(group.form.answer() or "")
        if group.opened not in _GATHERED:
            return
        text = group.story.text()
        if (margin := _APART.get(group.opened)) == "box":
            self._groups[-1].story.boxes.append(text)
        elif margin:
            self._margins[margin][text] = None
        elif group.opened in _LIST_MARKS and (mark := text.strip()):
            self._write((list_mark(mark, "") if len(mark) == 1 and not mark.isdigit() else mark) + " ")
        elif group.opened == "mden":
            self._write(f"/{text.strip()} ")
        elif group.opened == "ffl" and group.form:
            group.form.entries.append(text.strip())
        elif group.opened == "fldinst" and group.form:
            group.form.instruction = text[:_LONGEST_INSTRUCTION]

    def _control(self, word: str, number: int | None) -> None:
        group, is_optional = self._groups[-1], self._is_optional
        self._is_optional, self._to_skip = word == "*", 0
        if group.is_skipped or word == "*":
            return
        if word in _UNREAD:
            self._missed[_UNREAD[word], None] += not group.hiding
            group.is_skipped = True
        elif word in _GATHERED:
            group.story, group.place, group.opened, group.in_table = _Story(), word, word, False
        elif word in _ENTERED or word == "upr":
            group.place = word
            group.is_raised |= word == "msup"
        elif word == "field":
            group.opened, group.form = word, _RtfField()
        elif word == "fldrslt":
            group.is_skipped = group.form is not None and group.form.answer() is not None
        elif word in ("fftype", "ffres", "ffdefres") and group.form:
            group.form.settings[word] = number or 0
        elif is_optional or word in destinations or word in _COPIES:
            group.is_skipped = True
        elif not (self._lay_out(word, number, group) or self._format(word, number, group)):
            if word == "u" and number is not None:
                self._write(as_shown(chr(number % 0x10000), self._fonts[group.font]))
                self._to_skip = group.stand_ins
            elif word in _CHARACTERS:
                group.story.holds_table |= word == "nestcell"
                self._write(_CHARACTERS[word])

    def _lay_out(self, word: str, number: int | None, group: _Group) -> bool:
        """Whether `word` concerns paragraphs or tables."""
        story = group.story
        match word:
            case "par" | "\n" | "\r" | "sect":
                if not group.hiding & {"v", "deleted"}:
                    self._count(1)
                    story.end_paragraph(group.in_table)
            case "intbl" | "pard":
                group.in_table = word == "intbl"
            case "cell":
                self._count(1)
                story.end_cell()
            case "row":
                story.end_row()
            case "trowd" | "cellx" | "clvmrg" if group.place == "nesttableprops":
                pass
            case "trowd":
                story.columns = []
            case "clvmrg":
                story.is_merged_upward = True
            case "cellx":
                story.columns.append(_Column(number or 0, story.is_merged_upward))
                story.is_merged_upward = False
            case _:
                return False
        return True

    def _format(self, word: str, number: int | None, group: _Group) -> bool:
        """Whether `word` concerns fonts or the look of text."""
        match word:
            case "plain":
                group.hiding, group.is_raised, group.font = frozenset(), False, self._usual_font
            case "super" | "up" | "sub" | "nosupersub":
                group.is_raised = word in ("super", "up") and number != 0
            case "f":
                group.font = number
            case "deff":
                group.font = self._usual_font = number or 0
            case "fcharset" if number and number in charset_map:
                self._charsets[group.font] = charset_map[number]
            case "ansicpg" if number:
                self._code_page = f"cp{number}"
            case "mac" | "pc" | "pca":
                self._code_page = _CODE_PAGES[word]
            case "uc":
                group.stand_ins = max(number or 0, 0)
            case _ if word in _HIDING:
                group.hiding = group.hiding - {word} if number == 0 else group.hiding | {word}
            case _:
                return False
        return True

    def _flush(self) -> None:
        if not self._bytes:
            return
        data, group, self._bytes = self._bytes, self._groups[-1], bytearray()
        if group.place == "fonttbl":
            self._fonts[group.font] = (self._fonts[group.font] + data.decode("latin-1").strip(";"))[:64]
        elif is_symbol_font(font := self._fonts[group.font]):
            self._write(as_shown(data.decode("latin-1"), font))
        else:
            # Chinese programs write their code page's bytes in a Western font too.
            encoding = self._charsets.get(group.font, self._code_page)
            self._write(data.decode("gb18030" if encoding == "cp936" else encoding, "replace"))

    def _write(self, text: str) -> None:
        group = self._groups[-1]
        # A shape's settings are no text; `upr` gives its text first without Unicode, and then with.
        if not group.hiding and group.place not in ("sp", "sv", "upr"):
            self._count(len(text) * (group.place != "fldinst"))
            group.story.paragraph.write(raised(text) if group.is_raised else text)

    def _count(self, characters: int) -> None:
        self._length += characters
        check_length(self._length // 2)  # Only to stop early: a header may be given once for each section.
