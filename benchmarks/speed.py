"""Time each feature through Python, the command line and HTTP, beside its peers. Needs the train extra.

python benchmarks/speed.py NOTES.jsonl [--example FILE] [--medspacy PYTHON]

FILE is an annotated note, such as the HICH-IT example. PYTHON has medspaCy installed.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from random import Random

import torch
from timing import median_ms
from transformers import BertConfig, BertModel

import hsystem
from hsystem.core.folding import fold
from hsystem.core.jsonl import note_texts
from hsystem.formats import fhir
from hsystem.kg.sparql import QueryEngine
from hsystem.ner.corpora import read_corpus
from hsystem.ner.training.network import Network
from hsystem.notes.note import Note

ROUNDS, TERMS, SAMPLE = 7, 300, 60
HSYSTEM = str(Path(sys.executable).with_name("hsystem"))
PEER = str(Path(__file__).with_name("medspacy_peer.py"))
# The child is started by a small Python, because it would inherit this process's peak memory.
PEAK = "import os,subprocess as s,sys;print(os.wait4(s.Popen(sys.argv[1:],stdout=s.DEVNULL).pid,0)[2].ru_maxrss)"
advisor = hsystem.Advisor()


def in_turns(name: str, peer: Callable[[], float], ours: Callable[[], float]) -> None:
    """Each returns its milliseconds. The first round warms both up."""
    rounds = []
    for _ in range(ROUNDS + 1):
        theirs = peer()
        time.sleep(0.3)  # PyTorch's threads spin for a while after their work.
        rounds.append((theirs, ours()))
    theirs, own = map(statistics.median, zip(*rounds[1:], strict=True))
    print(f"{name}: peer {theirs:.1f} ms, hsystem {own:.1f} ms, {theirs / own:.1f}x")


def beside_bert_base(text: str) -> None:
    """PyTorch fp32, with the same head and pytorch-crf's decoding. Its weights do not affect its time."""
    tokens = min(len(advisor.tagger.tokenizer.encode(fold(text)).ids), 512)
    encoder = BertModel(BertConfig(vocab_size=21128), add_pooling_layer=False)
    network, pieces = Network(encoder, len(advisor.tagger.card.labels)).eval(), torch.randint(1, 21128, (1, tokens))
    encoder.set_attn_implementation("sdpa")  # Its fastest.

    @torch.inference_mode()
    def tag() -> object:
        emissions = network.emissions(
            network.features(encoder.get_input_embeddings()(pieces), torch.arange(tokens)[None])
        )
        return network.crf.decode(emissions, torch.ones(1, tokens, dtype=torch.bool))

    name = f"BERT-base tagging, against a whole plan ({len(text)} characters, {tokens} tokens)"
    in_turns(name, partial(median_ms, tag, 3), partial(median_ms, partial(advisor.plan, text), 30))


def beside_medspacy(python: str, english: list[str], note: Path) -> None:
    names = [name for names in advisor.graph.terminology.names_by_label().values() for name in names if name.isascii()]
    terms = json.dumps(Random(0).sample(sorted(set(names)), TERMS))
    with subprocess.Popen([python, PEER], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:
        print(terms, file=peer.stdin)

        def each(texts: list[str]) -> float:
            print(json.dumps(texts), file=peer.stdin, flush=True)
            return float(peer.stdout.readline()) / len(texts)

        for shortest, longest in (400, 860), (2000, 4000):
            if texts := [text for text in english if shortest <= len(text) < longest][:SAMPLE]:
                name = f"medspaCy, a note ({len(texts)} notes, mean {statistics.mean(map(len, texts)):.0f} characters)"
                in_turns(f"{name}, plan", partial(each, texts), partial(planned_singly, texts))
                in_turns(f"{name}, plan_many", partial(each, texts), partial(planned_together, texts))
    asked = f"{terms}\n{json.dumps([note.read_text('utf-8')])}\n".encode()
    cold = partial(median_ms, partial(run, python, PEER, input=asked), 1)
    in_turns("medspaCy, cold", cold, partial(median_ms, partial(run, HSYSTEM, "plan", note), 1))


def planned_singly(texts: list[str]) -> float:
    return median_ms(lambda: list(map(advisor.plan, texts)), 1) / len(texts)


def planned_together(texts: list[str]) -> float:
    return median_ms(partial(advisor.plan_many, texts), 1) / len(texts)


def run(*command: object, input: bytes = b"") -> None:
    subprocess.run([*map(str, command)], input=input, capture_output=True, check=True)


@contextmanager
def served() -> Iterator[Callable[[str, str, str], None]]:
    with subprocess.Popen([HSYSTEM, "serve", "--port=0"], stdout=subprocess.PIPE, text=True) as server:
        connection = HTTPConnection("127.0.0.1", int(re.search(r":(\d+)", server.stdout.readline())[1]))

        def post(path: str, body: str, kind: str = "application/json") -> None:
            connection.close()  # The server drops an idle one.
            connection.request("POST", path, body.encode(), {"Content-Type": kind})
            reply = connection.getresponse()
            assert reply.read() and reply.status == 200, (path, reply.status)

        try:
            yield post
        finally:
            server.terminate()


def features(text: str, note: Path, post: Callable[..., None]) -> dict[str, tuple[Callable[[], object], ...]]:
    """Each through Python, HTTP and the command line."""
    note.write_text(text, "utf-8")
    body, record = json.dumps({"text": text}), fhir.FhirRecord(text)
    attachment = {"contentType": "text/plain", "data": b64encode(text.encode()).decode()}
    document = {"resourceType": "DocumentReference", "status": "current", "content": [{"attachment": attachment}]}
    return {
        "plan": (partial(advisor.plan, text), partial(post, "/v1/plan", body), partial(run, HSYSTEM, "plan", note)),
        "tag": (
            partial(advisor.tagger.tag, text),
            partial(post, "/v1/extract", body),
            partial(run, HSYSTEM, "ner", "tag", note),
        ),
        "FHIR": (
            lambda: list(fhir.to_resources(advisor.plan(text), advisor.graph, record, "note")),
            partial(post, "/fhir", json.dumps(document), "application/fhir+json"),
            partial(run, HSYSTEM, "plan", note, "--fhir"),
        ),
    }


def through_each_interface(usual: str, note: Path) -> None:
    def show(name: str, ways: tuple[Callable[[], object], ...]) -> float:
        times = [median_ms(way, repeats) for way, repeats in zip(ways, (15, 15, 3), strict=True)]
        print(f"{name:28}", *(f"{each:9.1f}" for each in times))
        return times[0]

    print(f"{'ms':28}", *(f"{name:>9}" for name in ("Python", "HTTP", "cold CLI")))
    with served() as post, QueryEngine() as engine:
        plans = []
        for text in usual, "\n".join([usual] * 10):
            timed = [show(f"{name}, {len(text)} characters", ways) for name, ways in features(text, note, post).items()]
            plans.append(timed[0])
        ask = partial(post, "/sparql", "doses", "application/sparql-query")
        show("SPARQL", (partial(engine.query, "doses"), ask, partial(run, HSYSTEM, "sparql", "doses")))
    print(f"ten times the length: {plans[1] / plans[0]:.1f} times as long")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("notes", type=Path)
    parser.add_argument("--example", type=Path)
    parser.add_argument("--medspacy")
    arguments = parser.parse_args()
    texts = list(note_texts(arguments.notes))
    Random(0).shuffle(texts)
    usual = sorted(texts, key=len)[len(texts) // 2]
    english = [text for text in texts if Note(text).language == "en"]
    print(f"{os.cpu_count()} cores")

    if arguments.example:
        beside_bert_base("\n".join(note.text for note in read_corpus(arguments.example).notes))
    beside_bert_base(usual)
    with tempfile.TemporaryDirectory() as folder:
        (note := Path(folder, "note.txt")).write_text(usual, "utf-8")
        peak = int(subprocess.check_output([sys.executable, "-c", PEAK, HSYSTEM, "plan", note])) / 1024
        print(f"hsystem plan, peak memory: {peak:.0f} MB")
        if arguments.medspacy:
            beside_medspacy(arguments.medspacy, english, note)
        through_each_interface(usual, note)


if __name__ == "__main__":
    main()
