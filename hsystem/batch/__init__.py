"""Many notes."""
