"""Time a whole plan beside the paper's model merely tagging the same note. Needs the train extra.

python benchmarks/speed.py [NOTE]     a text file, or the HICH-IT example with --conll
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch
from timing import median_ms
from transformers import BertConfig, BertModel

from hsystem import Advisor
from hsystem.core.folding import fold
from hsystem.ner.corpora import read_corpus
from hsystem.ner.training.network import Network

ROUNDS = 7
# The child is started by a small Python, because it would inherit this process's peak memory.
PEAK = "import os,subprocess as s,sys;print(os.wait4(s.Popen(sys.argv[1:],stdout=s.DEVNULL).pid,0)[2].ru_maxrss)"


def reference(tokens: int, labels: int) -> Callable[[], object]:
    """BERT-base in PyTorch fp32 with the same head and pytorch-crf's decoding. Its weights do not affect its time."""
    network = Network(BertModel(BertConfig(vocab_size=21128), add_pooling_layer=False), labels).eval()
    pieces = torch.randint(1, 21128, (1, tokens))

    @torch.inference_mode()
    def tag() -> object:
        emissions, _ = network(network.bert.get_input_embeddings()(pieces), torch.arange(tokens)[None])
        return network.crf.decode(emissions)

    return tag


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("note", type=Path, nargs="?", default=Path(__file__).parents[1] / "examples/note-zh.txt")
    parser.add_argument("--conll", action="store_true")
    arguments = parser.parse_args()
    path = arguments.note
    text = "\n".join(note.text for note in read_corpus(path).notes) if arguments.conll else path.read_text("utf-8")

    advisor = Advisor()
    tokens = min(len(advisor.tagger.tokenizer.encode(fold(text)).ids), 512)
    tag = reference(tokens, len(advisor.tagger.card.labels))
    tag(), advisor.plan(text)
    peers, plans = [], []
    for _ in range(ROUNDS):
        peers.append(median_ms(tag, 3))
        time.sleep(0.3)  # PyTorch's threads spin for a while after their work.
        plans.append(median_ms(lambda: advisor.plan(text), 30))
    peer, plan = statistics.median(peers), statistics.median(plans)
    print(f"{len(text)} characters, {tokens} tokens, {os.cpu_count()} cores")
    print(f"reference, tagging only  {peer:7.1f} ms")
    print(f"whole plan, warm         {plan:7.1f} ms  {peer / plan:.1f}x")
    print(f"  of which tagging       {median_ms(lambda: advisor.tagger.tag(text), 30):7.1f} ms")
    for times in (10, 100):
        longer = median_ms(lambda times=times: advisor.plan("\n".join([text] * times)), 3)
        print(f"{f'the note {times} times over':24} {longer:7.1f} ms  {longer / plan:.1f} times as long")

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "note.txt").write_text(text, "utf-8")
        command = [str(Path(sys.executable).with_name("hsystem")), "plan", f"{folder}/note.txt"]
        cold = median_ms(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True), ROUNDS)
        peak = int(subprocess.check_output([sys.executable, "-c", PEAK, *command])) / 1024
    print(f"hsystem plan, cold       {cold:7.1f} ms  {peak:.0f} MB")


if __name__ == "__main__":
    main()
