"""The view of a record: what it reads as, how it points back, and that the way it was set out changes nothing."""

import re
import textwrap
from pathlib import Path
from random import Random
from time import process_time
from timeit import timeit

import pytest

from hsystem.core.folding import fold
from hsystem.ner.annotations import project_annotations
from hsystem.notes.layout import BlockKind, lay_out
from hsystem.notes.note import Note

LISTED = (Path(__file__).parents[1] / "data/views.txt").read_text("utf-8").removesuffix("\n").split("\n==\n")[1:]
VIEWS = [case.replace("⇥", "\t").split("\n=>\n") for case in LISTED]


@pytest.fixture(scope="module")
def prose():
    """Notes with no markup, form, table or reference range, whose paragraphs all end in a full stop."""
    unusual = re.compile(r"[^.。\n]\n|\n[-0-9]|[\t|☐☑&*_㎜]|[0-9]\. [0-9]")
    formed = re.compile(r"[□√✓]|~~|\([Xx]\)|[0-9]O|\bl[0-9]")  # Ticks, struck words and a scanner's letters for digits.
    notes = (note for note in project_annotations() if not any("reference" in span.attributes for span in note.spans))
    texts = (note.text for note in notes if len(note.text) < 900)
    return [text for text in texts if not (unusual.search(text) or formed.search(text))]


def wrapped(text, columns):
    """Between words, or anywhere between Chinese characters."""
    lines = []
    for paragraph in text.split("\n"):
        if not re.search("[\u4e00-\u9fff]", paragraph):
            lines += textwrap.wrap(paragraph, columns, break_long_words=False, break_on_hyphens=False) or [""]
            continue
        lines.append("")
        for piece in re.findall(r"[!-~]+ *|.[，。、；：）]* *", paragraph):
            if lines[-1] and len((lines[-1] + piece).encode("gb18030")) > columns:
                lines.append("")
            lines[-1] += piece
    return "\n".join(lines)


def cut(text, columns):
    """After a fixed number of characters, even inside a word or a number."""
    return re.sub(rf"(.{{{columns}}})(?=.)", "\\1\n", text)


def sentences(text):
    """Whether a break after a full stop was meant cannot be known, and changes no reading."""
    return re.sub(r"(?<=[.。;:])\s+", "", re.sub(" +", " ", lay_out(text).text)).strip()


def quoted(layout, words):
    start = layout.text.index(words)
    return layout.original[slice(*layout.to_original(start, start + len(words)))]


@pytest.mark.parametrize(("text", "view"), VIEWS, ids=[text[:40] for text, _ in VIEWS])
def test_the_view(text, view):
    assert lay_out(text).text == view
    assert lay_out(text.replace("\n", "\r\n")).text == view


def test_prose_is_only_folded(prose):
    assert len(prose) > 500
    assert [text for text in prose if lay_out(text).text != fold(text)] == []


def test_wrapping_at_any_width_seldom_changes_a_sentence(prose):
    random = Random(1)
    notes = random.sample(prose, 300)
    changed = [text for text in notes if sentences(wrapped(text, random.randint(30, 120))) != sentences(text)]
    assert len(changed) <= 0.05 * len(notes)


def test_cutting_at_a_fixed_column_seldom_changes_a_sentence(prose):
    random = Random(6)
    notes = random.sample([text for text in prose if len(text) > 150], 200)
    changed = [text for text in notes if sentences(cut(text, random.randint(20, 70))) != sentences(text)]
    assert len(changed) <= 0.05 * len(notes)


def test_a_chinese_note_keeps_its_numbers_wherever_it_is_cut():
    text = (
        "患者男，71岁，突发言语不清、右侧肢体无力3小时。既往高血压12年，未服抗栓药。查体：体温：36.8℃，血压：187/104mmHg，"
        "嗜睡，GCS评分13分，双侧瞳孔直径2.5mm。血小板215×10^9/L，INR1.05。头颅CT示左侧基底节出血约24ml，中线右移3mm。"
    )
    assert [columns for columns in range(8, 61) if sentences(cut(text, columns)) != sentences(text)] == []


@pytest.mark.parametrize(
    ("form", "unticked"),
    [
        (
            "History: ☒ Hypertension ☐ Long-term warfarin ☐ Chronic kidney disease ☐ Previous seizure\n"
            "CT  [x] Deep bleed  [ ] Obstructive hydrocephalus  [ ] Signs of uncal herniation\nGCS 14",
            "warfarin|kidney|seizure|hydrocephalus|herniation",
        ),
        (
            "既往史：☑高血压 □长期口服华法林 □慢性肾衰竭 □癫痫\n"
            "CT：☑脑出血 □急性梗阻性脑积水 □中线移位伴脑疝\nGCS 14分",
            "[华法林肾衰竭癫痫积水疝]",
        ),
    ],
)
def test_an_empty_box_affirms_nothing_at_any_width(form, unticked):
    for columns in range(24, 90):
        view = lay_out(wrapped(form, columns)).text
        assert not re.search(unticked, re.sub(r".*\?", "", view)), columns
        assert re.search("hypertension|高血压", view) and "gcs 14" in view, columns


# Each field's options, then a statement under the form. The word in braces shows that its phrase was read.
FORMS = [
    (
        {
            "History: ": ["Long-term {warfarin}", "Chronic {kidney} disease", "Previous {seizure}", "{Diabetes}"],
            "CT findings: ": ["Obstructive {hydrocephalus}", "Signs of uncal {herniation}", "{Spot} sign"],
        },
        "Takes {aspirin} 75 mg daily.",
    ),
    (
        {
            "既往史：": ["长期口服{华法林}", "慢性{肾衰竭}", "{癫痫}", "{糖尿病}"],
            "CT：": ["急性梗阻性{脑积水}", "中线移位伴{脑疝}", "破入{脑室}"],
        },
        "口服{阿司匹林}100mg。",
    ),
]


@pytest.mark.parametrize(("fields", "statement"), FORMS, ids=["en", "zh"])
@pytest.mark.parametrize("option", ["{box} {words}", "{words} {box}"])
def test_a_wrapped_form_affirms_what_is_ticked_and_nothing_else(fields, statement, option):
    random = Random(7)
    for _ in range(100):
        boxes = random.choice([("☐", "☒"), ("□", "☑"), ("[ ]", "[x]")])
        ticked = {words: random.random() < 0.4 for options in fields.values() for words in options}
        lines = [
            label + " ".join(option.format(box=boxes[ticked[one]], words=one) for one in random.sample(options, 3))
            for label, options in fields.items()
        ]
        form = "\n".join([*lines, statement])
        text = wrapped(re.sub("[{}]", "", form), random.randint(30, 90))
        affirmed = re.sub(r"[^\n,]*\?", "", lay_out(text).text)
        for words, is_ticked in (ticked | {statement: True}).items():
            assert (re.split("[{}]", words)[1].lower() in affirmed) == (is_ticked and words in form), text


def test_wrapping_changes_at_most_two_plans_in_a_hundred(prose, advisor, statuses):
    random, changed = Random(2), 0
    for text in random.sample(prose, 100):
        plain, other = advisor.plan(text), advisor.plan(wrapped(text, random.randint(30, 120)))
        changed += (plain.scope, statuses(plain)) != (other.scope, statuses(other))
    assert changed <= 2


def test_statements_on_lines_of_their_own_are_seldom_joined(prose):
    meant = kept = 0
    for text in Random(3).sample(prose, 300):
        lines = [line.strip() for line in re.split(r"\.(?:\s+|$)|[。\n]", text) if line.strip()]
        meant += len(lines)
        kept += len(lay_out("\n".join(lines)).text.split("\n"))
    assert kept >= 0.99 * meant


def test_invisible_characters_and_ligatures_change_nothing(prose):
    random = Random(4)
    for text in random.sample(prose, 100):
        marked = "".join(one + random.choice("\xad\u200b\u2060\ufeff") * (random.random() < 0.1) for one in text)
        assert lay_out(marked.replace("fi", "ﬁ").replace("fl", "ﬂ")).text == lay_out(text).text


def test_a_terminals_colours_are_no_part_of_the_note():
    layout = lay_out("\x1b[32m67F\x1b[0m, on \x1b[1;31mwarfarin\x1b(B\x1b[m\x1b[K.")
    assert (layout.text, quoted(layout, "warfarin")) == ("67f, on warfarin.", "warfarin")


# Signs that mean something to some step of layout.
SIGNS = [*"\n\t |:?☐☒✓■○_*#->([/.。\r\v\u2028\u200bİﬁ²①", "[ ]", "[x]", "<br>", "&#10;", "**", "1.", "No", "\n\n"]


@pytest.mark.parametrize(
    "repeated", ["_", " ", "\t", "| ", "☐ a ", "☐ a\n", "a: ", "- a\n", "1. ", "(a ", "血", "a,\n"]
)
def test_the_time_taken_is_linear_in_the_length(repeated):
    def seconds(length):
        text = f"Seizure: ☒ No x{repeated * (length // len(repeated))}b\nc"
        return timeit(lambda: lay_out(text).blocks, timer=process_time, number=1)

    short = min(seconds(2000) for _ in range(3))
    assert any(seconds(32_000) < 3 * 16 * short for _ in range(3))


@pytest.mark.parametrize("signs", [None, SIGNS], ids=["words", "signs"])
def test_jumbled_forms_and_tables_keep_valid_offsets(signs):
    random = Random(5)
    pieces = [re.findall(r"\w+|\W", text) for text, _ in VIEWS]
    for _ in range(400):
        parts = [*random.choice(pieces), "\n", *random.choice(pieces)]
        for _ in range(random.randint(1, 5)):
            at = random.randrange(len(parts))
            parts[at : at + random.randint(0, 2)] = random.choices(signs or random.choice(pieces))
        layout = lay_out(text := "".join(parts))
        for start in range(0, len(layout.text), 7):
            first, last = layout.to_original(start, start + random.randint(1, 30))
            assert 0 <= first < last <= len(text)
            assert all(0 <= begin < end <= start for begin, end in layout.context_at(start))
        assert all(block.text and block.text == text[slice(*block.original)] for block in layout.blocks)


@pytest.mark.parametrize("text", ["Meds\n\x00\n[ ] warfarin", "诊断：1.\n○\n 2.高血压", "■\n\t- 400"])
def test_a_line_or_a_list_item_with_no_words_is_harmless(text):
    layout = lay_out(text)
    assert all(begin < end for start in range(len(layout.text)) for begin, end in layout.context_at(start))


@pytest.mark.parametrize(
    ("text", "words", "source"),
    [
        ("Takes war-\nfarin.", "warfarin", "war-\nfarin"),
        ("atrial ﬁbrillation", "fibrillation", "ﬁbrillation"),
        ("INR &gt;8", ">8", "&gt;8"),
        ("Shift (mm): 2", "2 mm", "2"),
        ("Shift (mm): 2", "mm", "2"),
        ("Hb\tINR\n135\t3.1", "inr 3.1", "3.1"),
        ("Test\tRange\tResult\nINR\t0.8-1.2\t3.6", "inr 3.6", "INR\t0.8-1.2\t3.6"),
        ("Seizure: ☐ Yes ☒ No", "no", "No"),
    ],
)
def test_the_view_points_at_the_original(text, words, source):
    assert quoted(lay_out(text), words) == source


def test_what_is_left_out_has_no_place_in_the_view_but_keeps_its_block():
    layout = lay_out("Drugs: ☐ warfarin ☒ aspirin")
    assert layout.from_original(9, 17) is None
    assert layout.text[slice(*layout.from_original(20, 27))] == "aspirin"
    boxes = [(one.text, one.ticked, one.row_heading, bool(one.view)) for one in layout.blocks if one.ticked is not None]
    assert boxes == [("☐ warfarin", False, "Drugs", False), ("☒ aspirin", True, "Drugs", True)]


def test_blocks_have_kinds_lead_ins_and_headings():
    layout = lay_out("## Risks\n- death\n\nHe is awake.\nAge: 58\nTest\tResult\nINR\t3.6")
    blocks = {block.text: block for block in layout.blocks}
    kinds = [blocks[text].kind for text in ("Risks", "- death", "He is awake.", "Age: 58", "3.6")]
    assert kinds == ["heading", "list item", "paragraph", "form field", BlockKind.TABLE_CELL]
    assert layout.text[slice(*blocks["- death"].lead_in)] == "risks"
    assert (blocks["3.6"].row_heading, blocks["3.6"].column_heading) == ("INR", "Result")


@pytest.mark.parametrize(
    ("text", "words", "context"),
    [
        ("Allergies:\nPenicillin\nLabetalol\nHeparin", "heparin", ["allergies:"]),
        ("Allergies:\nPenicillin\n\nOn warfarin.", "warfarin", []),
        ("Allergies:\nPenicillin\nCurrent treatment: warfarin", "warfarin", ["current treatment:"]),
        ("Family history:\nMother: stroke\nFather: ICH", "ich", ["family history:", "father:"]),
        ("FAMILY HISTORY\nStroke.\nMEDICATIONS\nWarfarin\nAspirin", "aspirin", ["medications"]),
        ("no headache\nwarfarin 5 mg", "warfarin", []),
        ("GCS 15. Risks explained:\n1. Herniation\n2. Seizures", "seizures", ["risks explained:"]),
        ("Risks include\n- death\nGCS 14", "gcs", []),
        ("## Drugs\n- Stopped:\n  - apixaban\n- aspirin", "apixaban", ["drugs", "stopped:"]),
        ("## Drugs\n- Stopped:\n  - apixaban\n- aspirin", "aspirin", ["drugs"]),
        ("神清。告知家属风险：1.再出血；2.脑疝。现嗜睡。", "脑疝", ["告知家属风险:"]),
        ("三、鉴别诊断：1.蛛网膜下腔出血：多头痛。2.脑梗死：可昏迷。", "昏迷", ["三、鉴别诊断:"]),
        ("（2）家族史\n父亲脑出血\n体格检查\n神清", "脑出血", ["(2)家族史"]),
    ],
)
def test_a_place_is_governed_by_its_heading_and_lead_in(text, words, context):
    layout = lay_out(text)
    assert [layout.text[start:end] for start, end in layout.context_at(layout.text.rindex(words))] == context


@pytest.mark.parametrize(
    ("text", "count"),
    [("No sig. shift, approx. 5 mL, Dr. Lee", 1), ("Bleed not sig. Takes warfarin", 2), ("No hx. warfarin", 2)],
)
def test_an_abbreviation_ends_no_sentence(text, count):
    assert Note(text).sentence_at(len(text) - 1) + 1 == count


def test_a_table_that_would_grow_past_reason_stays_as_it_is():
    text = "\t".join(["Test"] + ["08:00"] * 50) + "\n" + "a" * 500 + "\t1" * 50
    assert lay_out(text).text == fold(text)


def test_spans_and_evidence_are_in_the_original(advisor):
    text = "**CT:** left thalamic haemorrhage. Takes war\xadfarin.\n\t08:00\t12:00\nINR\t3.1\t3.1"
    spans, result = advisor.read(text)
    assert spans == advisor.tagger.tag(text) == sorted(spans, key=lambda span: span.start)
    assert [text[span.start : span.end] for span in spans].count("INR") == 1
    assert [quote.text for quote in result.findings["warfarin"].evidence] == ["war\xadfarin"]


def test_a_form_with_nothing_ticked_has_no_findings(advisor):
    assert advisor.plan("☐ Warfarin ☐ Seizure").findings == {}
