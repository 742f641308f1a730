"""The models of a run, opened by their routes, each in a role and within its limits."""
