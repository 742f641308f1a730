"""`http:FILE`: a bot behind an endpoint that a small file describes."""
