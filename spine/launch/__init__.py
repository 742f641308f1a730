"""Carry out work that calls models, in this process or on Ray."""
