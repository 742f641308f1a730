"""A saved run as it is read: its conversations, and what each comes to."""
