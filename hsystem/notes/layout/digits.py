"""Letters that a scanner or a typist put for digits. Left alone, "4O mL" would be read as 4 mL."""

from hsystem.notes.layout.patterns import lazy
from hsystem.notes.layout.traced import Traced

_DIGITS = str.maketrans("OlI", "011")
_UNIT = r"(?i:ml|mm|cm|cc|kg|mg)"
_NOT_AFTER_A_RIGHT_SIDE = r"(?<!r\d[ ,/]) (?<!r\d,\ ) (?<!r\dmm\ )"
_NUMBER = lazy(
    rf"""(?x) (?<![A-Za-z\d]) (?:
        # 4O, 2l5; but 2l is litres
        \d+ (?:O | l(?=[\dO]|\ ?{_UNIT})) [\dOl]* (?:\.[\dOl]+)?
        # 3.l; but a list's line may start "3.l arm", and a sentence "O2"
      | (?<=.) \d+ \. (?:O(?![2/]) | l | \dO) [\dO]*
        # l88; but pupils may be "l5 r3", and a unit may end "/l"
      | (?<![a-z]/) {_NOT_AFTER_A_RIGHT_SIDE} l (?!.{{1,8}}\br\ ?\d) (?:[\dO]+ (?:\.[\dOl]+)? | \.[\dOl]+)
        # I5; but I61 is a diagnosis
      | I (?:\d | \d\d(?=/))
    ) (?= {_UNIT} | (?![A-Za-z\d]) )""",
    clue=r"[OlI](?:(?<=[\d.].)|\.?[\dO])",
)


def with_digits_restored(text: Traced) -> Traced:
    return text.sub(_NUMBER, lambda number: number[0].translate(_DIGITS))
