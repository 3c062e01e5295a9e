"""Tick boxes. A ticked box's words stand plainly, and an empty box's words are left out."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from hsystem.notes.layout.blocks import BlockKind, PendingBlock, Range
from hsystem.notes.layout.patterns import HAN, HAS_HAN, LETTER, any_of, lazy
from hsystem.notes.layout.traced import Edit, Traced, joined
from hsystem.notes.layout.words import ANSWERS, FORMS

_SQUARES, TICKS, _CROSSES = "☐□▢◻❏❑⬜", "✓✔√✅", "✗✘❌"
_SIGNS = f"{_SQUARES}☑☒⊠🗹🗷{TICKS}{_CROSSES}■▣◼●◉○◯〇"
BOX = lazy(
    rf"[{_SQUARES}][{TICKS}]|[{TICKS}][{_SQUARES}](?=\w)|[{_SIGNS}]"
    rf"|\[ ?[x×*{TICKS}{_CROSSES}] ?\]|\[[ _]{{0,3}}\]|\( ?[x×{TICKS}{_CROSSES}] ?\)|\( {{0,3}}\)"
    rf"|_{{1,4}}[x{TICKS}]_{{1,4}}|(?<!_)_{{2,5}}(?= ?{LETTER})",
    clue=rf"[{_SIGNS}_\[(](?:(?<![\[(])|[ x×*\])])",
)
EMPTY_BOX = lazy(rf"[{_SQUARES}○◯〇]|[\[(][ _]*[\])]|_+")
_ANSWER = lazy(rf"{any_of(ANSWERS)}(?![\w/])")
_LAST_ANSWER = lazy(rf"(?<![a-z/]){any_of(ANSWERS)}$")
DENIAL = lazy(rf"(?<![a-z]){any_of(FORMS.no)}(?![a-z])|\bnot\b|未")
# What ends an option's words, or comes before a label.
_GAP = lazy(rf"[。;|\t]|(?<![0-9])\.(?= |$)|(?<=[0-9])\.(?= [a-z])| {{2,}}|(?<={HAN}|\)) (?={HAN})")
_ASIDE = lazy(r"(?<=\()[^()]{4,200}(?=\))|\b(?:e\.g|i\.e|eg|ie|incl|vs|approx)\.")
_COLON = lazy(r":(?![0-9]{2})|(?<![0-9]):|\?")
_NEW_LABEL = lazy(rf"[,，] ?|(?<=[\w)%]) (?=[A-Z]|{HAN})|[:：] ?\S+ ")
_EARLIER_FIELD = lazy("[0-9:]")
_MEASURED = lazy(
    r"(?!.*(?:[<>≤≥]|\b(?:or|over|than|last|within)\b|以上|以下|[内于])).*[0-9] ?(?:ml|mm|cm|mmhg|毫升|分)"
)
_BULLET = lazy(r"\s*+(?:[-*+•]|[0-9]{1,2}[.)、])?\s*+")
_TRIM = " \t,、/;|"
_LONGEST_LABEL = 120


class Box(NamedTuple):
    start: int
    end: int
    ticked: bool | None  # None for a cross, which is a tick in some hands and a denial in others.


class Option(NamedTuple):
    box: Box
    words: Range


class OptionGroup(NamedTuple):
    """A label and its options, with the stretch of the line that they take."""

    label: Range
    options: list[Option]
    start: int
    end: int


class BoxSigns(NamedTuple):
    """Some signs are boxes only in company: ■ and ● are also bullets, and "[]" is what a lost citation leaves."""

    has_any: bool
    has_empty_square: bool
    has_tick: bool
    has_ticked_bracket: bool
    has_ticked_blank: bool

    @classmethod
    def of(cls, folded: str) -> "BoxSigns":
        signs = set(BOX.findall(folded))
        return cls(
            bool(signs),
            any(sign in _SQUARES for sign in signs),
            any(tick in sign for sign in signs for tick in TICKS),
            any(len(sign) > 2 and not EMPTY_BOX.fullmatch(sign) and sign != "(x)" for sign in signs),
            any(sign[0] == "_" and sign.strip("_") for sign in signs),
        )

    def boxes(self, line: str) -> list[Box]:
        matches = list(BOX.finditer(line))
        signs = {match[0] for match in matches}
        return [Box(*match.span(), self._state(match[0])) for match in matches if self._is_box(match, signs)]

    def _state(self, sign: str) -> bool | None:
        if sign in _CROSSES or (self.has_tick and "×" in sign):
            return None
        return not EMPTY_BOX.fullmatch(sign)

    def _is_box(self, match: re.Match[str], signs: set[str]) -> bool:
        sign, line, (start, end) = match[0], match.string, match.span()
        before, after = line[max(start - 1, 0) : start], line[end : end + 2]
        if before.isdigit() and after[:1].isdigit():
            return False  # A character that the font lacked.
        is_answered = bool(_ANSWER.match(line, end + after.startswith(" ")))
        if sign[0] == "_":
            return self.has_ticked_blank
        if sign in "■▣◼":
            return self.has_empty_square or (is_answered and start > 0)
        if sign in "●◉○◯〇":
            return (is_answered and start > 0) or bool(signs & set("●◉") and signs & set("○◯〇")) or sign in "◉◯"
        if sign == "(x)":
            return is_answered or start == 0 or any(map(EMPTY_BOX.fullmatch, signs))
        if (
            sign[0] in "[("
            and EMPTY_BOX.fullmatch(sign)
            and not (self.has_ticked_bracket or is_answered or "(x)" in signs)
        ):
            return start == 0 or (sign[0] == "[" and len(sign) > 2 and after[:1] not in (".", ",", ";", ")"))
        return True


def read_boxes(line: Traced, signs: BoxSigns, pending_blocks: list[PendingBlock]) -> Traced:
    """The line as it would be written without boxes. Each box is added to `pending_blocks`."""
    folded = line.folded
    if not (signs.has_any and (boxes := signs.boxes(folded))):
        return line
    folded = _ASIDE.sub(_masked, folded)
    edits: list[Edit] = []
    for group in _groups(line.text, folded, boxes):
        label = line[slice(*group.label)].strip(" \t:：?？|")
        for box, words in group.options:
            whole = line[min(box.start, words[0]) : max(box.end, words[1])]
            pending_blocks.append(
                PendingBlock(BlockKind.FORM_FIELD, whole.original or (0, 1), bool(box.ticked), label.text)
            )
        new = _without_boxes(line, folded, group, label)
        end = len(folded) - len(folded[group.end :].lstrip(_TRIM if new else _TRIM + ".。"))
        goes_on = bool(new) and end < len(folded) and folded[end] not in ".。"
        edits.append((group.start, end, joined([new, "; " * goes_on])))
    read = line.edited(edits)
    return read[:0] if _BULLET.fullmatch(read.text) else read[: len(read.text.rstrip(_TRIM))]


def _masked(aside: re.Match[str]) -> str:
    """So that its punctuation ends no label or option."""
    return aside[0] if BOX.search(aside[0]) else "z" * len(aside[0])


def is_answer(text: str) -> bool:
    """ "Yes", "yes (warfarin)" and "no, never", but not "no headache"."""
    match = _ANSWER.match(text)
    return match is not None and text[match.end() :].lstrip()[:1] in ("", "(", ",", ":", "-")


def _without_boxes(line: Traced, folded: str, group: OptionGroup, label: Traced) -> Traced:
    is_chinese = bool(HAS_HAN.search(folded, group.start, group.end))
    chosen: list[Traced] = []
    for box, (start, end) in group.options:
        words, sign = line[start:end], line[box.start : box.end]
        if words.folded.count("(") != words.folded.count(")"):  # The brackets hold further boxes.
            words = words.strip(" ()（）")
        if box.ticked:
            chosen.append(words or sign.replaced_by("有" if is_chinese else "yes"))
        elif box.ticked is None:
            chosen.append(words if is_answer(words.folded) else joined([words, sign.replaced_by("?")]))
    if not chosen:
        if _MEASURED.fullmatch(label.folded) and not _ANSWER.match(folded, group.options[0].words[0]):
            return label  # "Right putamen, 13 ml ☐ IVH"
        # Words with no colon before empty options may be a heading or a statement, so they are kept, as a doubt.
        is_label = folded.endswith((":", "?"), *group.label) or _ANSWER.match(folded, group.options[0].words[0])
        return joined(
            [label, "?"] if label and not is_label and group.options[0].words[1] > group.options[0].words[0] else []
        )
    said = {words.folded for words in chosen}
    if said & FORMS.yes and said & FORMS.no:
        return joined([label, "?"])
    parts: list[Traced | str] = [label, ": "] if label else []
    for words in chosen:
        parts += words, "; " if DENIAL.search(words.folded) else ", "  # A denial would run on over a comma.
    return joined(parts[:-1])


def between_boxes(line: str, boxes: Sequence[Box]) -> list[str]:
    """The text before the first box, between each two, and after the last."""
    edges = [0, *(edge for box in boxes for edge in box[:2]), len(line)]
    return [line[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _groups(line: str, folded: str, boxes: Sequence[Box]) -> Iterator[OptionGroup]:
    """Boxes belong together until a label or a gap comes between them."""
    texts = [text.strip(_TRIM) for text in between_boxes(folded, boxes)]
    floor, first = 0, 0
    for count in range(1, len(boxes) + 1):
        if count == len(boxes) or _separates_groups(*texts[count - 1 : count + 2]):
            group = _group(
                line, folded, boxes[first:count], floor, boxes[count].start if count < len(boxes) else len(line)
            )
            yield group
            floor, first = group.end, count


def _separates_groups(earlier: str, between: str, later: str) -> bool:
    """Each is the text between two boxes."""
    if between.endswith((":", "?")) or _GAP.search(between):
        return True
    if is_answer(between):
        return False
    # "☐ Yes ☒ No Seizure ☐ Yes ☐ No", but not "☐ No headache ☐ Vomiting"
    return earlier in ANSWERS and bool(
        (_ANSWER.match(between) and _ANSWER.match(later)) or (_LAST_ANSWER.search(between) and later in ANSWERS)
    )


def _group(line: str, folded: str, boxes: Sequence[Box], floor: int, ceiling: int) -> OptionGroup:
    lead = _words_before(line, folded, floor, boxes[0].start)
    tail = _words_after(line, folded, boxes[-1].end, ceiling)
    inner = [_trimmed(folded, box.end, following.start) for box, following in pairwise(boxes)]
    if _boxes_follow(folded, boxes, lead, tail):
        start, end = lead
        answer = _LAST_ANSWER.search(folded, start, end)
        cut = max((colon.end() for colon in _COLON.finditer(folded, start, end)), default=start)
        cut = answer.start() if answer and (len(boxes) > 1 or cut > start) else cut
        options = map(Option, boxes, [_trimmed(folded, cut, end), *inner])
        return OptionGroup((start, cut), list(options), start, boxes[-1].end)
    end = tail[1]
    answer = _ANSWER.match(folded, *tail)
    if answer and inner and is_answer(folded[slice(*inner[0])]) and not is_answer(folded[slice(*tail)]):
        tail = answer.span()  # The rest is the next field's label.
        end = tail[1]
    if lead[0] == lead[1] and inner and answer and is_answer(folded[slice(*inner[0])]) and ceiling == len(line):
        lead = _trimmed(folded, end, ceiling)  # "☒ Yes ☐ No  Takes warfarin"
        return OptionGroup(lead, list(map(Option, boxes, [*inner, tail])), boxes[0].start, ceiling)
    start = lead[0] if lead[0] < lead[1] else boxes[0].start
    return OptionGroup(lead, list(map(Option, boxes, [*inner, tail])), start, max(end, boxes[-1].end))


def _boxes_follow(folded: str, boxes: Sequence[Box], lead: Range, tail: Range) -> bool:
    """Whether each box comes after its words, as in "warfarin ☐ aspirin ☒"."""
    before, first, last = folded[slice(*lead)], boxes[0], boxes[-1]
    if not before:
        return False
    if before.endswith((":", "?")):
        return tail[0] == tail[1] and len(boxes) == 1
    if tail[0] == tail[1]:
        return True
    second = folded[first.end : boxes[1].start].strip(_TRIM) if len(boxes) > 1 else ""
    if _LAST_ANSWER.search(before) and _ANSWER.match(second) and not _ANSWER.match(folded, tail[0]):
        return True
    # A box lies nearer to its own words.
    return not _ANSWER.match(folded, tail[0]) and _distance(folded[lead[1] : first.start]) < _distance(
        folded[last.end : tail[0]]
    )


def _distance(gap: str) -> int:
    return len(gap) + 2 * len(gap.replace(" ", ""))


def _trimmed(folded: str, start: int, end: int) -> Range:
    text = folded[start:end]
    start += len(text) - len(text.lstrip(_TRIM))
    return start, start + len(text.strip(_TRIM))


def _words_before(line: str, folded: str, floor: int, position: int) -> Range:
    start, end = _trimmed(folded, floor, position)
    if not floor and (bullet := _BULLET.match(folded, 0, position)):
        start = min(max(start, bullet.end()), end)
    if folded.endswith((".", "。"), start, end) or ";" in folded[end:position]:
        return position, position
    start = max(start, end - _LONGEST_LABEL)
    # In "Seizure:  Yes ☐" the gap after the label parts nothing.
    answer = _LAST_ANSWER.search(folded, start, end)
    colons = [colon.start() for colon in _COLON.finditer(folded, start, end)]
    stop = len(folded[: answer.start()].rstrip(" \t:?")) if answer else end
    if colons and (colons[-1] == end - 1 or not _GAP.search(folded[colons[-1] + 1 : end].strip())):
        stop = colons[-1]
    start = max((gap.end() for gap in _GAP.finditer(folded, start, stop) if gap.end() < stop), default=start)
    # In "GCS 14 Seizure:" and "Sex: M Seizure:" the label starts after another field's value.
    earlier = [value.start() for value in _EARLIER_FIELD.finditer(folded, start, stop)]
    if earlier and (new := _NEW_LABEL.search(line, earlier[-1], stop)):
        start = new.end()
    return _trimmed(folded, start, end)


def _words_after(line: str, folded: str, position: int, ceiling: int) -> Range:
    start, end = _trimmed(folded, position, ceiling)
    if ";" in folded[position:start] or "," in folded[position:start]:
        return position, position
    gaps = _GAP.finditer(folded, start, end)
    if ceiling == len(line) and not _EARLIER_FIELD.search(folded, start, end):
        gaps = (gap for gap in gaps if gap[0] != " ")  # No field follows, so a space is inside the option.
    if gap := next(gaps, None):
        end = gap.start()
    if (colon := _COLON.search(folded, start, end)) and not is_answer(folded[start:end]):
        cuts = [new.start() for new in _NEW_LABEL.finditer(line, start, colon.start())]
        if not cuts and colon.end() == end and ceiling < len(line):  # The next box's label.
            cuts = [
                space
                if (space := folded.rfind(" ", start, colon.start())) > 0 and _ANSWER.match(folded, start)
                else start
            ]
        end = cuts[-1] if cuts else end
    return _trimmed(folded, start, end) if start < end else (position, position)
