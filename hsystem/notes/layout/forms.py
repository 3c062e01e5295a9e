"""A form's fields, where the label and its options may stand on different lines."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from hsystem.notes.layout.blocks import PendingBlock
from hsystem.notes.layout.boxes import BOX, BoxSigns, is_answer, read_boxes
from hsystem.notes.layout.fields import read_fields
from hsystem.notes.layout.lines import NoteLine
from hsystem.notes.layout.marks import with_boxes
from hsystem.notes.layout.patterns import any_of, lazy
from hsystem.notes.layout.traced import Traced, joined
from hsystem.notes.layout.words import BREAKS, FORMS

_BULLET = " \t-*+•"
_LONGEST_QUESTION = 160
_BARE_LABEL = lazy(r"(?:[0-9]{1,2}[.)、] ?)?[^0-9,.;:。]{2,50}")
_OPTION_END = lazy(r"[。;\t]|\.$|\. |  ")
_REST_OF_OPTION = lazy(r"\s*+[^.。;:?\s](?:[^.。;:?\s]|\.[0-9]| (?![^\s:]{1,8}:|\s))*+(?![:?])(?<! )")
_OPENS_FIELD = lazy(rf"\s*+(?:[a-z /]{{1,30}}:|{any_of(FORMS.fields)} {{0,4}}e?[0-9]|[-*•] |[0-9]{{1,2}}[.)、]\D)")
_FEW_WORDS = lazy(r"[^\s,0-9]{1,8}|[ -~]{1,20}(?<![0-9])")
_FRAGMENT = lazy("[^0-9,.;:?。]+")
_COMMA = lazy("[,，、]")
_LAST_CLAUSE = lazy(r"(?:\([^()]*\)|[^.。;])++(?<=[:?])$")


def read_forms(lines: Sequence[NoteLine], pending_blocks: list[PendingBlock]) -> list[NoteLine]:
    lines = [line.with_words(with_boxes(line.words)) if line.words.text else line for line in lines]
    signs = BoxSigns.of("\n".join(line.words.folded for line in lines))
    lines = list(_unanswered_in_doubt(lines))
    if signs.has_any:
        lines = list(_cut_options_in_doubt(lines, signs))
    read: list[NoteLine] = []
    is_emptied = False  # The line above was a field with nothing ticked, so options below it have no other label.
    for are_options, run in groupby(lines, lambda line: signs.has_any and _holds_only_options(line.words, signs)):
        if are_options:
            options = [line.words for line in run]
            chosen = [words for option in options if (words := read_boxes(option, signs, pending_blocks)).text.strip()]
            offered = (text.strip(_BULLET) for option in options for text in BOX.split(option.folded))
            are_answers = all(not text or is_answer(text) for text in offered)
            read += _under_label([] if is_emptied and not are_answers else read, chosen, are_answers)
            continue
        for line in run:
            words = read_fields(read_boxes(line.words, signs, pending_blocks)) if line.words.text else line.words
            is_emptied = bool(line.words.text.strip()) and not words.text.strip()
            if not is_emptied:  # As a blank line, it would end a section.
                read.append(line.with_words(words))
    return read


def _unanswered_in_doubt(lines: Sequence[NoteLine]) -> Iterator[NoteLine]:
    """A row with words and then an empty cell may be a statement, or a question that nobody answered."""
    for number, line in enumerate(lines):
        if line.words.text.endswith("\t") and _BARE_LABEL.fullmatch(words := line.words.folded.rstrip()):
            is_in_table = any("\t" in near.words.text.strip() for near in lines[max(number - 2, 0) : number + 3])
            if is_in_table and "\t" not in words and not BOX.search(words):
                line = line.with_words(joined([line.words.strip(), "?"]))
        yield line


def _cut_options_in_doubt(lines: Iterable[NoteLine], signs: BoxSigns) -> Iterator[NoteLine]:
    """After a full line that ends in an empty option, the next words may be a statement or the rest of that option."""
    unfinished: NoteLine | None = None
    for line in lines:
        text, boxes = line.words.folded.rstrip(), signs.boxes(line.words.folded)
        end = _rest_of_option(unfinished, line.words[: boxes[0].start] if boxes else line.words, bool(boxes))
        is_open = 0 < end == len(text)
        if boxes and boxes[-1].ticked is False:
            is_open = not (is_answer(option := text[boxes[-1].end :].strip()) or _OPTION_END.search(option))
        unfinished = line if is_open else None
        if end:
            yield NoteLine(joined([line.words[:end].sub(_COMMA, lambda comma: "?" + comma[0]), "?"]))
            line = NoteLine(line.words[end:].strip(" \t.。;；"))
        if line.words or not end:
            yield line


def _rest_of_option(above: NoteLine | None, head: Traced, has_boxes: bool) -> int:
    """How much of the words before a line's first box may belong to the line above."""
    if not above or _OPENS_FIELD.match(head.folded) or not (rest := _REST_OF_OPTION.match(head.folded)):
        return 0
    first, last = head.text.lstrip()[0], above.words.folded.split()[-1]
    is_hanging = first.islower() and head.text[0] == " "
    runs_on = (first.islower() and not above.words.text.islower()) or (first.isdigit() and last in BREAKS.seldom_last)
    is_label = has_boxes and first.isupper() and rest.end() == len(head.text.rstrip())
    may_belong = runs_on or (_FEW_WORDS.fullmatch(rest[0].strip()) and not is_label)
    is_fragment = not has_boxes and _FRAGMENT.fullmatch(head.folded)
    return rest.end() if is_hanging or (above.may_go_on and may_belong) or (above.likely_goes_on and is_fragment) else 0


def _holds_only_options(line: Traced, signs: BoxSigns) -> bool:
    text = line.folded.strip(_BULLET)
    if not (boxes := signs.boxes(text)):
        return False
    first = text[: boxes[0].start].strip()
    return not first or is_answer(first) or (len(boxes) == 1 and boxes[0].end == len(text) and ":" not in first)


def _under_label(read: list[NoteLine], chosen: Sequence[Traced], are_answers: bool) -> Iterator[NoteLine]:
    """Takes the label, if there is one, off the end of `read`: alone it would affirm what was not ticked."""
    answers = [option.strip(_BULLET) for option in chosen]
    above = next((back for back in (1, 2) if len(read) >= back and read[-back].words.folded.strip()), 0)
    if above and all(is_answer(answer.folded) for answer in answers):
        line = read[-above].words
        folded = line.folded.rstrip()
        asked = _LAST_CLAUSE.search(folded[-_LONGEST_QUESTION:])
        if asked or _BARE_LABEL.fullmatch(folded.strip()) or (are_answers and folded[-1] not in ".。"):
            del read[-above:]
            if answers:
                kept = joined([line[: len(folded.rstrip(":? "))], ": ", joined(answers, ", ")])
            else:
                kept = line[: len(folded) - len(asked[0])] if asked else joined([line[: len(folded)], "?"])
            yield from [NoteLine(kept)] if kept.text.strip() else []
            return
    yield from (NoteLine(read_fields(option)) for option in chosen)
