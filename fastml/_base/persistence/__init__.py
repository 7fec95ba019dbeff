"""What a model file holds, and reading older versions of it."""
