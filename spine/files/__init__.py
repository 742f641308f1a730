"""Safe use of the file system: outputs that are written whole, locks, and open files."""
