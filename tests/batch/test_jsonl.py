import json

import pytest

from hsystem import HsystemError
from hsystem.batch.jsonl import plan_file

GOOD = {"id": "007", "text": "女，70岁，头痛3小时。头颅CT：左侧小脑出血约18ml。"}


def rows_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def test_bad_rows_get_an_error_and_the_others_go_on(command, advisor, tmp_path):
    bad = ['{"id": 1, "text": ""}', '{"id": 2, "text": 5}', "Zebedee", "[" * 100_000, '"' + "x" * 9_000_000 + '"']
    (tmp_path / "in.jsonl").write_text("\n".join([*bad, "", json.dumps(GOOD)]))
    done = command("batch", tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl")
    *failed, last = rows_of(tmp_path / "out.jsonl")
    assert done.returncode == 1
    assert [(row["id"], row["error"][:7]) for row in failed] == [
        (id_, f"line {n}:") for n, id_ in enumerate([1, 2, *[None] * 3], 1)
    ]
    assert "Zebedee" not in done.stderr + json.dumps(failed)
    assert last == {"id": "007"} | advisor.plan(GOOD["text"]).model_dump()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("padding", [0, 1_200_000])
def test_any_usual_encoding_gives_the_same_rows(encoding, padding, advisor, tmp_path):
    row = json.dumps(GOOD | {"ward": "神经外科" * (padding // 16)}, ensure_ascii=False) + "\r\n"
    (tmp_path / "in.jsonl").write_bytes((row * 4).encode(encoding))
    plan_file(tmp_path / "in.jsonl", tmp_path / "out.jsonl", advisor.plan)
    assert rows_of(tmp_path / "out.jsonl") == [{"id": "007"} | advisor.plan(GOOD["text"]).model_dump()] * 4


def test_nothing_is_overwritten_unasked(advisor, tmp_path):
    source, target = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text(json.dumps(GOOD))
    target.write_text("earlier results")
    with pytest.raises(HsystemError, match="--overwrite"):
        plan_file(source, target, advisor.plan)
    with pytest.raises(HsystemError, match="is the input"):
        plan_file(source, source, advisor.plan, overwrite=True)
    assert target.read_text() == "earlier results"
    plan_file(source, target, advisor.plan, overwrite=True)
    assert rows_of(target)[0]["scope"] == "ich"
