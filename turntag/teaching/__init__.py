"""Adding a task to a model from a few examples. Only the modules that need torch import it."""
