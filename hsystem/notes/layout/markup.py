"""What is in the text but not on the page: escapes, invisible characters, ligatures and Markdown's marks."""

import html
import re
import unicodedata
from collections.abc import Iterator

from hsystem.notes.layout.hl7 import without_hl7
from hsystem.notes.layout.patterns import HAS_HAN, any_of, lazy
from hsystem.notes.layout.traced import Edit, Traced
from hsystem.notes.layout.words import SENTENCES

_ENTITY = lazy(r"&(?:amp;)?(#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6}|[A-Za-z][A-Za-z0-9]{1,8});", clue="&")
_INVISIBLE = "\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufe00-\ufe0f\ufeff"
# Pasted from Word, a Wingdings sign arrives as a private character.
_WINGDINGS = {"\uf0a8": "☐", "\uf06f": "☐", "\uf071": "☐", "\uf0fe": "☑", "\uf0fd": "☒", "\uf0fc": "✓", "\uf0b7": "•"}
_SIGN = lazy(
    f"[\r\v\f\x85\u2028\u2029{_INVISIBLE}\ufb00-\ufb06㎜㎝㎖㎎㎏㏄㎕㎗㎍{''.join(_WINGDINGS)}]"
    "(?:(?<=\r)\n|(?<=[a-z]\xad)\r?\n(?=[a-z]))?"  # Also the rest of a CRLF, and the break after a soft hyphen.
)
_SPLIT_DECIMAL = lazy(r"(?<=[0-9]\.) (?=[0-9]{1,2} ?(?:mm|cm|m ?l)(?![a-z])( [a-z])?)", clue=r"\.(?<=[0-9]\.) [0-9]")
_LIST_NUMERAL = lazy(r"(?:(?:^|[\n;；。]) *[0-9]{1,2}|[:：] *1)\.$")
_SIZE_WORD = lazy(rf"(?i)(?:{any_of(SENTENCES.before_a_size)}[a-z]*|[0-9] ?[x×])[^.,;]{{0,12}}\.$")
_TERMINAL_CODE = lazy(r"\x1b(?:\[[0-9;?]{0,40}[A-Za-z]|\(B)")  # Left in, the code for green reads as a man of 32.
_EXCEL_ESCAPE = lazy("(?i)_x000D_(\r?\n)?", clue="_")
_WRAPPING_TAG = lazy(r"</?(?:div|span|p|font)(?: [a-z]{1,20}=[^<>\n]{1,200})?>", clue="<")
_LINE_TAG = lazy(r"(?i)<br ?/?>", clue="<")
_WORDS = r"(?:[^\n{0}]|\n(?!\n)){{1,300}}?"
_STRUCK = lazy(rf"(?<![0-9~])~~(?=[^\s~]){_WORDS.format('~')}(?<=\S)~~", clue="~~")
# Stars also censor names (张**) and multiply sizes (3*4*5), so a mark must open a word and be closed.
_EMPHASIS = [
    lazy(r"(?<![*0-9])(\*\*\*?)(?![\s*,，。、])((?:[^\n*]|\n(?!\n)|\*(?!\*)){1,300}?)\1", clue=r"\*\*"),
    lazy(rf"(?<![\w*])(\*)(?![\s*])({_WORDS.format('*')})(?<=\S)\*(?![*0-9A-Za-z])", clue=r"\*"),
    lazy(rf"(?<!\w)(__?)(?=[^\W\d_])(?![xX]_)({_WORDS.format('_')})(?<=\S)\1(?!\w)", clue="_"),
    lazy(r"(?<!`)(`)([^`\n]{1,300})`(?!`)", clue="`"),
    lazy(r"(\[)([^\[\]\n]{1,200})\]\((?:https?:|#|\./)[^\s()]{0,500}\)", clue=r"\]\("),
    lazy(r"(<(?:b|i|u|em|strong)>)([^<]{1,300})</(?:b|i|u|em|strong)>", clue="</"),
]
_LINE_MARK = lazy(
    r"(?m)^(?:(?:> ?){1,8}(?![ ]?[0-9=])|```[a-z]{0,20}$)|\\(?=[*_#\[\]<>.+-])|(?<=[^\\])\\$", clue=r">(?<!.>)|```|\\"
)


def without_markup(text: Traced) -> Traced:
    """Every kind of line break becomes "\\n"."""
    text = without_hl7(text.sub(_TERMINAL_CODE, lambda _: "")).sub(_ENTITY, _entity).sub(_SIGN, _plain)
    text = text.sub(_LINE_TAG, lambda _: "\v")  # Inside a table's cell it must not end the row.
    text = text.sub(_EXCEL_ESCAPE, lambda _: "\n").sub(_WRAPPING_TAG, lambda _: "").sub(_STRUCK, lambda _: "")
    for pattern in _EMPHASIS:
        text = text.edited(_marks(pattern, text.text))
    return text.sub(_LINE_MARK, lambda _: "").sub(_SPLIT_DECIMAL, _decimal_gap)


def _entity(entity: re.Match[str]) -> str:
    sign = html.unescape(f"&{entity[1]};")
    return sign if len(sign) == 1 else entity[0]  # "D&notes;" is not "D¬es;".


def _plain(match: re.Match[str]) -> str:
    sign = match[0]
    if sign.isspace():
        return "\n"
    if unicodedata.category(sign[0]) in ("Cf", "Mn"):
        return ""
    return _WINGDINGS.get(sign) or unicodedata.normalize("NFKC", sign)


def _decimal_gap(space: re.Match[str]) -> str:
    """Closed in "pupils 2. 5 mm", but not in "GCS 14. 5 mm shift" nor after a list's numeral."""
    before = space.string[max(space.start() - 30, 0) : space.start()]
    is_decimal = not space[1] or HAS_HAN.search(before) or _SIZE_WORD.search(before)
    return "" if is_decimal and not _LIST_NUMERAL.search(before) else " "


def _marks(pattern: re.Pattern[str], text: str) -> Iterator[Edit]:
    for match in pattern.finditer(text):
        yield match.start(), match.start(2), ""
        yield match.end(2), match.end(), ""
