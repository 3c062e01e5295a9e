"""The knowledge graph, compiled for linking and reasoning."""
