"""JSON objects with the line that each starts on, and checked access to their fields."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from hsystem.core.errors import InputError
from hsystem.ner.corpora.source import CorpusFile

_T = TypeVar("_T")
_KINDS: dict[type, str] = {str: "a string", int: "a whole number", list: "a list", dict: "an object"}
_NEXT_VALUE = re.compile(r"[^\s,]")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class JsonObject:
    where: str
    fields: dict[str, object]

    def get(self, key: str, kind: type[_T]) -> _T:
        value = self.fields.get(key)
        if kind is int and isinstance(value, float) and value.is_integer():  # As data frames export them.
            value = int(value)
        if isinstance(value, bool) or not isinstance(value, kind):
            raise InputError(f'{self.where}: "{key}" is missing or of the wrong type: make it {_KINDS[kind]}')
        if isinstance(value, str) and _SURROGATE.search(value):
            raise InputError(f'{self.where}: "{key}" holds half of a surrogate pair: complete or remove it')
        return value

    def optional(self, key: str, kind: type[_T]) -> _T | None:
        return None if self.fields.get(key) is None else self.get(key, kind)

    def child(self, key: str) -> "JsonObject":
        return JsonObject(self.where, self.get(key, dict))

    def children(self, key: str) -> list["JsonObject"]:
        return [as_record(item, f'{self.where}, item {n} of "{key}"') for n, item in enumerate(self.get(key, list), 1)]

    def id(self) -> str:
        value = self.fields.get("id")
        return str(value) if isinstance(value, int | float) else self.optional("id", str) or ""


def as_record(value: object, where: str) -> JsonObject:
    if not isinstance(value, dict):
        raise InputError(f"{where}: this is not a JSON object: write it as {{...}}")
    return JsonObject(where, value)


def read_records(source: CorpusFile) -> Iterator[JsonObject]:
    """Objects one to a line, or in one list: tools export both under either suffix."""
    text, decoder = source.text.rstrip(), json.JSONDecoder()
    in_list = text.lstrip().startswith("[")
    position = text.index("[") + 1 if in_list else 0
    line, counted, number = 1, 0, 0
    while found := _NEXT_VALUE.search(text, position):
        if in_list and found[0] == "]" and found.end() == len(text):
            return
        line += text.count("\n", counted, found.start())
        counted, number = found.start(), number + 1
        where = f"{source.at(line)}, record {number}" if in_list else source.at(line)
        try:
            value, position = decoder.raw_decode(text, found.start())
        except (ValueError, RecursionError):
            raise InputError(f"{where}: the JSON is malformed or nested too deeply: mend it or export again") from None
        yield as_record(value, where)
    if in_list:
        raise InputError(f"{source.at(line)}: the JSON list is cut short: export it again")


def json_lines(records: Iterable[dict[str, object]]) -> bytes:
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()
