"""The plan's wording, as the page uses it."""

from hsystem.formats.citing import BriefWording


class PageWording(BriefWording):
    def phrase(self, name: str, **parts: object) -> str:
        own = f"page_{name}"
        return super().phrase(own if own in self.graph.phrases.texts else name, **parts)
