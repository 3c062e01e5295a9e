"""What a plan returns. `Result.model_dump()` is the JSON that `docs/result.md` describes."""

from typing import Literal

from pydantic import BaseModel, Field

Language = Literal["zh", "en"]
Scope = Literal["ich", "suspected", "other"]
Status = Literal["recommended", "consider", "not_indicated", "avoid", "needs_information"]
# Why a finding is not certain; `docs/result.md` defines each.
Doubt = Literal[
    "stated",
    "unsure",
    "cue",
    "similarity",
    "ambiguous",
    "unconfirmed",
    "order",
    "outdated",
    "later",
    "conflict",
    "unplaced",
]
ClockStatus = Literal["met", "late", "due", "overdue", "unknown"]
PartKind = Literal[
    "picture",
    "scanned_page",
    "object",
    "comment",
    "character",
    "document",
    "resource",
    "unit",
    "time",
    "search",
    "server",
]
Value = bool | int | float | str | list[str]

ADVISED: tuple[Status, ...] = ("recommended", "consider")


class Evidence(BaseModel, frozen=True):
    start: int
    end: int
    text: str
    document: int | None = 0  # Its index in the list as given.
    resource: str | None = None  # In place of a document, the coded entry whose words these are.


class Reading(BaseModel, frozen=True):
    value: Value
    evidence: list[Evidence]


class Finding(BaseModel, frozen=True):
    value: Value
    certain: bool = True
    doubt: Doubt | None = None
    origin: Literal["note", "record", "user"] = "note"
    evidence: list[Evidence] = []
    cues: list[Evidence] = []  # The words that deny or doubt it.
    others: list[Reading] = []  # What else the note says of it.
    contradicted: bool = False
    conflicts_with: list[str] = []  # The findings that it cannot hold with.
    by_similarity: bool = False  # The words match no label; the concept is a guess.


class Cause(BaseModel, frozen=True):
    cause: str
    weight: float  # Of its strongest rule that holds.
    similarity: float
    score: float


class Diagnosis(BaseModel, frozen=True):
    text: str
    icd10: str | None = None
    likely_cause: str | None = None
    causes: list[Cause] = []


class Alert(BaseModel, frozen=True):
    alert: str
    text: str
    findings: list[str]


class FilePart(BaseModel, frozen=True):
    """Something in a file that is not in the text made from it."""

    kind: PartKind
    count: int = 1
    pages: list[int] = Field(default=[], fail_fast=True)  # Of a PDF, from 1.
    names: list[str] = Field(default=[], fail_fast=True)  # Of a record system's resources or searches.


class Unread(FilePart, frozen=True):
    text: str


class Question(BaseModel, frozen=True):
    finding: str
    text: str
    settles: list[str]
    evidence: list[Evidence] = []  # The words that could not be trusted.


class Source(BaseModel, frozen=True):
    name: str
    citation: str
    doi: str | None
    section: str
    grade: str
    verified: bool
    borrowed: bool


class ScoreItem(BaseModel, frozen=True):
    label: str
    low: float | None  # Its points. An input of a formula has none.
    high: float | None
    findings: list[str]
    missing: list[str]


class Outcome(BaseModel, frozen=True):
    label: str
    low: float  # Per cent.
    high: float
    text: str
    source: Source


class Score(BaseModel, frozen=True):
    low: float
    high: float
    missing: list[str]
    label: str
    shown: bool  # It bears on the diagnosis. If not, it has no category and no outcome.
    items: list[ScoreItem]
    formula: str | None
    category: str | None
    outcome: Outcome | None
    conventions: list[str]
    source: Source | None


class Criterion(BaseModel, frozen=True):
    criterion: str
    label: str
    met: bool | None
    text: str
    findings: list[str]
    missing: list[str]
    source: Source


class Predictor(BaseModel, frozen=True):
    finding: str
    label: str
    value: Value | None
    text: str
    figures: list[str]  # The study's own: one for each level that is still possible.


class Study(BaseModel, frozen=True):
    study: str
    label: str
    measure: str  # The item of the plan that it bears on.
    summary: str
    outside: list[str]  # Why the study would have left this patient out.
    missing: list[str]  # What is still needed to tell.
    predictors: list[Predictor]
    conventions: list[str]
    source: Source


class Reason(BaseModel, frozen=True):
    rule: str
    weight: float
    veto: bool
    findings: list[str]
    condition: str | None  # What must still prove true for the rule to apply.
    text: str
    conventions: list[str]
    local: bool  # Added or changed by an overlay.
    source: Source


class Agent(BaseModel, frozen=True):
    agent: str
    label: str
    status: Status
    dose: str | None
    done: bool
    allergy: bool
    missing: list[str]
    checks: list[str]
    reasons: list[Reason]


class Weight(BaseModel, frozen=True):
    low: float
    high: float
    consider_at: float
    recommend_at: float


class Flip(BaseModel, frozen=True):
    finding: str
    value: float
    status: Status
    text: str


class PlanItem(BaseModel, frozen=True):
    measure: str
    label: str
    group: str
    status: Status
    urgent: bool
    done: bool
    advice: list[str]
    weight: Weight
    missing: list[str]
    checks: list[str]
    agents: list[Agent]
    reasons: list[Reason]
    elsewhere: dict[str, Status]  # The profiles that would decide otherwise.
    flip: Flip | None


class SimilarCase(BaseModel, frozen=True):
    id: str
    similarity: float
    done: dict[str, bool]


class RiskInput(BaseModel, frozen=True):
    name: str  # The model's column.
    label: str
    finding: str | None  # The key that it was read from.
    value: Value | None
    imputed: bool
    shap: float  # With the baseline, these add up to the probability.
    evidence: list[Evidence]


class Risk(BaseModel, frozen=True):
    model: str
    outcome: str
    assuming: str | None  # An input not yet decided, such as surgery, gives one estimate for each case.
    probability: float | None
    declined: str | None  # Why there is no probability.
    simulated: bool
    baseline: float
    inputs: list[RiskInput]


class DocumentRead(BaseModel, frozen=True):
    document: int
    name: str | None
    time: str | None  # As given, or from its heading.
    past: bool  # It tells of an earlier illness, so only what lasts was taken from it.


class Point(BaseModel, frozen=True):
    value: Value
    time: str | None
    evidence: list[Evidence]


class Trend(BaseModel, frozen=True):
    finding: str
    label: str
    text: str
    points: list[Point]  # Oldest first.


class Change(BaseModel, frozen=True):
    """Advice that the newest document has changed."""

    measure: str
    before: Status | None
    now: Status | None
    findings: list[str]  # Those behind it that changed.
    text: str


class Clock(BaseModel, frozen=True):
    clock: str
    label: str
    status: ClockStatus
    due: str | None
    done: str | None
    text: str
    source: Source


class Versions(BaseModel, frozen=True):
    hsystem: str
    model: str
    graph: str


class Result(BaseModel, frozen=True):
    schema_version: Literal[1] = 1
    language: Language
    guideline: str
    scope: Scope
    diagnosis: Diagnosis
    alerts: list[Alert]
    unread: list[Unread] = []
    unrecognised: list[Evidence] = []  # Drugs that link to no concept, and so count for nothing in the plan.
    documents: list[DocumentRead] = []  # Oldest first, unless there is only one, with no time.
    findings: dict[str, Finding]
    unknown: list[str] = []  # The findings that the user set to unknown.
    scores: dict[str, Score]
    questions: list[Question]
    plan: list[PlanItem]
    trends: list[Trend] = []
    changes: list[Change] = []
    clocks: list[Clock] = []
    criteria: list[Criterion] = []
    studies: list[Study] = []
    risks: list[Risk] = []
    similar_cases: list[SimilarCase] = []
    versions: Versions
    notice: str
