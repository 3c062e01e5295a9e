"""One spelling for matching: lower case, half width, simplified script."""

import unicodedata
from collections.abc import Callable
from functools import cache

# Exceptions to Unicode's NFKC. It would turn 10⁹ into 109, and it does not unify dashes, quotes or line breaks.
_EXCEPTIONS = {
    **{mark: mark for mark in "⁰¹²³⁴⁵⁶⁷⁸⁹"},
    **dict.fromkeys("‐‑–—−", "-"),
    **dict.fromkeys("“”「」『』", '"'),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("\r\v\f\x85\u2028\u2029", "\n"),
    **dict.fromkeys("✕✖╳", "×"),
    **dict.fromkeys("º˚", "°"),
    **{"〜": "~", "∶": ":", "∕": "/", "【": "[", "】": "]", "\t": " "},
}
_FIRST_CJK = "\u2e80"


@cache
def _simplifier() -> Callable[[str], str]:
    from opencc import OpenCC

    convert: Callable[[str], str] = OpenCC("t2s").convert
    return convert


class _Folds(dict[int, str]):
    """A table for `str.translate` that fills as characters are met."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character in _EXCEPTIONS:
            folded = _EXCEPTIONS[character]
        elif character != "\n" and unicodedata.category(character).startswith("C"):
            folded = " "
        else:
            folded = unicodedata.normalize("NFKC", character).lower()
            if folded >= _FIRST_CJK:
                folded = _simplifier()(folded)
        self[code] = folded if len(folded) == 1 else character
        return self[code]


_FOLDS = _Folds()


def fold(text: str) -> str:
    """Fold character by character, so that every offset still points into the original."""
    return text.replace("\r\n", " \n").translate(_FOLDS)


def is_han(character: str) -> bool:
    return "\u3400" <= character <= "\u9fff"
