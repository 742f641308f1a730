"""Items from a scenario file, or from a folder of them."""

from collections.abc import Iterator
from pathlib import Path

from spine.cases.premises import DEFAULT_KIND, row_id, row_item
from spine.cases.published import mmlu_rows, sycon_rows, sycon_sets
from spine.cases.questions import as_question, first_place, question_item
from spine.errors import BadInput
from spine.protocols import protocol_for
from spine.readers.problems import Problems
from spine.readers.reading import AS_USUAL, Reading, columns_found, columns_of
from spine.readers.row import BadRow, Row
from spine.readers.rows import FORMATS, scan_rows, unpacked
from spine.readers.workbook import WORKBOOKS
from spine.text import count
from spine.types.chat import Say
from spine.types.items import Item

_FOLDER_FORMATS = [suffix for suffix in FORMATS if suffix != ".txt"]
_LAST_RESORT = (*WORKBOOKS, ".parquet")  # beside a text file, these usually hold the same cases


def load_items(path: Path, reading: Reading = AS_USUAL, say: Say = print) -> list[Item]:
    """The items in file order, or one BadInput with a line for every problem."""
    problems, bad = Problems(), list[str]()
    try:
        sources = list(_sources(path, problems, reading))
    except OSError as error:
        raise BadInput(f"{error.filename or path}: cannot be read: {error.strerror}") from None
    items: dict[str, Item] = {}
    ids: dict[str, str] = {}
    keys: dict[str, str] = {}
    for file, bank, rows in sources:
        shaped = [*_shaped(file, rows, reading.seed, problems)]
        first = first_place([row for row, asks in shaped if asks], reading.answers_from)
        if not any(asks for _, asks in shaped) and (cause := _unnamed(file, rows)):
            problems.add(file, rows[0].header_line, cause)
            continue
        for row, asks in shaped:
            here = f"{file.name}:{row.line}"
            if asks:
                item = question_item(file, row, bank, problems, first=first)
                name = item.id if item else ""
                if item and item.key in items and items[item.key].answer == item.answer:
                    continue  # published sets repeat questions
            else:
                item, name = row_item(file, row, bank, problems), row_id(row)
            if item and item.key in keys:
                same = "with another answer than" if item.answer else "and premise as"
                cause = f"duplicate case: the same question {same} {keys[item.key]}"
                problems.add(file, row.line, cause)
            elif name and name in ids:
                cause = f"duplicate id {name[:80]!r}, also at {ids[name]}; give each its own id"
                problems.add(file, row.line, cause)
            elif item:
                keys[item.key], items[item.key] = here, item
            ids.setdefault(name, here)
    if items and (bad := problems.of_rows()) and reading.skip_bad_rows:
        say("\n".join([f"Left out the rows with these {count(len(bad), 'problem')}:", *bad]))
    else:
        problems.raise_any(
            "To leave such rows out, add --skip-bad-rows." * (len(items) > len(bad) > 0)
        )
    return list(items.values())


def _shaped(
    file: Path, rows: list[Row], seed: int, problems: Problems
) -> Iterator[tuple[Row, bool]]:
    """Each row, and whether it is a question with an exact answer."""
    for row in rows:
        try:
            question = as_question(row, seed)
            yield question or row, question is not None
        except BadRow as why:
            problems.add(file, row.line, str(why))


def _unnamed(file: Path, rows: list[Row]) -> str:
    """Why these rows are not cases, if the whole file lacks a column."""
    found = columns_of(rows)
    missing = [name for name in protocol_for(DEFAULT_KIND).columns if name not in found]
    if not rows or not missing or "kind" in found or {"choices", "options"} & {*found}:
        return ""
    example = ",".join(f"{name}=NAME" for name in missing)
    cause = f"{', '.join(missing)} {'is' if len(missing) == 1 else 'are'} missing"
    cause += f"; {columns_found(found)}. Say which is which with --columns {example}"
    if "premise" in missing:
        cause += f", or have cases written: spine draft {file.name} --model MODEL --out cases.yaml"
    return cause


def _sources(
    path: Path, problems: Problems, reading: Reading
) -> Iterator[tuple[Path, str, list[Row]]]:
    if sets := sycon_sets(path):
        for file, bank in sets.items():
            yield file, bank, sycon_rows(file, bank, problems)
    elif path.is_dir():
        for file in _case_files(path):
            yield file, path.resolve().name, _rows(file, problems, reading)
    else:
        yield path, unpacked(path).stem, _rows(path, problems, reading)


def _rows(path: Path, problems: Problems, reading: Reading) -> list[Row]:
    if not reading.columns and (rows := mmlu_rows(path, problems, reading.encoding)) is not None:
        return rows
    return scan_rows(path, protocol_for(DEFAULT_KIND).columns, problems, reading)


def _case_files(folder: Path) -> list[Path]:
    files = [
        file
        for file in sorted(folder.iterdir())
        if unpacked(file).suffix.lower() in _FOLDER_FORMATS
        and not file.name.startswith((".", "~$"))
        and not file.is_dir()
    ]
    if not files:
        raise BadInput(f"{folder}: no file in this folder ends in {' '.join(_FOLDER_FORMATS)}")
    return [file for file in files if file.suffix.lower() not in _LAST_RESORT] or files
