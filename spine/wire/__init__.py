"""One call over HTTP: the client, the chat format, what it used, and how it can fail."""
