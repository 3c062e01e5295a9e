"""A query's tokens: how deep they nest, and which of them a syntax error falls on."""

import re
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate

from hsystem.core.errors import InputError

Parser = Callable[[str], str | None]  # The engine's complaint about a text, if it has one.

_STRING = "|".join(rf"{q * 3}(?:\\.|(?!{q * 3})[^\\])*+{q * 3}|{q}(?:\\.|[^\\\n{q}])*+{q}" for q in "\"'")
_IRI = r"<[^<>\"{}|^`\s]*+>"
_TOKEN = re.compile(rf"#[^\r\n]*|<<\(|\)>>|{{\||\|}}|[][{{}}(),]|(?:{_STRING}|{_IRI}|\\.|[^][{{}}(),#\s])++", re.DOTALL)
_DEPTH = dict.fromkeys(["{", "(", "[", "<<(", "{|"], 1) | dict.fromkeys(["}", ")", "]", ")>>", "|}"], -1)
_UPDATES = {"INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH"}
_GAP = " " * 20  # Longer than any keyword.
_HINTS = {
    "Prefix not found": "its prefix is not declared",
    "IRI parsing failed": "it is not an absolute IRI",
    "variable that is unbound": "a selected variable is neither grouped nor aggregated",
}


def nesting(text: str) -> int:
    return max(accumulate(_DEPTH.get(token, 0) for token in _TOKEN.findall(text)), default=0)


def syntax_error(text: str, parse: Parser) -> InputError:
    """The engine reports the farthest point that it tried, up to a keyword's length past the fault.

    With the tokens set wide apart, that point falls before the next token.
    """
    tokens = [token for token in _TOKEN.finditer(text) if not token[0].startswith("#")]
    if not tokens:
        return InputError("the query is empty")
    spaced = [re.sub(r"[\r\n]", " ", token[0]) + _GAP for token in tokens]
    complaint = parse("".join(spaced)) or ""
    if not (place := re.match(r"error at 1:(\d+)", complaint)):
        return InputError("syntax error in the query")
    index = bisect_right(list(accumulate(map(len, spaced))), int(place[1]) - 1)
    hint = "".join(f": {hint}" for sign, hint in _HINTS.items() if sign in complaint)
    if index == len(tokens):
        offset, fault = tokens[-1].end(), f"at the end of the query{hint}"
    elif tokens[index][0].upper() in _UPDATES:
        return InputError("the graph is read-only: only SELECT, ASK, CONSTRUCT and DESCRIBE are answered")
    else:
        offset, fault = tokens[index].start(), f"at {tokens[index][0][:40]!r}{hint}"
    line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
    return InputError(f"syntax error on line {line}, column {column}, {fault}")
