"""A note: its text, sentences and sections."""
