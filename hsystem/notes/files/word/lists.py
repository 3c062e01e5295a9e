"""The bullet or number that Word puts before a list's item."""

import re
from collections import defaultdict

from hsystem.notes.files.symbols import list_mark
from hsystem.notes.files.word.styles import Styles, font_of
from hsystem.notes.files.word.xml import Element, W, child, children, number, value

_LONGEST_MARK = 255
_COUNTER = re.compile("%([1-9])")
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")
_NUMERALS = {
    "lowerLetter": _LETTERS,
    "upperLetter": _LETTERS.upper(),
    "lowerRoman": _ROMAN,
    "upperRoman": [numeral.upper() for numeral in _ROMAN],
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    **dict.fromkeys(("chineseCounting", "chineseCountingThousand", "japaneseCounting"), "一二三四五六七八九十"),
}


class ListNumbering:
    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._patterns = {
            each.get(W + "abstractNumId"): _by_depth(each, "lvl") for each in children(root, "abstractNum")
        }
        self._lists = {
            each.get(W + "numId"): (value(each, "abstractNumId"), _by_depth(each, "lvlOverride"))
            for each in children(root, "num")
        }
        self._counts: defaultdict[str | None, dict[int, int]] = defaultdict(dict)  # Lists of one pattern count on.
        self._begun: set[tuple[str, int]] = set()

    def next_mark(self, paragraph: Element) -> str:
        """With the space that follows it; empty for a paragraph that is in no list."""
        holders = [paragraph, *self._styles.chain(value(paragraph, "pPr", "pStyle"))]
        stated = [found for holder in holders if (found := child(holder, "pPr", "numPr")) is not None]
        key = next(filter(None, (value(each, "numId") for each in stated)), None)
        depth = int(next(filter(None, (value(each, "ilvl") for each in stated)), 0))
        if key is None or key not in self._lists or (level := self._level(key, depth)) is None:
            return ""
        template = (value(level, "lvlText") or "")[:_LONGEST_MARK]
        if value(level, "numFmt") == "bullet":
            return list_mark(template, font_of(child(level, "rPr")) or "") + " "
        pattern, overrides = self._lists[key]
        counts = self._counts[pattern] = {at: count for at, count in self._counts[pattern].items() if at <= depth}
        counts[depth] = counts[depth] + 1 if depth in counts else number(level, "start", usual=1)
        if (key, depth) not in self._begun:
            counts[depth] = number(overrides.get(depth), "startOverride", usual=counts[depth])
            self._begun.add((key, depth))

        def numeral(counter: re.Match[str]) -> str:
            count, form = counts.get(at := int(counter[1]) - 1, 1), value(self._level(key, at), "numFmt") or ""
            numerals = _NUMERALS.get(form, "")
            return "" if form == "none" else numerals[count - 1] if 0 < count <= len(numerals) else str(count)

        mark = _COUNTER.sub(numeral, template)
        return mark and mark + " "

    def _level(self, key: str, depth: int) -> Element:
        pattern, overrides = self._lists[key]
        own = child(overrides.get(depth), "lvl")
        return self._patterns.get(pattern, {}).get(depth) if own is None else own


def _by_depth(parent: Element, tag: str) -> dict[int, Element]:
    return {int(each.get(W + "ilvl", 0)): each for each in children(parent, tag)}
