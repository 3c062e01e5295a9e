"""An overlay's mistakes are refused at load, with their file and line."""

import re

import pytest

from hsystem import Advisor, HsystemError
from hsystem.kg.graph import KnowledgeGraph
from hsystem.kg.prefixes import PREFIXES
from hsystem.kg.sources import load_graph

HEADER = "".join(f"@prefix {short}: <{iri}> . " for short, iri in PREFIXES.items())
SOUND = 'c:warfarin skos:altLabel "Orfarin"@en ;\n  rdfs:comment """Two\nlines.""" .'
RULE = "r:x a hs:Rule ; hs:measure m:mri ; hs:weight 5 ; hs:statement s:D8"
CUE = 'cue:x a hs:Cue ; rdfs:label "nary a"@en'


def written(folder, turtle, name="local.ttl", newline="\n"):
    """`turtle` begins on line 5."""
    (folder / name).write_text(f"{HEADER}\n{SOUND}\n{turtle}\n{SOUND}\n", "utf-8", newline=newline)
    return folder / name


@pytest.mark.parametrize(
    ("turtle", "complaint"),
    [
        (f'{CUE} ;\n hs:effect "absnet" .', 'unknown effect, "absnet"'),
        (f'{CUE} ; hs:effect "stop" ;\n hs:ends "absnet" .', "unknown ends"),
        (f'{CUE} ; hs:effect "none" ;\n hs:rulesOut "negated" .', "unknown rulesOut"),
        (f'{CUE} ; hs:effect "absent" ;\n hs:target c:vomiting .', "needs a label"),
        ("r:hunch a hs:Rule ; hs:measure m:mri ; hs:weight 5 .", "rule:hunch> needs a statement"),
        (f"{RULE} ;\n hs:when c:nonesuch .", "nonesuch"),
        (f"{RULE} ;\n hs:when c:asthama .", "did you mean c:asthma"),
        (f'{RULE} ;\n hs:when "c:asthma" .', "with no quotes"),
        (f"{RULE} ;\n hs:when m:mri .", "depend on each other"),
        (f"{RULE} ; hs:when when:loop .\n when:loop hs:not when:loop .", "holds itself"),
        (f"{RULE} ; hs:when [ hs:finding c:gcs ; hs:atMost 8 ;\n hs:below 7 ] .", "cannot have hs:below beside"),
        (f'{RULE} ; hs:when [ hs:finding c:site ;\n hs:is "lobar" ] .', "hs:is needs"),
        (f"{RULE} ; hs:when [ hs:finding c:site ;\n hs:is c:coma ] .", "needs a value that site can have"),
        (f"{RULE} ;\n hs:profile profile:nice .", "is not a profile"),
        (f"{RULE} ;\n hs:scope c:lobar .", "as its scope"),
        (f"{RULE} ; hs:agent c:pcc ;\n hs:scope c:scope_other .", "follows its measure"),
        ("r:mri_for_cause hs:wieght 3 .", "did you mean hs:weight"),
        ("r:mri_for_cuase hs:weight 3 .", "is not in the graph .* did you mean r:mri_for_cause"),
        ("<urn:hsytem:rule:mri_for_cause> hs:weight 3 .", "is not in the graph"),
        ("r:mri_for_cause <urn:hsystem:schema#weight> 3 .", "is not a property"),
        ('r:mri_for_cause hs:weight "high" .', "needs a number"),
        ("r:mri_for_cause hs:weight 3,\n 5 .", "two values"),
        ('r:mri_for_cause hs:disabled "yes" .', "needs true or false"),
        ('r:mri_for_cause hs:text "Order an MRI" .', "with its language"),
        ("r:pressure_already_low hs:weight 3 .", "does nothing beside hs:veto"),
        ("m:mri hs:weight 3 .", "hs:weight does nothing on m:mri"),
        ("m:mri hs:considerAt 20 .", "no higher than its recommendAt"),
        ('m:mri hs:group "imaging" .', "unknown group"),
        ("m:mri hs:doneBy m:eeg .", "m:eeg is not a concept"),
        ("when:evacuated hs:disabled true .", "does nothing"),
        ("when:hypotension hs:below 100 .", "cannot have hs:below beside hs:anyOf"),
        ('c:warfarin skos:altLable "Waran"@en .', "did you mean skos:altLabel"),
        ("c:x a hs:Flag ;\n skos:broader c:anticoagulnt .", "did you mean c:anticoagulant"),
        ("c:x a hs:Flg .", "did you mean hs:Flag"),
        ('phrase:if hs:text "If {what}: {advice}"@en .', "not one of: advice, condition"),
        ("[] hs:formatVersion 2 .", "newer hsystem"),
        ("r:x a ;", ""),
    ],
)
def test_a_mistake_is_refused_with_its_file_and_line(turtle, complaint, tmp_path):
    """Each mistake is on the last line of its Turtle."""
    path, line = written(tmp_path, turtle), 5 + turtle.count("\n")
    with pytest.raises(HsystemError, match=f"^{re.escape(str(path))}, line {line}: .*{complaint}"):
        KnowledgeGraph(source=load_graph([path]))


@pytest.mark.parametrize(
    "turtle", [f'{CUE} ; hs:effect "absent" ;\n hs:target "VOMITTING" .', '\nc:vomiting hs:mentionedAs "vomiting" .']
)
def test_a_label_that_the_tagger_lacks_is_refused(turtle, tmp_path):
    sound, faulty = written(tmp_path, "", "first.ttl"), written(tmp_path, turtle, newline="\r\n")
    with pytest.raises(HsystemError, match=r"local\.ttl, line 6: the tagger has no label .* did you mean VOMITING"):
        Advisor(ontology=[faulty, sound])
    load_graph([faulty]).check_labels(["VOMITTING", "vomiting"])  # As a hospital's own model might have them.


def test_the_commands_refuse_in_one_line(command, tmp_path):
    path = written(tmp_path, f'{CUE} ; hs:effect "absent" ; hs:target "VOMITTING" .')
    for arguments in ["plan", "-"], ["kg", "check"]:
        done = command(*arguments, "--ontology", path, stdin=b"CT: thalamic bleed.")
        assert (done.returncode, done.stderr.count("\n"), "local.ttl, line 5" in done.stderr) == (2, 1, True)


def test_an_export_is_no_overlay(command, tmp_path):
    export = command("kg", "export").stdout
    older = export.replace("hs:caution", "hs:grave")
    for turtle in export, older:
        (tmp_path / "graph.ttl").write_text(turtle, "utf-8")
        with pytest.raises(HsystemError, match=r"graph\.ttl is a whole graph"):
            load_graph([tmp_path / "graph.ttl"])


@pytest.mark.parametrize(
    ("turtle", "status"),
    [
        ("when:sbp_150_to_220 hs:above 140 .", "recommended"),
        ("when:sbp_150_to_220 hs:anyOf c:thalamus .", "recommended"),
        ("when:hypotension hs:finding c:sbp ; hs:below 146 .", "avoid"),
        ("r:pressure_in_range hs:veto true .", "avoid"),
    ],
)
def test_a_bound_or_a_form_takes_the_place_of_ours(turtle, status, tmp_path, statuses):
    given = {"ich": True, "site": "thalamus", "volume_ml": 5, "age": 60, "gcs": 15, "sbp": 145}
    result = Advisor(ontology=written(tmp_path, turtle)).plan("Seen today.", findings=given)
    assert statuses(result)["antihypertensive"] == status


def test_one_overlay_may_use_what_a_later_one_declares(tmp_path):
    first = written(tmp_path, f"{RULE} ; hs:when c:gout .", "first.ttl")
    second = written(tmp_path, 'c:gout a hs:Flag ; skos:prefLabel "gout"@en, "痛风"@zh .', "second.ttl")
    assert "gout" in KnowledgeGraph(source=load_graph([first, second])).terminology.concepts
