"""Point scores, as a range over whatever is unknown."""

from hsystem.core.results import Score
from hsystem.kg.conditions import Knowledge, atoms, bound_sum
from hsystem.kg.graph import KnowledgeGraph


def bedside_scores(known: Knowledge, graph: KnowledgeGraph) -> dict[str, Score]:
    # Unlike a rule, a score lets nothing stand in for an input, and takes no silence for a no.
    stated = Knowledge(known.values, graph.concepts)
    scores = {}
    for name, score in graph.scores.items():
        if score.when.reduce(known) is True:
            items = [(condition.reduce(stated), points) for condition, points in score.items]
            settled = sum(points for outcome, points in items if outcome is True)
            unknown = tuple((outcome, points) for outcome, points in items if not isinstance(outcome, bool))
            low, high = bound_sum(unknown, {})
            missing = dict.fromkeys(atom.key for condition, _ in unknown for atom in atoms(condition))
            scores[name] = Score(low=settled + low, high=settled + high, missing=list(missing))
    return scores
