"""Real training, on a tiny BERT with random weights and on the shipped model."""

from dataclasses import replace
from random import Random

import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from hsystem import HsystemError
from hsystem.core.folding import fold
from hsystem.core.resources import MODEL
from hsystem.core.spans import Span
from hsystem.ner.annotations import AnnotatedNote, parse_marks, project_annotations
from hsystem.ner.decoding import tagged_runs
from hsystem.ner.evaluation import evaluate
from hsystem.ner.tagger import Tagger
from hsystem.ner.training.augmentation import Augmenter
from hsystem.ner.training.comparison import compare
from hsystem.ner.training.examples import note_batches, word_tags
from hsystem.ner.training.lessons import Lessons
from hsystem.ner.training.model import FloatTagger, open_model
from hsystem.ner.training.run import TrainingOptions
from hsystem.ner.windows import Words
from hsystem.retraining.run import retrain

NOTES = [
    AnnotatedNote(*parse_marks(f"{opening}[{site}|PLACE]出血，伴[{sign}|SYMPTOM]。"))
    for opening in ("见", "检查示", "患者")
    for site in ("丘脑", "小脑", "额叶", "脑干")
    for sign in ("头痛", "呕吐", "昏迷")
]


class Killed(Exception):
    pass


@pytest.fixture(scope="module")
def tiny_bert(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "##ing", *"见丘脑出血头痛"]
    BertTokenizer({piece: row for row, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    BertModel(BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(folder)
    return TrainingOptions(str(folder), layers=1, feed_forward=32, epochs=20)


@pytest.fixture(scope="module")
def shipped():
    return open_model(MODEL)


@pytest.fixture(scope="module")
def tiny_model(tiny_bert, tmp_path_factory):
    return retrain(Lessons.split(NOTES * 3, [], {}), tiny_bert, tmp_path_factory.mktemp("model"), lambda step: None)[1]


def test_a_model_from_any_bert_learns_and_has_a_card(tiny_model):
    tagger = Tagger(tiny_model)
    assert evaluate(tagger.tag, NOTES).total.f1 > 0.95
    assert tagger.card.labels == ["PLACE", "SYMPTOM"]
    assert len(tagger.card.data_sha256) == 64
    assert tagger.card.scores["all"]["f1"] > 0.95


def test_a_killed_run_resumes_to_the_same_model_and_harms_no_folder(tiny_bert, tiny_model, tmp_path):
    def kill(step):
        if step.epoch == 3:
            raise Killed

    lessons, epochs = Lessons.split(NOTES * 3, [], {}), []
    with pytest.raises(Killed):
        retrain(lessons, tiny_bert, tmp_path / "model", kill)
    assert not (tmp_path / "model").exists()
    retrain(lessons, tiny_bert, tmp_path / "model", lambda step: epochs.append(step.epoch))
    assert epochs[0] == 3
    assert (tmp_path / "model/weights.safetensors").read_bytes() == (tiny_model / "weights.safetensors").read_bytes()
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_a_tagger_that_is_cut_learns_from_the_whole_one(tiny_model, tmp_path):
    recipe = TrainingOptions(str(tiny_model), feed_forward=8, epochs=8)
    student = Tagger(retrain(Lessons.split(NOTES * 3, [], {}), recipe, tmp_path / "student", lambda step: None)[1])
    assert student.card.bert["intermediate_size"] == 8
    assert evaluate(student.tag, NOTES).total.f1 > 0.95
    with pytest.raises(HsystemError, match="mark all its labels"):
        retrain(Lessons.split(NOTES, [], {}), TrainingOptions(layers=1), tmp_path / "other", lambda step: None)


def test_a_folder_of_other_things_is_never_replaced(tiny_bert, tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    with pytest.raises(HsystemError, match="holds other things"):
        retrain(Lessons.split(NOTES, [], {}), tiny_bert, tmp_path, lambda step: None)


def test_a_model_of_a_newer_format_is_refused(tiny_model, tmp_path):
    for path in tiny_model.iterdir():
        (tmp_path / path.name).write_bytes(
            path.read_bytes().replace(b'"format_version": 2,\n', b'"format_version": 3,\n')
        )
    with pytest.raises(HsystemError, match="newer hsystem"):
        Tagger(tmp_path)


def test_weights_follow_label_names(tiny_model):
    grown = open_model(tiny_model, ["新字"], ["DRUG", "SYMPTOM", "PLACE"])
    assert grown.card.labels == ["PLACE", "SYMPTOM", "DRUG"]
    assert [span.label for span in FloatTagger(grown).tag("见丘脑出血，伴头痛。")] == ["PLACE", "SYMPTOM"]


def test_all_seven_architectures_train(tiny_bert):
    contenders = list(compare(Lessons.split(NOTES, [], {}), replace(tiny_bert, epochs=2), lambda name, step: None))
    assert [len(contender.curve) for contender in contenders] == [2] * 7


def test_spans_survive_the_trip_through_tags(shipped):
    note = AnnotatedNote("GCS 12分，出血 32.5ml，左侧偏瘫", (Span(11, 17, "VOLUME"), Span(18, 22, "DEFICIT")))
    words, labels = Words.of(fold(note.text), shipped.tokenizer), shipped.card.labels
    runs = tagged_runs(word_tags(note.spans, words, labels))
    assert (
        tuple(Span(words.offsets[a][0], words.offsets[b - 1][1], labels[label]) for a, b, label in runs) == note.spans
    )


def test_padding_changes_no_score(shipped):
    notes = [AnnotatedNote(text, ()) for text in ("thalamic haemorrhage", "右侧基底节出血" * 8)]
    network, ((pieces, word_starts, *_),) = shipped.network.eval(), note_batches(notes, shipped, Random(1))
    short, words = pieces[:1, : pieces[0].count_nonzero()], word_starts[:1, : word_starts[0].count_nonzero()]
    assert short.shape[1] < pieces.shape[1]
    padded = network.read(pieces, word_starts)[0][:1, : words.shape[1]]
    assert torch.allclose(padded, network.read(short, words)[0], atol=1e-3)


def test_decoding_agrees_with_pytorch_crf(shipped):
    tagger = FloatTagger(shipped)
    for note in project_annotations()[::100]:
        text = note.text[:60]
        words = Words.of(fold(text), shipped.tokenizer)
        pieces = [shipped.tokenizer.token_to_id("[CLS]"), *words.pieces, shipped.tokenizer.token_to_id("[SEP]")]
        embeddings = shipped.network.bert.get_input_embeddings()(torch.tensor([pieces]))
        emissions, *_ = shipped.network(embeddings, torch.tensor([words.first_piece[:-1]]) + 1)
        exact = tagged_runs(shipped.network.crf.decode(emissions)[0])
        wanted = [(words.offsets[a][0], words.offsets[b - 1][1], shipped.card.labels[label]) for a, b, label in exact]
        assert [(span.start, span.end, span.label) for span in tagger.tag(text)] == wanted


def test_augmentation_is_seeded_and_keeps_every_mention(shipped):
    notes, pieces = project_annotations()[::40], shipped.tokenizer.get_vocab()
    first, second = (list(map(Augmenter(notes, {}, pieces, Random(3)).rewrite, notes)) for _ in range(2))
    assert first == second
    for note, rewritten in zip(notes, first, strict=True):
        own = [(span.label, span.attributes, len(span.links)) for span in note.spans]
        labels = {span.label for span in note.spans}  # The sentences set around a short note have other labels.
        assert [(s.label, s.attributes, len(s.links)) for s in rewritten.spans if s.label in labels] == own
        assert all(rewritten.text[span.start : span.end].strip() for span in rewritten.spans)
