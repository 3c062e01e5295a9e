"""What a page of a PDF draws. Lengths are in points; x runs along the text, and y down the page."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Glyph:
    """A character, a box or a form field's answer."""

    text: str
    left: float
    right: float
    baseline: float
    size: float

    @property
    def middle(self) -> float:
        return self.baseline - 0.33 * self.size


@dataclass(frozen=True, slots=True)
class Area:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom


@dataclass(frozen=True, slots=True)
class SmallShape:
    area: Area
    points: int
    is_outline: bool  # Stroked, or filled with a light colour.


@dataclass(slots=True)
class PageContent:
    page: Area
    glyphs: list[Glyph] = field(default_factory=list)  # In the order of drawing.
    shapes: list[SmallShape] = field(default_factory=list)  # Only those small enough to be a box or its tick.
    horizontals: list[Area] = field(default_factory=list)
    verticals: list[Area] = field(default_factory=list)
    askew: str = ""  # Text at another angle than the rest, such as a watermark.
