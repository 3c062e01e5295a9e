from io import BytesIO

import pytest

from hsystem import Advisor, HsystemError
from hsystem.notes.files import read_note

CT = "\nCT head: left thalamic haemorrhage, 20 mL."


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (f"68M. Meds: 华法林{CT}", "gbk"),
        (f"68M. Meds: 華法林{CT}", "big5"),
        ("男，58岁，昏迷。", "gbk"),
        (f"68 男{CT}", "gbk"),
        ("男，58歲，昏迷。", "big5"),
        ("男，58岁，昏迷。", "utf-16"),
        (f"T 37.5°C{CT}", "cp1252"),
        (f"Doesn’t take warfarin. Sjögren’s. 45×10³/µL{CT}", "cp1252"),
        (f"Dr Dvořák, Иванов. 5 μg, 37˚C{CT}", "utf-8"),
    ],
)
def test_a_short_or_mixed_note_is_read(text, encoding, read):
    assert read(text.encode(encoding)).text == text


@pytest.mark.parametrize(
    ("text", "encoding", "says"),
    [
        (f"68M. 血压 190/100{CT}", "gbk", "could be UTF-8 or GB18030"),
        (f"68M. Name: 李娜{CT}", "gbk", "could be|unknown encoding"),
        (f"Принимает варфарин{CT}", "cp1251", "unknown encoding"),
    ],
)
def test_bytes_that_leave_a_doubt_are_refused_until_the_encoding_is_named(text, encoding, says, read):
    with pytest.raises(HsystemError, match=says):
        read(text.encode(encoding))
    assert read_note(BytesIO(text.encode(encoding)), "a", encoding).text == text


def test_an_overlay_in_gbk_is_read(tmp_path, root):
    prefixes = [line for line in (root / "ontology/medicine/treatments.ttl").open() if line.startswith("@prefix")]
    (overlay := tmp_path / "a.ttl").write_text("".join(prefixes) + 'c:warfarin skos:altLabel "华法片"@zh .', "gbk")
    overlaid = Advisor(ontology=[overlay])
    overlay.write_text(overlay.read_text("gbk"), "utf-8")
    assert overlaid.graph.source.version == Advisor(ontology=[overlay]).graph.source.version
