"""What an HL7 v2 message leaves in a note: its escapes, and whole OBX segments."""

import re

from hsystem.notes.layout.patterns import lazy
from hsystem.notes.layout.traced import Traced, joined
from hsystem.notes.layout.values import as_prose

_SIGNS = {"F": "|", "S": "^", "T": "&", "R": "~", "E": "\\", "H": "", "N": ""}
_ESCAPE = lazy(
    r"\\(?:([FSTREHN])|X((?:[0-9A-Fa-f]{2}){1,40})|\.(br|sp|ce)(?: ?[0-9]{1,2})?"
    r"|\.(?:fi|nf|in|ti|sk) ?[-+]?[0-9]{0,2})\\"
)
_OBSERVATION = lazy(r"(?<![^\r\n])OBX\|[0-9]*\|(NM|SN|ST|CE|CWE|TX|FT)\|([^|\r\n]*+\|[^\r\n]*)")
_FIELD, _COMPONENT = lazy(r"\|"), lazy(r"\^")
_NUMERIC = lazy(r"[-+<>=^ ]*[0-9][0-9.,/:^ -]*")
_STAMP = lazy(r"([12][0-9]{3})([01][0-9])([0-3][0-9])(?:([0-2][0-9])([0-5][0-9])[0-9.+-]*)?$")
_WRITTEN_TIME = lazy(r"[0-9]{1,4}[-/][0-9]{1,2}[-/][0-9]{1,4}|[0-2]?[0-9]:[0-5][0-9]")
_STATUS, _WITHDRAWN = 6, ("W", "D")  # OBX-11, counted from the value: posted wrongly, or deleted.


def without_hl7(text: Traced) -> Traced:
    if "OBX|" in text.text:
        text = text.edited((*segment.span(), _observed(text, segment)) for segment in _OBSERVATION.finditer(text.text))
    return text.sub(_ESCAPE, _unescaped) if "\\" in text.text else text


def _observed(text: Traced, segment: re.Match[str]) -> Traced:
    kind, empty = segment[1], text[:0]
    name, sub_id, *fields = [*text[slice(*segment.span(2))].split(_FIELD), *[empty] * (_STATUS + 1)]
    # Extracts often omit the sub-ID, so that the value comes one field early.
    if (kind in ("NM", "SN") and not _NUMERIC.fullmatch(fields[0].text)) or not fields[0]:
        fields = [sub_id, *fields] if len(sub_id) > 1 or (sub_id and not any(fields[_STATUS:])) else fields
    value, unit = fields[:2]
    if not value or fields[_STATUS].text in _WITHDRAWN:
        return empty
    if kind in ("TX", "FT"):
        return value
    value = _display(value) if kind in ("CE", "CWE") else joined(value.split(_COMPONENT)) if kind == "SN" else value
    times = (field for field in reversed(fields[3:10]) if _STAMP.match(field.text) or _WRITTEN_TIME.match(field.text))
    time = next(times, empty).sub(_STAMP, lambda stamp: stamp.expand(r"\1-\2-\3 \4:\5").removesuffix(" :"))
    return joined([time, as_prose(_display(name), value, re.split(r"\^(?![0-9])", unit.text)[0])], " ")


def _display(coded: Traced) -> Traced:
    """Of "6301-6^INR^LN", the name."""
    code, *rest = coded.split(_COMPONENT)
    return rest[0] if rest and rest[0] else code


def _unescaped(escape: re.Match[str]) -> str:
    if escape[2]:
        return bytes.fromhex(escape[2]).decode(errors="replace")
    return _SIGNS[escape[1]] if escape[1] else "\n" if escape[3] else ""
