"""The values that every layer passes around: items, messages, turns, prompts and settings."""
