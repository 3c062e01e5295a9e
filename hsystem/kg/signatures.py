"""A patient's signature: how every atom in the graph comes out, as the bits of one integer."""

from collections.abc import Iterable

from hsystem.kg.conditions import Atom, Knowledge

_HOLDS, _OPEN = 0b01, 0b10  # An atom's two bits. Neither is set if it fails.
_BOTH = _HOLDS | _OPEN


class Signatures:
    """Gives each distinct atom of one graph its place in the signature."""

    def __init__(self) -> None:
        self._places: dict[str, dict[Atom, int]] = {}  # By finding.
        self._width = 0

    def mask(self, atom: Atom) -> int:
        places = self._places.setdefault(atom.key, {})
        if atom not in places:
            places[atom], self._width = self._width, self._width + 2
        return _BOTH << places[atom]

    def sign(self, known: Knowledge, changed: Iterable[str]) -> None:
        """Bring its signature up to date. At first, `changed` is every finding that is known, narrowed or open."""
        signature = known.signature or 0
        for key in changed:
            if key in self._places:
                for atom, place in self._places[key].items():
                    outcome = atom.reduce(known)
                    bits = 0 if outcome is False else _HOLDS if outcome is True else _OPEN
                    if flipped := (signature >> place & _BOTH) ^ bits:
                        signature ^= flipped << place
        known.signature = signature
