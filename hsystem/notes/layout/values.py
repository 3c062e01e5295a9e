"""What a value, a unit, a reference range and a time look like, in folded text."""

from hsystem.notes.layout.patterns import HAN, any_of, lazy
from hsystem.notes.layout.traced import Traced, joined
from hsystem.notes.layout.words import FORMS, ROLES, TIMES, ColumnRole

NUMBER = r"[0-9]{1,7}(?:[.,][0-9]{1,3})?"
ARROWS = "[↑↓⬆⬇▲▼*!]{1,2}"
COMPARATOR = "(?:[<>]=?|[≤≥])"
_POWER = r"(?:[x×*] ?)?10 ?(?:[\^*e~]? ?[0-9]{1,2}|[³⁶⁹]|¹²)"
LAB_UNIT = rf"(?:{_POWER}|[mμunpk]?(?:g|mol|eq|iu|u|osm)|k|thou|cells)?(?: ?/|per )(?:[dmμu]?l|mm3|cumm|mcl)"
UNIT = rf"(?:{LAB_UNIT}|{any_of(FORMS.units)})(?![a-z0-9])"
REFERENCE_WORD = any_of(heading for heading, role in ROLES.items() if role is ColumnRole.RANGE)
# Two years are a period, not a range.
INTERVAL = rf"(?!(?:19|20)[0-9]{{2}} ?- ?(?:19|20)[0-9]{{2}}){NUMBER}(?: ?(?:%|°?[cf]))? ?(?:--?|~|to) ?{NUMBER}"

_CLOCK = r"[0-2]?[0-9]:[0-5][0-9](?::[0-5][0-9])?(?: ?[ap]m)?|[01]?[0-9] ?[ap]m|[0-2]?[0-9][时点](?:[0-5]?[0-9]分?)?"
_BARE_CLOCK = "(?:[01][0-9]|2[0-3])[0-5][0-9]h?"
_MONTH = any_of(TIMES.months) + "[a-z]{0,6}"
_DATE = (
    r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}|(?:[0-9]{4}年)?[0-9]{1,2}月[0-9]{1,2}日?"
    rf"|[0-9]{{1,2}}[ -]{_MONTH}(?:[ -][0-9]{{2,4}})?|{_MONTH} [0-9]{{1,2}}(?:,? [0-9]{{4}})?"
    rf"|(?:day|d|pod|hd) ?[0-9]{{1,2}}|(?:入院|术后)?第[0-9一二三四五六七]{{1,2}}[天日]|{any_of(TIMES.moments)}"
)
_BARE_DATE = "[0-3]?[0-9][-/][0-3]?[0-9]"
_ELAPSED = r"(?:入院|术后|发病)?后?\+?[0-9]{1,3} ?(?:h|hrs?|hours?|min|小时|天)后?"
_TIME = lazy(
    rf"(?:(?:{_DATE})(?:[ t]?\(?(?:{_CLOCK}|{_BARE_CLOCK})\)?)?|(?:{_BARE_DATE} )?(?:{_CLOCK})"
    rf"|{_BARE_DATE} {_BARE_CLOCK})(?: ?\([^()0-9]{{1,20}}\))?"
)
_BARE_TIME = lazy(f"{_BARE_CLOCK}|{_BARE_DATE}|{_ELAPSED}")
_QUANTITY = lazy(rf"(?:{COMPARATOR}|[~约+-])? ?[0-9]")
_UNIT_IN_NAME = lazy(rf"(?: ?[(\[]({UNIT})[)\]]|(?:, ?|(?<={HAN})/)({UNIT})):?$")
_UNIT = lazy(UNIT)
_OPENS_WITH_POWER = lazy("10")


def is_time(text: str, is_expected: bool = False) -> bool:
    """ "0800" and "3/5" are times only where one is expected."""
    return bool(_TIME.fullmatch(text) or (is_expected and _BARE_TIME.fullmatch(text)))


def is_quantity(text: str) -> bool:
    return bool(_QUANTITY.match(text))


def is_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(text))


def name_and_unit(label: Traced) -> tuple[Traced, str]:
    """Parts "Shift (mm)" into "Shift" and "mm"."""
    if (match := _UNIT_IN_NAME.search(label.folded)) and match.start():
        return label[: match.start()], match[1] or match[2]
    return label.strip(":： "), ""


def with_unit(value: Traced, unit: str) -> Traced:
    """The unit is not traced, so that evidence quotes the value and not a distant heading."""
    if not unit or unit == "ratio" or not value.text[-1:].isdigit() or not is_quantity(value.folded):
        return value
    return joined([value, "×" + unit if _OPENS_WITH_POWER.match(unit) else unit], "" if unit[0] in "%/" else " ")


def as_prose(name: Traced, value: Traced, unit: str = "") -> Traced:
    """As prose has it: "INR 3.6", "seizure: no"."""
    name, own_unit = name_and_unit(name)
    return joined([name.strip("?？"), with_unit(value, unit or own_unit)], " " if is_quantity(value.folded) else ": ")
