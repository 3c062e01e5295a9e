"""One spelling for matching: lower case, half width, simplified script."""

import unicodedata

from opencc import OpenCC

# NFKC would turn 10⁹ into 109, and leaves the others alone.
_OWN_CHOICE = {
    **{mark: mark for mark in "⁰¹²³⁴⁵⁶⁷⁸⁹"},
    **dict.fromkeys("‐‑–—−", "-"),
    **dict.fromkeys("“”「」『』", '"'),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("\r\v\f\x85\u2028\u2029", "\n"),
    **dict.fromkeys("✕✖╳", "×"),
    **dict.fromkeys("º˚", "°"),
    **{"〜": "~", "∶": ":", "∕": "/", "【": "[", "】": "]", "\t": " "},
}


class _Folds(dict[int, str]):
    def __init__(self) -> None:
        self._script = OpenCC("t2s")

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character in _OWN_CHOICE:
            folded = _OWN_CHOICE[character]
        elif character != "\n" and unicodedata.category(character).startswith("C"):
            folded = " "
        else:
            folded = self._script.convert(unicodedata.normalize("NFKC", character).lower())
        self[code] = folded if len(folded) == 1 else character
        return self[code]


_FOLDS = _Folds()


def fold(text: str) -> str:
    """Fold character by character, so that every offset still points into the original."""
    return text.replace("\r\n", " \n").translate(_FOLDS)


def is_han(character: str) -> bool:
    return "\u3400" <= character <= "\u9fff"
