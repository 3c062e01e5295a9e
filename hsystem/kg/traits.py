"""The yes-or-no properties of a concept that change how it is read or used."""

from enum import StrEnum


class Trait(StrEnum):
    """Each value is the property's name in Turtle, as in `c:gcs hs:fleeting true`."""

    # Finding it in a note.
    BACK_UP = "backUp"  # Too dangerous to miss, so its names are also sought without the tagger.
    DECOY = "decoy"  # Holds the name of another concept and is something else, as "disc herniation" is.
    LOOKED_UP = "lookedUp"  # Sought by name wherever the tagger marked nothing.
    EXACT_NAME = "exactName"  # Its name replaces an overlapping mention that links to nothing.
    VITAL_SIGN = "vitalSign"  # Its name, just before a value, outweighs the tagger's label.
    LANDMARK = "landmark"  # Words that mark a stage of the stay, such as arrival or discharge.
    NURSING = "nursing"  # A nursing measure, read from its words alone.
    SAID_IN_WORDS = "saidInWords"  # Given by a word such as "massive" beside the bleed or the shift.

    # Linking words to it.
    MUST_BE_NAMED = "mustBeNamed"  # A mention with its label and none of its words is a false alarm.
    WHOLE_MENTION = "wholeMention"  # Its name must be all of the mention: "urine glucose" is not glucose.
    OWN_LABEL_ONLY = "ownLabelOnly"  # Not linked from a mention with a similar label.
    COMPOUNDS = "compounds"  # Also found inside longer words, as in "hemicerebellar".
    FILLER = "filler"  # Words that may stand in a mention and name nothing.
    NEVER_GUESSED = "neverGuessed"  # Never linked by similarity.

    # Its values.
    WHOLE = "whole"  # A whole number.
    MANY = "many"  # A choice that can hold several options at once.
    CLASSED = "classed"  # Given as a named class, such as Child-Pugh B.
    DERIVED = "derived"  # Worked out from other findings, so a user cannot set it.
    UNIT_SLIPS = "unitSlips"  # A unit that makes the value impossible is ignored: 36.2 °F is Celsius.
    NEEDS_NAME_OR_UNIT = "needsNameOrUnit"  # A number with neither counts only if the note has no other.
    IN_SPINAL_FLUID = "inSpinalFluid"  # Also measured in spinal fluid, under the same name.

    # Denials.
    OWN_POLARITY = "ownPolarity"  # Its words hold their own denial, as "no pulse" does.
    DENIES_BROADER = "deniesBroader"  # Denying it denies its broader concepts too.
    DENIED_WITH_CLASS = "deniedWithClass"  # Denying a broader class denies it too.
    DOUBTED_IF_DENIED = "doubtedIfDenied"  # Uncertain if the record both affirms and denies it.
    DENIAL_OUTWEIGHS_DESCRIPTION = "denialOutweighsDescription"  # A denial by name beats a description of it.

    # Time.
    FLEETING = "fleeting"  # The latest value counts, and one from before arrival is not the present state.
    CONSTANT = "constant"  # The first value counts.
    CANNOT_CHANGE = "cannotChange"  # A second, different value is a contradiction.
    CAN_RESOLVE = "canResolve"  # A newer denial ends it.
    REVOCABLE = "revocable"  # A wish that may have been withdrawn.
    LASTING = "lasting"  # A lesion that still holds if it is in the past history.
    EPISODIC = "episodic"  # A disease that no longer holds if it is in the past history.
    RUNS_ON = "runsOn"  # A time since an event, which grows from one document to the next.
    OUTDATES = "outdates"  # After it, an earlier bedside value is out of date.
    RELIEVES_PRESSURE = "relievesPressure"  # After this operation, earlier signs of mass effect are out of date.
    MASKED_BY_SEDATION = "maskedBySedation"  # Under sedation, the last value from before it counts.
    ALARMING = "alarming"  # Never set aside as later course, unless the stay is surely over.
    GIVEN_AFTER_BLEEDS = "givenAfterBleeds"  # A drug that may have been started after the bleed.

    # The bleed.
    NEUROLOGICAL = "neurological"  # With it in the note, a bare "haematoma" is the brain's.
    OTHER_BLEED = "otherBleed"  # An intracranial bleed that is not intracerebral.
    HAS_OWN_SITE = "hasOwnSite"  # A site or size beside it is not the haematoma's.
    COMPLICATION = "complication"  # Named in the diagnosis line.

    # Reasoning.
    COMMONPLACE = "commonplace"  # Says nothing of the cause, so it is left out of the comparison with causes.
    ASKED_IF_ESTIMATED = "askedIfEstimated"  # Still asked for when an estimate bounds it.
    ESTIMATED_FOR_SCORES = "estimatedForScores"  # Its estimates serve the scores, and not the rules.


# A narrower concept has these too.
INHERITED = frozenset(
    {Trait.BACK_UP, Trait.NEUROLOGICAL, Trait.OTHER_BLEED, Trait.HAS_OWN_SITE, Trait.RELIEVES_PRESSURE}
)
