"""`hsystem ner`: the tagger and its vectors. Training's imports are slow, so each command makes its own."""

import json
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hsystem.cli.options import JsonOption, ModelOption, NoteArgument, note_file, print_json
from hsystem.core.jsonl import note_texts
from hsystem.core.resources import MODEL
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.vectors import VECTORS, Vectors
from hsystem.ner import integrity
from hsystem.ner.annotations import AnnotatedNote, is_held_out, project_annotations
from hsystem.ner.card import BATCH_PIECES, FULL_HEAD, ModelCard
from hsystem.ner.evaluation import evaluate as score
from hsystem.ner.evaluation import labels_of, summaries
from hsystem.ner.tagger import Tagger
from hsystem.notes.note import Note

if TYPE_CHECKING:
    from hsystem.ner.training.lessons import Lessons

app = typer.Typer(no_args_is_help=True, help="The tagger: run it, score it, retrain it.")

Data = Annotated[list[Path], typer.Argument(metavar="DATA...", help="Annotated files or folders.")]
Dev = Annotated[Path | None, typer.Option(help="Notes that choose the best epoch; by default one in twelve of DATA.")]
SkipBad = Annotated[bool, typer.Option("--skip-bad", help="Drop spans that do not match their text, and count them.")]
Map = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="THEIRS=OURS", help="Rename a label as it is read; `THEIRS=` leaves it out."),
]
Layers = Annotated[int | None, typer.Option(min=1, help="Keep only the first layers; a tagger so cut is distilled.")]
FeedForward = Annotated[int | None, typer.Option(min=1, help="Prune the feed-forward layers to this width.")]
Epochs = Annotated[int, typer.Option(min=1, help="At most; training stops early when it no longer gains.")]


@app.command()
def tag(note: NoteArgument, as_json: JsonOption = False, model: ModelOption = None) -> None:
    """Print the mentions in a note."""
    text = Note(note_file(note).text).text
    spans = [
        {"start": span.start, "end": span.end, "label": span.label, "text": text[span.start : span.end]}
        for span in Tagger(model or MODEL).tag(text)
    ]
    if as_json:
        print_json(json.dumps({"spans": spans}, ensure_ascii=False))
    else:
        for span in spans:
            typer.echo(f"{span['start']:>6} {span['end']:>6}  {span['label']:<14} {span['text']!r}")


@app.command()
def train(
    data: Data,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The model folder to write.")],
    start: Annotated[
        str | None,
        typer.Option("--from", help="A model folder, or a BERT by name or folder; by default the shipped model."),
    ] = None,
    dev: Dev = None,
    layers: Layers = None,
    feed_forward: FeedForward = None,
    epochs: Epochs = 10,
    batch_pieces: Annotated[int, typer.Option(min=1, help="Word pieces in a step; a GPU likes more.")] = BATCH_PIECES,
    whole: Annotated[
        bool, typer.Option("--whole", help="DATA is all that the model should know: replay nothing, and learn fast.")
    ] = False,
    half: Annotated[bool, typer.Option("--half", help="Train in bfloat16: faster, on a CPU that has it.")] = False,
    seed: int = 0,
    skip_bad: SkipBad = False,
    renames: Map = None,
) -> None:
    """Train a model. Run the same command again to resume. Exits with 1 if a plan or a score got worse."""
    from hsystem.cli import ner_display
    from hsystem.ner.training import run
    from hsystem.retraining.run import retrain

    recipe = run.TrainingOptions(
        start or str(MODEL), layers, feed_forward, FULL_HEAD, epochs, seed, batch_pieces, whole, half
    )
    lessons = _lessons(data, dev, skip_bad, renames)
    if recipe.continues:
        ner_display.print_overlaps(lessons.overlaps(Tagger(Path(recipe.start))), lessons.new)
    with ner_display.progress() as report:
        verdict, folder = retrain(lessons, recipe, output, lambda step: report("training", step))
    ner_display.print_verdict(verdict, folder)
    raise typer.Exit(1 if verdict.worse else 0)


@app.command()
def evaluate(
    data: Data,
    model: ModelOption = None,
    errors: Annotated[int, typer.Option(min=0, help="How many errors to list.")] = 20,
    as_json: JsonOption = False,
    skip_bad: SkipBad = False,
    renames: Map = None,
) -> None:
    """Strict precision, recall and F1 for each label, attribute and link that the notes mark, and the errors."""
    from hsystem.cli import ner_display

    (notes,) = _read([data], skip_bad, renames)
    evaluation = score(Tagger(model or MODEL).tag, notes)
    if as_json:
        details = {
            "labels": summaries(evaluation.by_label),
            "attributes": summaries(evaluation.by_attribute),
            "links": summaries(evaluation.by_link),
            "errors": [mistake._asdict() for mistake in evaluation.mistakes],
        }
        print_json(json.dumps(evaluation.total.summary() | details, ensure_ascii=False))
    else:
        ner_display.print_evaluation(evaluation, notes, errors)


@app.command()
def compare(
    data: Data,
    start: Annotated[
        str | None, typer.Option("--from", help="A BERT; by default the shipped model's, cut alike.")
    ] = None,
    dev: Dev = None,
    layers: Layers = None,
    feed_forward: FeedForward = None,
    epochs: Epochs = 6,
    seed: int = 0,
    skip_bad: SkipBad = False,
    renames: Map = None,
) -> None:
    """Train the paper's seven architectures, and print their scores and learning curves."""
    from hsystem.cli import ner_display
    from hsystem.ner.training import comparison, run

    recipe = run.TrainingOptions.from_backbone(start, layers, feed_forward, epochs, seed)
    lessons = _lessons(data, dev, skip_bad, renames)
    with ner_display.progress() as report:
        contenders = list(comparison.compare(lessons, recipe, report))
    ner_display.print_comparison(contenders)


@app.command()
def vectors(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="A model folder; a new one gets the shipped tagger.")
    ],
    notes: Annotated[
        list[Path] | None, typer.Argument(help="Your notes: text files, or JSON Lines with a text field.")
    ] = None,
    seed: int = 0,
) -> None:
    """Train the Word2vec vectors on the project's annotations, the graph and your own notes."""
    from hsystem.kg.vector_training import train_vectors

    if output.exists():
        integrity.verified_version(output, ModelCard.read(output), set(integrity.DESCRIBED) - {VECTORS})
    texts = [note.text for note in project_annotations() if not is_held_out(note)]
    for path in notes or ():
        texts += note_texts(path) if path.suffix.lower() == ".jsonl" else [note_file(path).text]
    trained = train_vectors(texts, KnowledgeGraph().terminology.concepts.values(), seed)
    if not output.exists():
        shutil.copytree(MODEL, output, copy_function=shutil.copyfile)
    trained.write(output / VECTORS)
    integrity.seal(output)
    typer.echo(f"vectors from {len(texts)} notes: {output}", err=True)


@app.command()
def seal(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A model folder.")]) -> None:
    """Write the digests of a model's files into its card, so that any later change to them is refused."""
    Vectors.read(folder / VECTORS)
    integrity.seal(folder)
    typer.echo(f"version {Tagger(folder).version}: {folder}", err=True)


@app.command()
def convert(
    data: Data,
    output: Annotated[Path, typer.Option("--output", "-o", help="The file, or for brat the folder, to write.")],
    to: Annotated[str, typer.Option(help="jsonl, conll, bioes, brat, label-studio, doccano or docbin.")] = "jsonl",
    skip_bad: SkipBad = False,
    renames: Map = None,
) -> None:
    """Convert annotations from any format that `train` reads."""
    from hsystem.ner.corpora import write_corpus

    (notes,) = _read([data], skip_bad, renames)
    write_corpus(notes, output, to)
    if to != "jsonl" and (links := sum(len(span.links) for note in notes for span in note.spans)):
        typer.echo(f"links left out, since only jsonl holds them: {links:,}", err=True)
    typer.echo(f"{len(notes)} notes, {sum(len(note.spans) for note in notes)} spans: {output}", err=True)


def _read(groups: list[list[Path]], skip_bad: bool, renames: list[str] | None) -> list[list[AnnotatedNote]]:
    """The notes of each group of paths."""
    from hsystem.ner.corpora import read_corpus
    from hsystem.ner.corpora.relabelling import label_map, relabelled

    read: list[list[AnnotatedNote]] = [[] for _ in groups]
    for notes, paths in zip(read, groups, strict=True):
        for path in paths:
            corpus = read_corpus(path, skip_bad=skip_bad)
            notes += corpus.notes
            for remark in corpus.remarks:
                typer.echo(f"{path}: {remark}", err=True)
    labels = label_map(renames or [], labels_of([note for notes in read for note in notes]))
    return [[relabelled(note, labels) for note in notes] for notes in read] if labels else read


def _lessons(data: list[Path], dev: Path | None, skip_bad: bool, renames: list[str] | None) -> "Lessons":
    from hsystem.ner.training.lessons import Lessons

    notes, check = _read([data, [dev] if dev else []], skip_bad, renames)
    return Lessons.split(notes, check, KnowledgeGraph().terminology.names_by_label())
