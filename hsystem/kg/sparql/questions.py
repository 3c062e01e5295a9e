"""The named questions that ship with the graph."""

from dataclasses import dataclass
from functools import cache
from re import fullmatch
from typing import get_args

from hsystem.core.errors import InputError
from hsystem.core.resources import ONTOLOGY
from hsystem.core.results import Language
from hsystem.kg.proofreading import suggestion


@dataclass(frozen=True, slots=True)
class NamedQuestion:
    title: str
    text: str


@cache
def named_questions(lang: Language = "en") -> dict[str, NamedQuestion]:
    """A file has its title in English and then in Chinese, and asks for English texts."""
    if lang not in get_args(Language):
        raise InputError("lang must be zh or en")
    texts = {path.stem: path.read_text("utf-8") for path in sorted(ONTOLOGY.glob("questions/*.rq"))}
    return {name: _in_language(text, lang) for name, text in texts.items()}


def _in_language(text: str, lang: Language) -> NamedQuestion:
    english, chinese, rest = text.split("\n", 2)
    title = chinese if lang == "zh" else english
    return NamedQuestion(title.lstrip("# "), title + "\n" + rest.replace('= "en"', f'= "{lang}"'))


def query_text(text: str, lang: Language = "en") -> str:
    """No query is one bare word, so such a word is a question's name."""
    if not fullmatch(r"[\w-]{1,80}", text):
        return text
    if text not in (questions := named_questions(lang)):
        hint = suggestion(text, questions) or ": hsystem sparql --list names them"
        raise InputError(f"no question is named {text}{hint}")
    return questions[text].text
