"""The user's own bot, as a Python function or behind an HTTP endpoint."""
