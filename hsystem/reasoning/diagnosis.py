"""The diagnosis line."""

from hsystem.core.results import Diagnosis
from hsystem.kg.traits import Trait
from hsystem.reasoning.case import Case
from hsystem.reasoning.causes import Causes
from hsystem.reasoning.sites import name_site
from hsystem.reasoning.wording import Wording


def diagnose(case: Case, causes: Causes | None, wording: Wording) -> Diagnosis:
    language, values, concepts = wording.language, case.known.values, case.graph.terminology.concepts
    if causes is None:
        return Diagnosis(text=wording.phrase(f"scope_{case.scope}", why=case.scope_rule.text[language]))

    sites = values.get("site")
    codes = {concepts[site].icd10 for site in sites} if isinstance(sites, list) else {concepts["ich"].icd10}
    several = len(codes) > 1 or values.get("side") == "bilateral"
    where = [wording.value("side", values["side"])] if "side" in values else []
    if isinstance(sites, list):
        where.append(wording.listed([name_site(site, case.findings.found["site"], wording) for site in sites]))
    parts = [
        wording.phrase("bleed_at", where=wording.listed(where, "space")) if where else case.scope_rule.text[language]
    ]
    if "volume_ml" in values:
        parts.append(wording.value("volume_ml", values["volume_ml"]))
    named = {"ivh"} if sites == ["ventricle"] else set()  # A ventricular bleed is not its own complication.
    complications = [
        concept.key for concept in case.graph.terminology.having(Trait.COMPLICATION) if concept.key not in named
    ]
    present = [key for key in complications if values.get(key) is True]
    idioms = {key: wording.phrase(f"with_{key}") for key in present if f"with_{key}" in case.graph.phrases.texts}
    idioms = {
        key: idiom for key, idiom in idioms.items() if wording.label(key) not in idiom
    }  # 破入脑室, not 伴脑室积血.
    parts += idioms.values()
    if listed := [wording.label(key) for key in present if key not in idioms]:
        parts.append(wording.phrase("with", what=wording.listed(listed)))
    return Diagnosis(
        text=wording.listed([wording.listed(parts, "pause"), causes.text[language]], "semicolon"),
        icd10=concepts["multiple_bleeds"].icd10 if several else codes.pop(),
        likely_cause=causes.likeliest,
        causes=causes.ranking,
    )
