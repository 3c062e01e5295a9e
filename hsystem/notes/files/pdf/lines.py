"""A page's glyphs as lines, each cut into phrases where a wide gap or a table's rule parts them."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from operator import attrgetter

from hsystem.notes.files.pdf.content import Area, Glyph, PageContent, SmallShape
from hsystem.notes.files.plain import BULLET, raised
from hsystem.notes.files.symbols import EMPTY_BOX, TICKED_BOX, box

# Gaps, in units of the font's size. Word sets Chinese a quarter apart from digits, and justifying widens a space.
_WORD_GAP, _HAN_GAP, _COLUMN_GAP, _COLUMN_GAP_AT_A_SPACE = 0.17, 0.6, 0.9, 2.0
_WIDEST_JUSTIFIED = 3
_SMALLEST_BOX, _TILE, _DOUBLE_RULE = 6, 20, 5  # In points.
_TICKS = set("xX✓✔√✗✘×•●")
_LIST_MARK = re.compile(r"[•●○◦▪■*\-–☐☑□☒o]|\(?[0-9]{1,2}[.)、]|\(?[a-z][.)]")
HAN = re.compile("[\u3000-\u9fff\uff00-\uffef]")


@dataclass(frozen=True, slots=True)
class Phrase:
    text: str
    left: float
    right: float


@dataclass(frozen=True, slots=True)
class PageLine:
    phrases: tuple[Phrase, ...]
    baseline: float
    size: float
    rules: tuple[float, ...]  # Where vertical rules cross it.

    @property
    def middle(self) -> float:
        return self.baseline - 0.33 * self.size

    @property
    def text(self) -> str:
        return "\t".join(phrase.text for phrase in self.phrases)


def page_lines(content: PageContent) -> list[PageLine]:
    rows: list[list[list[Glyph]]] = []
    tallest = None
    for run in sorted(_runs(_with_boxes(content)), key=lambda run: run[0].middle):
        if tallest is None or run[0].middle - tallest.middle > 0.55 * min(max(tallest.size, run[0].size), 14):
            rows.append([])
            tallest = run[0]
        tallest = max(tallest, run[0], key=attrgetter("size"))
        rows[-1].append(run)
    horizontals = sorted(content.horizontals, key=attrgetter("top"))
    lines = (_line(sorted(runs, key=lambda run: run[0].left), horizontals, content.verticals) for runs in rows)
    kept = [line for line in lines if line.text.strip(f"{BULLET}\t ")]
    margin = max((line.phrases[-1].right for line in kept), default=0)
    return [_as_one_phrase(line) if _is_justified(line, margin, content.page) else line for line in kept]


def _is_justified(line: PageLine, margin: float, page: Area) -> bool:
    """Its gaps are stretched spaces: they are alike, or double, and take the line to the right margin."""
    gaps = [after.left - before.right for before, after in pairwise(line.phrases)]
    left, right = line.phrases[0].left, line.phrases[-1].right
    if not gaps or any(left < x < right for x in line.rules) or max(gaps) > _WIDEST_JUSTIFIED * line.size:
        return False
    is_even = all(min(abs(gap / max(min(gaps), 1) - spaces) for spaces in (1, 2)) < 0.15 for gap in gaps)
    return is_even and right > margin - line.size and right - left > page.width / 2


def _as_one_phrase(line: PageLine) -> PageLine:
    whole = Phrase(line.text.replace("\t", " "), line.phrases[0].left, line.phrases[-1].right)
    return replace(line, phrases=(whole,))


def _with_boxes(content: PageContent) -> list[Glyph]:
    """A printed form draws its boxes as shapes. Without them, every choice would read as a statement."""
    tiles: defaultdict[tuple[int, int], list[Area]] = defaultdict(list)
    ticked: dict[Area, bool] = {}
    bullets = []

    def frame_at(x: float, y: float) -> Area | None:
        return next((frame for frame in tiles.get((int(x // _TILE), int(y // _TILE)), ()) if frame.holds(x, y)), None)

    def add(area: Area, is_ticked: bool) -> None:
        ticked[area] = is_ticked
        across, down = (
            {int(edge // _TILE) for edge in ends} for ends in ((area.left, area.right), (area.top, area.bottom))
        )
        for tile in product(across, down):
            tiles[tile].append(area)

    for shape in sorted(content.shapes, key=lambda shape: (not _is_frame(shape), -shape.area.width)):
        if (frame := frame_at(*shape.area.centre)) is not None:
            if _is_frame(shape) and shape.area.width > 0.75 * frame.width:  # Its border and its fill come apart.
                ticked[frame] &= not shape.is_outline
            else:
                ticked[frame] = True
        elif _is_frame(shape):
            add(shape.area, not shape.is_outline)
        elif not shape.is_outline and shape.area.width < _SMALLEST_BOX and _is_square(shape.area):
            bullets.append(_glyph(BULLET, shape.area))
    if not ticked:
        return content.glyphs + bullets
    glyphs = bullets
    for glyph in content.glyphs:
        frame = frame_at((glyph.left + glyph.right) / 2, glyph.middle) if glyph.text.strip() else None
        if frame is not None and glyph.text in _TICKS:
            ticked[frame] = True
            continue
        if frame is not None:  # A form field's own box, a shaded letter, or a square for one digit.
            ticked.pop(frame, None)
        glyphs.append(glyph)
    return glyphs + [_glyph(box(is_ticked), area) for area, is_ticked in ticked.items()]


def _glyph(sign: str, area: Area) -> Glyph:
    return Glyph(f" {sign} ", area.left, area.right, area.centre[1] + 3, size=9)


def _is_frame(shape: SmallShape) -> bool:
    return shape.points >= 5 and shape.area.width >= _SMALLEST_BOX and _is_square(shape.area)


def _is_square(area: Area) -> bool:
    return abs(area.width - area.height) < 0.15 * area.width


def _runs(glyphs: Sequence[Glyph]) -> Iterator[list[Glyph]]:
    """Glyphs that are drawn one after another on a baseline. Their order is kept, since a ligature's share a place."""
    run: list[Glyph] = []
    for glyph in glyphs:
        if run and not (
            abs(glyph.baseline - run[-1].baseline) < 0.1 * glyph.size
            and glyph.size == run[-1].size
            and run[-1].left - 0.3 * glyph.size <= glyph.left < run[-1].right + 0.5 * glyph.size
            and run[-1].text + glyph.text != "  "  # A box or an answer may stand in the blank.
        ):
            yield run
            run = []
        run.append(glyph)
    if run:
        yield run


def _line(runs: list[list[Glyph]], horizontals: list[Area], verticals: list[Area]) -> PageLine:
    main = max(runs, key=lambda run: len(run) * run[0].size ** 3)[0]
    crossing = sorted(round(rule.centre[0]) for rule in verticals if rule.top <= main.middle <= rule.bottom)
    rules = crossing[:1] + [right for left, right in pairwise(crossing) if right - left > _DOUBLE_RULE]
    glyphs = _unstruck([glyph for run in runs for glyph in run], main, horizontals)
    return PageLine(tuple(_with_marks_joined(_phrases(glyphs, rules))), main.baseline, main.size, tuple(rules))


def _unstruck(glyphs: list[Glyph], main: Glyph, horizontals: list[Area]) -> list[Glyph]:
    """A rule strikes words out if it runs through their middle, and begins and ends with them."""
    first, last = (
        bisect_left(horizontals, main.baseline - up * main.size, key=attrgetter("top")) for up in (0.5, 0.15)
    )
    if first == last:
        return glyphs
    centres = sorted(((glyph.left + glyph.right) / 2, place) for place, glyph in enumerate(glyphs))
    struck: set[int] = set()
    for rule in horizontals[first:last]:
        under = [
            place for _, place in centres[bisect_left(centres, (rule.left,)) : bisect_left(centres, (rule.right,))]
        ]
        if under and max(glyphs[under[0]].left - rule.left, rule.right - glyphs[under[-1]].right) < 0.5 * main.size:
            struck.update(under)
    return [Glyph(" ", g.left, g.right, g.baseline, g.size) if place in struck else g for place, g in enumerate(glyphs)]


def _phrases(glyphs: list[Glyph], rules: list[int]) -> Iterator[Phrase]:
    parts: list[str] = []
    last, base, left, spaces, blank_to = None, None, 0.0, 0, 0.0
    for glyph in glyphs:
        if glyph.text == " ":
            spaces, blank_to = spaces + 1, glyph.right
            continue
        if last is None or base is None:
            left, base = glyph.left, glyph
        else:
            size = max(last.size, glyph.size)
            gap = (glyph.left - last.right) / size
            is_ruled = bisect_right(rules, last.right - 1) != bisect_right(rules, glyph.left + 1) and gap > 0
            # Typed spaces stay spaces. Only what they do not fill is a jump to another column.
            jump = (glyph.left - blank_to) / size if spaces else gap
            is_spaced = spaces or glyph.text[0] == " " or last.text[-1] == " "  # A box or an answer brings its own.
            if is_ruled or jump > (_COLUMN_GAP_AT_A_SPACE if is_spaced else _COLUMN_GAP):
                yield Phrase("".join(parts).strip(), left, last.right)
                parts, left, base = [], glyph.left, glyph
            elif spaces or gap > (_HAN_GAP if HAN.search(last.text[-1] + glyph.text[0]) else _WORD_GAP):
                parts.append("" if last.text.endswith(" ") else " " * max(spaces, 1))
        is_raised = glyph.size < 0.9 * base.size and base.baseline - glyph.baseline > 0.15 * base.size
        text = raised(glyph.text) if is_raised else glyph.text
        parts.append(text.lstrip() if parts and parts[-1].endswith(" ") else text)
        last, base, spaces = glyph, base if is_raised else glyph, 0
    if last is not None:
        yield Phrase("".join(parts).strip(), left, last.right)


def _with_marks_joined(phrases: Iterator[Phrase]) -> list[Phrase]:
    """The gap after a list's bullet or number is no column."""
    line = list(phrases)
    if len(line) == 2 and _LIST_MARK.fullmatch(mark := line[0].text):
        mark = mark if len(mark) > 1 or mark in (EMPTY_BOX, TICKED_BOX, "□", "☒", "■") else BULLET
        return [Phrase(f"{mark} {line[1].text}", line[0].left, line[1].right)]
    return line
