"""The `hsystem` command."""
