"""The named questions that ship with the graph."""

from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from re import fullmatch

from hsystem.core.errors import InputError
from hsystem.core.resources import ONTOLOGY


@dataclass(frozen=True, slots=True)
class NamedQuestion:
    title: str
    text: str


@cache
def named_questions() -> dict[str, NamedQuestion]:
    texts = {path.stem: path.read_text("utf-8") for path in sorted(ONTOLOGY.glob("questions/*.rq"))}
    return {name: NamedQuestion(text.splitlines()[0].lstrip("# "), text) for name, text in texts.items()}


def query_text(text: str) -> str:
    """No query is one bare word, so such a word is a question's name."""
    if not fullmatch(r"[\w-]{1,80}", text):
        return text
    if text not in (questions := named_questions()):
        hint = "".join(f"; did you mean {close}?" for close in get_close_matches(text, questions, n=1))
        raise InputError(f"no question is named {text}{hint or ': hsystem sparql --list names them'}")
    return questions[text].text
