"""One conversation: the turn loop, its saved calls and the budget that they draw on."""
