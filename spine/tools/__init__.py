"""The commands around a run: draft, shrink, review, calibrate, sample, plan and check."""
