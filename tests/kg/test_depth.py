import pytest

from hsystem import Advisor, HsystemError
from hsystem.kg.prefixes import PREFIXES

RULE = "a hs:Rule ; hs:measure m:mri ; hs:weight 5 ; hs:statement s:D8 ; hs:when"


@pytest.mark.parametrize("shared", [0, 20])
def test_conditions_may_be_40_levels_deep_and_no_more(shared, tmp_path):
    """The inner levels may be a condition that another rule has used already."""

    def nested(levels):
        lines = [f"@prefix {short}: <{iri}> ." for short, iri in PREFIXES.items()]
        lines += [f"when:n{level} hs:not {f'when:n{level - 1}' if level else 'c:ivh'} ." for level in range(levels)]
        lines += [f"r:a {RULE} when:n{shared} .", f"r:b {RULE} when:n{levels - 1} ."]
        (overlay := tmp_path / "local.ttl").write_text("\n".join(lines))
        return overlay

    assert Advisor(ontology=nested(40)).plan("CT: left thalamic haemorrhage.").scope == "ich"
    with pytest.raises(HsystemError, match="over 40 levels deep"):
        Advisor(ontology=nested(41))


def test_a_condition_that_doubles_at_each_level_is_refused(tmp_path):
    lines = [f"@prefix {short}: <{iri}> ." for short, iri in PREFIXES.items()]
    lines += [f"when:n{n + 1} hs:anyOf when:n{n}, [ hs:allOf when:n{n}, c:sah ] ." for n in range(18)]
    (overlay := tmp_path / "local.ttl").write_text(
        "\n".join([*lines, "when:n0 hs:not c:ivh .", f"r:a {RULE} when:n18 ."])
    )
    with pytest.raises(HsystemError, match=r"line \d+: .* over 10,000 comparisons"):
        Advisor(ontology=overlay)
