"""One name for each resource of a Bundle, however it is referred to; and the check that all are one patient's."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from hsystem.core.errors import InputError
from hsystem.formats.fhir.inputs import BundleEntry, Identified, Owned, Reference, Resource, parse

_RESTFUL = re.compile(r"(?:^|/)([A-Z][A-Za-z]+/[^/]+)(?:/_history/[^/]+)?$")
_REFERENCE = re.compile(r"([A-Z][A-Za-z]+/|urn:|https?:)\S+")


class Index:
    def __init__(self, entries: Sequence[BundleEntry]) -> None:
        listed = [entry for entry in entries if entry.resource]
        # A resource with no id is named by its place, as in "Observation #3".
        self.named = [(name_of(e) or f"{e.resource['resourceType']} #{n}", e.resource) for n, e in enumerate(listed, 1)]
        self._resources = dict(self.named)
        self._contained: dict[int, tuple[object, dict[str, dict[str, Any]]]] = {}
        self._aliases = {e.full_url: name for e, (name, _) in zip(listed, self.named, strict=True) if e.full_url}
        for name, patient in self.all("Patient"):
            self._aliases |= {one.model_dump_json(): name for one in parse(Identified, patient).identifier}

    def all(self, *kinds: str) -> list[tuple[str, dict[str, Any]]]:
        return [(name, resource) for name, resource in self.named if resource["resourceType"] in kinds]

    def key(self, reference: Reference) -> str | None:
        """One spelling for the relative, absolute, versioned, urn:uuid and logical references to a resource."""
        if target := reference.reference:
            return None if target.startswith("#") else self._key(target)  # That means nothing outside its resource.
        if reference.identifier and reference.identifier.value:
            return self._aliases.get(logical := reference.identifier.model_dump_json()) or logical
        return None

    def find(self, target: str, within: Mapping[str, Any]) -> dict[str, Any] | None:
        if target.startswith("#"):
            if id(within) not in self._contained:
                inner = {f"#{one.get('id')}": one for one in reversed(parse(Owned, within).contained)}
                self._contained[id(within)] = within, inner  # Kept, so that its id is not used again.
            return self._contained[id(within)][1].get(target)
        return self._resources.get(self._key(target))

    def _key(self, target: str) -> str:
        return self._aliases.get(target) or (restful[1] if (restful := _RESTFUL.search(target)) else target)

    def one_patient(
        self, resources: Iterable[Mapping[str, Any]], asked_for: str | None
    ) -> tuple[Reference | None, tuple[str, dict[str, Any]] | None]:
        """How the resources refer to their patient; and the Patient with its name, if it is at hand."""
        owned = [(parse(Owned, resource).owner, resource) for resource in resources]
        patients = self.all("Patient")
        for owner, resource in owned:
            if (owner.reference or "").startswith("#") and (inner := self.find(owner.reference or "", resource)):
                # Named by all that it says, since its own id is only a label within the resource.
                patients.append((uuid5(NAMESPACE_URL, json.dumps(inner | {"id": None}, sort_keys=True)).urn, inner))
        names = {asked_for, *(self.key(owner) for owner, _ in owned), *(name for name, _ in patients)}
        if len(names - {None}) > 1:
            raise InputError("the resources are not all of one patient: send each patient's alone")
        name = asked_for or next((name for name, _ in self.all("Patient") if is_reference(name)), None)
        given = next((owner for owner, _ in owned if self.key(owner)), Reference(reference=name) if name else None)
        return given, next(iter(patients), None)


def name_of(entry: BundleEntry) -> str | None:
    resource = parse(Resource, entry.resource)
    return f"{resource.resource_type}/{resource.id}" if resource.id else entry.full_url


def is_reference(name: str) -> bool:
    return bool(_REFERENCE.fullmatch(name))
