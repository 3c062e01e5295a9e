"""The text of an HTML document, as a browser shows it. Style sheets are not applied, and nothing is fetched."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element, TreeBuilder

from lxml import etree  # type: ignore[import-untyped]

from hsystem.core.decoding import NOT_TEXT
from hsystem.core.errors import InputError
from hsystem.core.limits import MARKUP_DEPTH, TABLE_COLUMNS
from hsystem.core.results import PartKind
from hsystem.notes.files.plain import BULLET, Cell, Missed, raised, table_text
from hsystem.notes.files.symbols import EMPTY_BOX, TICKED_BOX, as_shown, box

_UNSEEN = {"title", "script", "style", "template", "xml", "button", "datalist", "annotation", "rt", "rp"}
_STRUCK = {"del", "s", "strike"}
_UNREAD: dict[str, PartKind] = {"img": "picture", "svg": "picture", "canvas": "picture"}
_UNREAD |= dict.fromkeys(("iframe", "frame", "object", "embed", "video", "audio"), "object")
_NO_ANSWER = {"hidden", "password", "submit", "reset", "button", "image", "file"}
_BLOCKS = re.compile(
    "p|div|h[1-6]|[dou]l|li|dt|dd|caption|tr|pre|hr|blockquote|section|article|header|footer|main|nav|aside|"
    "address|center|form|fieldset|legend|figure|figcaption|details|summary"
)
_HIDDEN = re.compile("display:none|visibility:hidden|line-through")
_KEEPS_LINES = re.compile("white-space:(pre|break-spaces)")
_FONT = re.compile("""(?:^|;)font-family:["']?([^;,"']+)""")
_CLOSING = re.compile(r"</(body|html)\s*>", re.IGNORECASE)  # A browser reads on past these, as in joined documents.
_SPACE = re.compile("[ \t\r\n\f]+")
_WRAPPED_HAN = re.compile("(?<=[\u3000-\u9fff])[ \t\r]*\n[ \t\r\n]*(?=[\u3000-\u9fff])")  # A space would be a comma.
_EDGE = "\0"  # Of a block. Several together are one line break, since a blank line would end a section.
_KEPT_SPACE = "\xa0"


class _Tree:
    """lxml's own tree takes quadratic time over a tag's attributes, and silently drops what nests too deeply."""

    def __init__(self) -> None:
        self._depth, self._builder = 0, TreeBuilder()
        self._root = self._builder.start("div", {})  # Broken markup may have several roots.
        self.data = self._builder.data

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._depth += 1
        if self._depth > MARKUP_DEPTH:
            raise InputError("is HTML that nests too deeply to be read: save it as plain text")
        self._builder.start(tag, dict(attributes))

    def end(self, tag: str) -> None:
        self._depth -= 1
        self._builder.end(tag)

    def close(self) -> Element:
        self._builder.end("div")
        return self._root


@dataclass(frozen=True, slots=True)
class _Inherited:
    keeps_lines: bool = False
    font: str = ""


def html_text(markup: str, missed: Missed) -> str:
    if NOT_TEXT.search(markup):
        raise InputError("holds binary data, or text in another encoding: save it in UTF-8")
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, target=_Tree())  # Or it stops, unheard, at 10 MB.
    root: Element = etree.fromstring(f"<html>{_CLOSING.sub('', markup)}".encode(), parser)
    _keep_last_radio(root)
    return _lines(_HtmlReader(missed).text(root, _Inherited())).replace(_KEPT_SPACE, " ")


class _HtmlReader:
    def __init__(self, missed: Missed) -> None:
        self._missed = missed
        self._tables = 0  # Read so far.

    def text(self, element: Element, inherited: _Inherited) -> str:
        tag, style = element.tag, _style(element)
        if _is_hidden(element):
            return ""
        if tag in _UNREAD:
            self._missed[_UNREAD[tag], None] += 1
            return " "
        if tag in ("input", "select"):
            return f" {_answer(element)} "
        if tag in ("pre", "textarea") or _KEEPS_LINES.search(style):
            inherited = replace(inherited, keeps_lines=True)
        if font := next(iter(_FONT.findall(style)), element.get("face")):
            inherited = replace(inherited, font=font)
        if tag == "table":
            return self._table(element, inherited)
        parts, number = [_words(element.text, inherited)], _number(element, "start", 1)
        for place, child in enumerate(element):
            part = self.text(child, inherited)
            if child.tag == "li" and (item := part.lstrip(_EDGE + " ")):
                number = _number(child, "value", number)
                mark = f"{number}. " if tag == "ol" else "" if item[0] in (EMPTY_BOX, TICKED_BOX) else f"{BULLET} "
                part, number = _EDGE + mark + item, number + 1
            parts += [raised(part) if tag == "msup" and place else part, _words(child.tail, inherited)]
        text = "".join(parts)
        if element.get("role") in ("checkbox", "radio", "switch") and "aria-checked" in element.attrib:
            text = f" {box(element.get('aria-checked') == 'true')} {text}"
        if tag == "br":
            return "\n"
        if tag == "sup" or "vertical-align:super" in style:
            return raised(text)
        if tag in ("td", "th", "textarea"):
            return f" {text} "
        return _EDGE + text + _EDGE if _BLOCKS.fullmatch(tag) else text

    def _table(self, table: Element, inherited: _Inherited) -> str:
        self._tables += 1
        strays: list[str] = []  # A caption, or words between the cells. A browser puts both above the table.
        rows = table_text(self._rows(table, inherited, strays))
        return _EDGE + "".join(strays) + _EDGE + rows + _EDGE

    def _rows(self, table: Element, inherited: _Inherited, strays: list[str]) -> Iterator[list[Cell]]:
        spanning: dict[int, tuple[int, int]] = {}  # By column: the last row that a cell reaches, and its width.
        for number, row in enumerate(self._members(table, ("tr",), inherited, strays)):
            cells, column = list[Cell](), 0
            for member in (*self._members(row, ("td", "th"), inherited, strays), None):
                while (above := spanning.get(column)) and above[0] >= number:
                    cells.append(Cell(columns=above[1], is_merged_upward=True))
                    column += above[1]
                if member is not None:
                    width, tables = min(_number(member, "colspan", 1) or 1, TABLE_COLUMNS // 8), self._tables
                    spanning[column] = number + _number(member, "rowspan", 1) - 1, width
                    text = _lines(self.text(member, inherited))
                    cells.append(Cell(text, width, holds_table=self._tables > tables))
                    column += width
            yield cells

    def _members(
        self, parent: Element, tags: tuple[str, ...], inherited: _Inherited, strays: list[str]
    ) -> Iterator[Element]:
        """The rows of a table or the cells of a row, through whatever wraps them."""
        strays.append(_words(parent.text, _Inherited()))
        for child in parent:
            if "display:none" in _style(child) or "hidden" in child.attrib:
                pass
            elif child.tag in tags:
                if child.tag != "tr" or not _is_hidden(child):  # A struck cell still takes up its column.
                    yield child
            elif child.tag in ("thead", "tbody", "tfoot", "form") and not _is_hidden(child):
                yield from self._members(child, tags, inherited, strays)
            else:
                strays.append(self.text(child, inherited))
            strays.append(_words(child.tail, _Inherited()))


def _keep_last_radio(root: Element) -> None:
    """Of a form's radio buttons of one name, a browser checks only the last that says it is checked."""
    owners = {control: form for form in root.iter("form") for control in form.iter("input")}
    checked: dict[tuple[Element | None, str], Element] = {}
    for control in root.iter("input"):
        if _kind(control) == "radio" and "checked" in control.attrib and (name := control.get("name")):
            if (earlier := checked.get(group := (owners.get(control), name))) is not None:
                del earlier.attrib["checked"]
            checked[group] = control


def _answer(control: Element) -> str:
    if control.tag == "input":
        if _kind(control) in ("checkbox", "radio"):
            return box("checked" in control.attrib)
        return "" if _kind(control) in _NO_ANSWER else _words(control.get("value"), _Inherited())
    options = list(control.iter("option"))
    chosen = [option for option in options if "selected" in option.attrib]
    if "multiple" not in control.attrib:  # With none selected, a drop-down shows its first, and a list box nothing.
        is_list_box = _number(control, "size", 1) > 1
        chosen = (
            chosen[-1:] or [option for option in options if not is_list_box and "disabled" not in option.attrib][:1]
        )
    return ", ".join(_words(option.get("label") or option.text, _Inherited()).strip() for option in chosen)


def _words(text: str | None, inherited: _Inherited) -> str:
    if inherited.keeps_lines:  # Its spaces may line up a table's columns.
        return as_shown(text or "", inherited.font).replace(" ", _KEPT_SPACE)
    return as_shown(_SPACE.sub(" ", _WRAPPED_HAN.sub("", text or "")), inherited.font)


def _lines(text: str) -> str:
    blocks = (block.strip(" ").removesuffix("\n") for block in text.split(_EDGE))
    lines = re.sub(" ?([\t\n]) ?", r"\1", re.sub(" +", " ", "\n".join(filter(None, blocks))))
    return re.sub(f"(?m)^{_KEPT_SPACE}+$", "", lines)


def _is_hidden(element: Element) -> bool:
    tag = element.tag
    return tag in _UNSEEN or tag in _STRUCK or "hidden" in element.attrib or bool(_HIDDEN.search(_style(element)))


def _style(element: Element) -> str:
    return "".join(element.get("style", "").lower().split())


def _number(element: Element, attribute: str, usual: int) -> int:
    return int(stated[1]) if (stated := re.match(r"\s*([0-9]{1,6})", element.get(attribute, ""))) else usual


def _kind(control: Element) -> str:
    return control.get("type", "text").lower()
