"""From mentions to findings."""
