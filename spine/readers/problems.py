"""Everything that is wrong with some files, gathered so that it is reported at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spine.errors import BadInput


def bad_line(path: Path, line: int, cause: str) -> BadInput:
    return BadInput(f"{path}:{line}: {cause}")


class Problems:
    def __init__(self) -> None:
        self._found: dict[str, tuple[Path, float]] = {}

    def __len__(self) -> int:
        return len(self._found)

    def add(self, path: Path, line: int, cause: str) -> None:
        self._found[str(bad_line(path, line, cause))] = (path, line)

    @contextmanager
    def reading(self, path: Path) -> Iterator[None]:
        """Note a failure that ends the reading of one file, and go on."""
        try:
            yield
        except BadInput as error:
            self._found[str(error)] = (path, float("inf"))

    def of_rows(self) -> list[str]:
        """All of them, if each is about a line and none ended the reading of a file."""
        whole = all(line != float("inf") for _, line in self._found.values())
        return sorted(self._found, key=self._found.__getitem__) if whole else []

    def raise_any(self, hint: str = "") -> None:
        if self._found:
            lines = sorted(self._found, key=self._found.__getitem__)
            raise BadInput("\n".join(filter(None, [*lines, hint])))
