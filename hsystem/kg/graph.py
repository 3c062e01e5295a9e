"""The whole graph, compiled once into four parts. A plan runs no query."""

from typing import Final

from hsystem.core.errors import GraphError, InputError
from hsystem.kg.condition_compiler import ConditionCompiler
from hsystem.kg.language import compile_language
from hsystem.kg.phrases import compile_phrases
from hsystem.kg.rules import compile_rules
from hsystem.kg.sources import GraphSource, load_graph
from hsystem.kg.terminology import compile_terminology
from hsystem.kg.triples import NodeFault, Triples


class KnowledgeGraph:
    """`terminology` is what exists, `language` how notes say it, `rules` what follows, `phrases` how a plan says it."""

    def __init__(self, profile: str = "aha", source: GraphSource | None = None) -> None:
        self.profile: Final = profile
        self.source: Final = source or load_graph()
        triples = Triples(self.source.quads, self.source.local)
        try:
            self.profiles: Final = {node.name: node.texts("prefLabel") for node in triples.all("Profile")}
            if profile not in self.profiles:
                raise InputError(f"the graph has no guideline profile '{profile}'; it has: {', '.join(self.profiles)}")
            self.terminology: Final = compile_terminology(triples)
            self.language: Final = compile_language(triples, self.terminology)
            concepts = self.terminology.concepts
            conditions = ConditionCompiler(triples, concepts)
            self.rules: Final = compile_rules(triples, conditions, concepts, profile, self.profiles)
            self.phrases: Final = compile_phrases(triples, conditions, profile)
        except NodeFault as fault:
            raise GraphError(f"{self.source.place(fault.identifier, fault.name)}{fault}") from None
