"""A run's folder on disk: its manifest, journals, labels and later verdicts."""
