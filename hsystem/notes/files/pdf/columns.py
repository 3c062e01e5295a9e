"""A page's lines as text. A table's phrases are put in their columns, so that an empty cell keeps its place."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from statistics import median

from hsystem.notes.files.pdf.content import Area
from hsystem.notes.files.pdf.lines import HAN, PageLine, Phrase
from hsystem.notes.files.plain import Cell, check_columns, table_text

_BLANK_LINE = 1.85  # Of the usual distance between lines.
_PROSE_WIDTH = 13  # In units of the font's size: about 30 letters.
_Placed = list[list[Phrase]]  # By column.


def page_text(lines: Sequence[PageLine], horizontals: Sequence[Area]) -> str:
    prose = ((above, below) for above, below in pairwise(lines) if len(above.phrases) == len(below.phrases) == 1)
    steps = sorted((below.baseline - above.baseline) / below.size for above, below in prose)
    usual = min(max(steps[len(steps) // 4], 1.1), 2.2) if len(steps) > 4 else 1.3
    parts, last = [], None
    for block in _blocks(lines, usual):
        if last is not None and _is_apart(last, block[0], usual):
            parts.append("\n")
        if _is_ruled(block[0]):
            parts.append(table_text(_ruled_rows(block, horizontals)))
        else:
            parts.append(_unruled(block) if len(block) > 1 else block[0].text + "\n")
        last = block[-1]
    return "".join(parts)


def _blocks(lines: Sequence[PageLine], usual: float) -> Iterator[list[PageLine]]:
    """Each table's lines together, and every other line alone."""
    block: list[PageLine] = []
    columns: list[tuple[float, float]] = []
    for line in lines:
        if block and _is_ruled(line) and _is_ruled(block[-1]):
            belongs = abs(line.rules[0] - block[-1].rules[0]) < 3
        elif block and len(columns) > 1 and not _is_ruled(line) and not _is_ruled(block[-1]):
            # It must fit the columns so far: no phrase bridges two, and no two phrases share one.
            widened = _spans([*columns, *((phrase.left, phrase.right) for phrase in line.phrases)])
            fits = len(widened) >= len(columns) and all(len(cell) < 2 for cell in _placed(line, _edges(widened)))
            belongs = fits and (len(line.phrases) > 1 or not _is_apart(block[-1], line, usual))
        else:
            belongs = False
        if block and not belongs:
            yield block
            block, columns = [], []
        block.append(line)
        columns = _spans([*columns, *((phrase.left, phrase.right) for phrase in line.phrases)])
        check_columns(len(columns))
    if block:
        yield block


def _unruled(block: list[PageLine]) -> str:
    edges = _edges(_spans([(phrase.left, phrase.right) for line in block for phrase in line.phrases]))
    rows = [_placed(line, edges) for line in block]
    columns = [[phrase for cell in column for phrase in cell] for column in zip(*rows, strict=True)]
    widths = (median(phrase.right - phrase.left for phrase in column) for column in columns)
    if min(map(len, columns)) > 1 and min(widths) > _PROSE_WIDTH * block[0].size:  # A page set in columns.
        return "".join(f"{phrase.text}\n" for column in columns for phrase in column)
    lines = ("\t".join(map(_cell_text, row)) for row in rows)
    # A short line under a table is as likely the next paragraph as a row.
    return "".join((line if line.strip("\t") != line.split("\t")[0] else line.rstrip("\t")) + "\n" for line in lines)


def _ruled_rows(block: list[PageLine], horizontals: Sequence[Area]) -> Iterator[list[Cell]]:
    grid = max((line.rules for line in block), key=len)
    rules = sorted((r for r in horizontals if r.right > grid[0] and r.left < grid[-1]), key=attrgetter("top"))
    tops = [rule.top for rule in rules]
    above: PageLine | None = None
    for _, between_rules in groupby(block, key=lambda line: (bisect_right(tops, line.middle), line.rules)):
        lines = list(between_rules)
        edges, size = _inner_rules(lines), lines[0].size
        placed = [_placed(line, edges) for line in lines]
        bounds = [min(lines[0].rules[0], *(line.phrases[0].left for line in lines)), *edges, lines[0].rules[-1]]
        widths = [
            max(bisect_right(grid, right + 3) - bisect_right(grid, left + 3), 1) for left, right in pairwise(bounds)
        ]
        columns = zip(zip(*placed, strict=True), pairwise(bounds), strict=True)
        cells = [_unwrapped([cell for cell in column if cell], right - left, size) for column, (left, right) in columns]
        # Where several cells hold several lines each, these are rows with no rule between them.
        is_one_row = sum("\n" in cell for cell in cells) < 2
        # A cell is merged with the one above if the rule between the rows stops short of it.
        between = rules[bisect_right(tops, above.middle) : bisect_right(tops, lines[0].middle)] if above else []
        centres = ((left + right) / 2 for left, right in pairwise(bounds))
        merged = [bool(between) and not any(rule.left < x < rule.right for rule in between) for x in centres]
        for row in [cells] if is_one_row else ([*map(_cell_text, line)] for line in placed):
            yield list(map(Cell, row, widths, merged))
        above = lines[-1]


def _unwrapped(lines: list[list[Phrase]], width: float, size: float) -> str:
    """A cell's text. A line was wrapped if the next word would not have fitted on it."""
    parts = [_cell_text(line) for line in lines[:1]]
    for above, below in pairwise(lines):
        text = _cell_text(below)
        word = 1 if HAN.match(text) else len(text.split()[0]) + 1
        needed = (below[-1].right - below[0].left) * word / len(text)
        is_wrapped = above[-1].right - above[0].left + needed > width - 1.5 * size
        parts += ["\n" if not is_wrapped else "" if HAN.search(parts[-1][-1] + text[0]) else " ", text]
    return "".join(parts)


def _inner_rules(lines: list[PageLine]) -> list[float]:
    """A table may lack its outer rules."""
    rules = lines[0].rules
    first = 0 if any(line.phrases[0].right <= rules[0] for line in lines) else 1
    last = None if any(line.phrases[-1].left >= rules[-1] for line in lines) else -1
    return list(rules[first:last])


def _is_ruled(line: PageLine) -> bool:
    """Two rules alone may be a frame around the page."""
    return len(line.rules) > 2 or any(line.phrases[0].right <= x <= line.phrases[-1].left for x in line.rules)


def _is_apart(above: PageLine, below: PageLine, usual: float) -> bool:
    return below.baseline - above.baseline > _BLANK_LINE * usual * max(above.size, below.size)


def _spans(stretches: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """Those that overlap become one."""
    spans: list[tuple[float, float]] = []
    for left, right in sorted(stretches):
        if spans and left <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(right, spans[-1][1])
        else:
            spans.append((left, right))
    return spans


def _edges(spans: list[tuple[float, float]]) -> list[float]:
    return [left for left, _ in spans[1:]]


def _placed(line: PageLine, edges: Sequence[float]) -> _Placed:
    cells: _Placed = [[] for _ in range(len(edges) + 1)]
    for phrase in line.phrases:
        cells[bisect_right(edges, min(phrase.left + 1.5, phrase.right))].append(phrase)
    return cells


def _cell_text(phrases: Sequence[Phrase]) -> str:
    return " ".join(phrase.text for phrase in phrases)
