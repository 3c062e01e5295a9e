"""FHIR R4: a patient's record in, a result out."""

from hsystem.formats.fhir.bundle import plan_as_fhir, to_bundle, to_resources
from hsystem.formats.fhir.planning import plan_record
from hsystem.formats.fhir.record import FhirRecord, read_record

__all__ = ["FhirRecord", "plan_as_fhir", "plan_record", "read_record", "to_bundle", "to_resources"]
