"""A lexicon finds the same phrases, whichever script it met first."""

from itertools import permutations

import pytest

from hsystem.core.folding import fold
from hsystem.kg.lexicon import Lexicon, tokenise

PHRASES = ["CT", "CT血管造影", "腦疝", "oedema", "Babinski（+）", "β blocker"]
FOUND = {
    "CT: edema, Babinski(+), on a β-blocker": ["CT", "oedema", "Babinski（+）", "β blocker"],
    "CT血管造影示脑疝，复查CT": ["CT血管造影", "腦疝", "CT"],
    "": [],
}


@pytest.mark.parametrize("texts", list(permutations(FOUND)))
def test_earlier_searches_change_no_match(texts):
    lexicon = Lexicon((phrase, phrase) for phrase in PHRASES)
    for text in texts:
        assert [entry for match in lexicon.find(tokenise(fold(text))) for entry in match.entries] == FOUND[text]
