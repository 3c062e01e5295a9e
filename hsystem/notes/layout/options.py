"""Line breaks in a form's row of options, where a wrong reading either way is costly.

The rest of an empty option, left on a line of its own, would read as a statement. A statement that is joined to an
empty option would be left out with it.
"""

from collections.abc import Iterator, Mapping, Sequence

from hsystem.notes.layout.boxes import DENIAL, BoxSigns, between_boxes, is_answer
from hsystem.notes.layout.breaks import Break
from hsystem.notes.layout.patterns import lazy
from hsystem.notes.layout.words import FORMS

_PUNCTUATION = r".,;:?!。\t"
_PUNCTUATED = lazy(f"[{_PUNCTUATION}]")
_STATEMENT = lazy(rf"[{_PUNCTUATION}]|[0-9]{{2}}|[0-9] ?[mc][glm]\b")
_SENTENCE_OR_DOSE = lazy(r"[.。]$|[0-9] ?mg\b")
_HAS_DIGIT = lazy("[0-9]")
_LABEL = lazy(r"[^.。]{1,60}?[:?]")
_WORDS_AFTER_LABEL = lazy(r"[^:?]{1,60}[:?] *+[^:?.。]+")


def option_breaks(breaks: Mapping[int, Break], folded: Sequence[str]) -> Iterator[tuple[int, bool]]:
    """The breaks that the form's structure settles, each with whether it was made by wrapping.

    `folded` are the note's lines, and a break has the number of the line that it ends.
    """
    if not (signs := BoxSigns.of("\n".join(folded))).has_any:
        return
    boxes = [signs.boxes(line.strip()) for line in folded]
    texts = [between_boxes(line.strip(), own) for line, own in zip(folded, boxes, strict=True)]
    boxes_trail = _boxes_trail(texts)
    in_field = False  # One that has options, and whose label ends in a colon.
    is_empty = False  # The last box, on this line or on one that it goes on from.
    for number, parts in enumerate(texts):
        if boxes[number]:
            in_field |= bool(_LABEL.match(parts[0]))
            is_empty = boxes[number][-1].ticked is False
        if not (one := breaks.get(number)):
            in_field = is_empty = False
            continue
        head, *options = texts[number + 1]
        opens_field = boxes_trail and _WORDS_AFTER_LABEL.fullmatch(parts[0]) and not _HAS_DIGIT.search(parts[0])
        if parts[-1]:
            ends_field = is_empty and _is_statement(one, head, bool(options))
        else:  # The line ends in a box, whose words are either before it or on the next line.
            may_trail = not in_field and bool(parts[0]) and bool(_SENTENCE_OR_DOSE.search(head))
            ends_field = not options and (boxes_trail or may_trail)
        if one.is_full and (in_field or opens_field) and _goes_on(breaks, texts, number, boxes_trail):
            in_field = True
            yield number, True
        elif one.is_full and in_field and not is_empty and _ends_ticked_option(one, texts[number : number + 3]):
            in_field = False
            yield number, True
        elif ends_field:
            in_field = is_empty = False
            yield number, False
        else:
            in_field &= one.is_full and bool(options) and not head
            is_empty &= bool(boxes[number])


def _boxes_trail(texts: Sequence[list[str]]) -> bool:
    """Whether boxes come after their words. Only the start and the end of a field show it, not a wrapped line."""
    boxed = [number for number, parts in enumerate(texts) if len(parts) > 1]
    if not boxed or texts[boxed[-1]][-1]:
        return False
    openings = [texts[number][0] for number in boxed if _LABEL.match(texts[number][0])]
    if not openings and boxed[0] and texts[boxed[0]][0] and len(texts[boxed[0]]) + len(boxed) > 3:
        openings = texts[boxed[0] - 1]  # The first option may have been cut before its box.
    return bool(openings) and all(map(_WORDS_AFTER_LABEL.fullmatch, openings))


def _goes_on(breaks: Mapping[int, Break], texts: Sequence[list[str]], number: int, boxes_trail: bool) -> bool:
    """Whether the next box, at most two lines on, belongs to the same field."""
    tail, (head, *options) = texts[number][-1], texts[number + 1]
    tail = (tail if len(texts[number]) > 1 else tail.rpartition(":")[2]).strip()
    if _STATEMENT.search(head) or head.strip() in FORMS.sections or _PUNCTUATED.search(tail) or is_answer(tail):
        return False
    if options:
        return not is_answer(options[0].strip()) and bool(head or boxes_trail)
    is_middle = len(texts[number]) > 1 and number + 1 in breaks and breaks[number + 1].is_full
    return is_middle and bool(texts[number + 2][0] or boxes_trail) and _goes_on(breaks, texts, number + 1, boxes_trail)


def _ends_ticked_option(one: Break, texts: Sequence[list[str]]) -> bool:
    """Whether the second of these lines is the rest of the first's last option, and not a label for the third."""
    tail, (head, *options) = texts[0][-1].strip(), texts[1]
    is_label = head in FORMS.sections or any(len(parts) > 1 and not _LABEL.match(parts[0]) for parts in texts[2:])
    if not tail or options or is_label or is_answer(tail) or DENIAL.search(tail + " " + head):
        return False
    return not _STATEMENT.search(tail + head) and not one.following[0].isupper() and one.following[0].isalpha()


def _is_statement(one: Break, head: str, has_boxes: bool) -> bool:
    """Whether the line after an option's words stands by itself. `head` is what it holds before any box."""
    if has_boxes:
        return head.partition(":")[0] in FORMS.sections
    return bool(_STATEMENT.search(head) or one.following[0].isupper()) and not one.is_sure and one.indent <= 0
