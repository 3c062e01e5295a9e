"""`nlp.add_pipe("hsystem")`: spans in `doc.spans["hsystem"]`, and the result in `doc.user_data["hsystem"]`."""

from spacy.language import Language
from spacy.tokens import Doc

from hsystem.advisor import Advisor


@Language.factory("hsystem", default_config={"guideline": "aha", "model": None})
class Component:
    def __init__(self, nlp: Language, name: str, guideline: str, model: str | None) -> None:
        self._advisor = Advisor(guideline, model)

    def __call__(self, doc: Doc) -> Doc:
        """A span grows to whole tokens; the findings keep the exact offsets. A blank Doc has no result."""
        spans, result = self._advisor.read(doc.text) if doc.text.strip() else ([], None)
        aligned = (doc.char_span(span.start, span.end, span.label, alignment_mode="expand") for span in spans)
        doc.spans["hsystem"] = [span for span in aligned if span is not None]
        doc.user_data["hsystem"] = result and result.model_dump()
        return doc
