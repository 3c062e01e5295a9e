import numpy as np

from hsystem.kg.similarity import Similarity
from hsystem.kg.vector_training import train_vectors
from hsystem.kg.vectors import Vectors


def test_the_sentence_vector_weighs_each_unit_by_e_to_its_rarity():
    vectors = Vectors(["头", "痛", "头痛"], np.array([[1, 0], [0, 1], [0, 0]]), np.array([0, 1, 0.5]))
    assert np.allclose(vectors.directions(["头痛"])[0], np.array([1, np.e]) / np.hypot(1, np.e))
    assert not vectors.directions(["呕吐"]).any()


def test_trained_vectors_are_saved_and_link_a_misspelling(advisor, tmp_path):
    drugs = [concept for concept in advisor.graph.terminology.concepts.values() if "DRUG" in concept.mentioned_as]
    train_vectors(["she takes rivaroxaban daily"] * 5, drugs).write(tmp_path / "vectors.safetensors")
    similarity = Similarity(drugs, Vectors.read(tmp_path / "vectors.safetensors"))
    assert similarity.link("DRUG", "rivaroxabam").key == "rivaroxaban"
