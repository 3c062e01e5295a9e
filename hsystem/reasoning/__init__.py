"""From findings to a diagnosis and a plan."""
