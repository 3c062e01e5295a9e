"""A result in other forms."""
