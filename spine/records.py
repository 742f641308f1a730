"""What a run leaves behind: turns, grades and conversations."""
