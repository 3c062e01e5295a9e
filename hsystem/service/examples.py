"""What the OpenAPI description shows, and its page sends."""

from base64 import b64encode

NOTE = "68F, sudden headache 2 hours ago. BP 196/104, GCS 12. CT: left thalamic haemorrhage, 12 mL."
DOCUMENT_REFERENCE = {
    "resourceType": "DocumentReference",
    "status": "current",
    "subject": {"reference": "Patient/example"},
    "content": [{"attachment": {"contentType": "text/plain", "data": b64encode(NOTE.encode()).decode()}}],
}
HOOK_CALL = {
    "hook": "patient-view",
    "hookInstance": "6f1c2b0e-8d55-4a47-9c1e-3b7a5d2e9f10",
    "context": {"userId": "Practitioner/example", "patientId": "example"},
    "prefetch": {"notes": {"resourceType": "Bundle", "type": "searchset", "entry": [{"resource": DOCUMENT_REFERENCE}]}},
}
