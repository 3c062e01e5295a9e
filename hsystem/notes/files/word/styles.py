"""How a run of text looks, once its styles are applied."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from hsystem.notes.files.word.xml import Element, W, child, children, switch, value

_HIDING = ("vanish", "strike", "dstrike")
_LONGEST_CHAIN = 32  # A damaged style may be based on itself.

Properties = dict[str, bool | str]


@dataclass(frozen=True, slots=True)
class RunFormat:
    is_hidden: bool
    is_raised: bool
    font: str


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {style.get(W + "styleId"): style for style in children(root, "style")}
        usual = (key for key, s in self._styles.items() if s.get(W + "default") and s.get(W + "type") == "paragraph")
        self._usual = next(usual, None)
        self._defaults = _stated(child(root, "docDefaults", "rPrDefault", "rPr"))
        self._inherited = cache(self._inherit)

    def run_format(self, properties: Element, paragraph_style: str | None) -> RunFormat:
        """`properties` are the run's own."""
        all_ = self._inherited(paragraph_style, value(properties, "rStyle")) | _stated(properties)
        return RunFormat(any(map(all_.get, _HIDING)), all_.get("vertAlign") == "superscript", str(all_.get("font", "")))

    def chain(self, key: str | None) -> Iterator[Element]:
        """A style, then those that it is based on."""
        for _ in range(_LONGEST_CHAIN):
            if key is None or (style := self._styles.get(key)) is None:
                return
            yield style
            key = value(style, "basedOn")

    def _inherit(self, paragraph_style: str | None, run_style: str | None) -> Properties:
        outer, inner = (
            {
                key: setting
                for style in [*self.chain(key)][::-1]
                for key, setting in _stated(child(style, "rPr")).items()
            }
            for key in (paragraph_style or self._usual, run_style)
        )
        # These toggle: hidden text within a hidden style shows (ECMA-376, 17.7.3).
        toggled = {key: bool(outer.get(key)) != bool(inner.get(key)) for key in ("vanish", "strike") if key in inner}
        return self._defaults | outer | inner | toggled


def font_of(properties: Element) -> str | None:
    fonts = child(properties, "rFonts")
    return None if fonts is None else fonts.get(W + "ascii") or fonts.get(W + "hAnsi") or fonts.get(W + "asciiTheme")


def _stated(properties: Element) -> Properties:
    if properties is None:
        return {}
    stated: dict[str, bool | str | None] = {key: switch(properties, key) for key in _HIDING}
    stated |= {"vertAlign": value(properties, "vertAlign"), "font": font_of(properties)}
    return {key: setting for key, setting in stated.items() if setting is not None}
