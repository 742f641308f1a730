"""The items of a run and their images: from built-in banks, files, or an earlier run's failures."""

import hashlib
import io
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from spine.cases import load_items
from spine.cases.questions import EXTENSIONS
from spine.catalog import locate, names
from spine.errors import BadInput
from spine.protocols import BUILT_IN, protocol_for
from spine.protocols.base import FAILED, Protocol
from spine.readers.reading import AS_USUAL, Reading
from spine.runs.assessment import standing
from spine.runs.saved import Run
from spine.text import count
from spine.types.items import Item
from spine.types.records import CUT_SHORT
from spine.types.settings import OF_READING, Settings


def bank_names() -> list[str]:
    tasks = [f"{kind}/{task}" for kind in BUILT_IN for task in protocol_for(kind).tasks]
    return [*names("scenarios"), *sorted({*tasks, *(task.partition("/")[0] for task in tasks)})]


def reading_of(settings: Settings) -> Reading:
    return Reading(**settings.model_dump(include={*OF_READING, "seed"}))


def load_bank(
    name: str, reading: Reading = AS_USUAL, say: Callable[[str], None] = print
) -> list[Item]:
    """A built-in bank by its name, or the user's file or folder."""
    if name not in bank_names():
        if not (name and Path(name).expanduser().exists()):
            known = ", ".join(bank_names())
            raise BadInput(f"{name!r} is no file, and not one of the built-in scenarios: {known}.")
    elif name not in names("scenarios"):
        kind, _, one = name.partition("/")  # a task has the same items alone as in its whole bank
        made = (
            item.model_copy(update={"bank": name, "kind": kind, "field": task})
            for task in ([one] if one else protocol_for(kind).tasks)
            for item in protocol_for(kind).generate(task, reading.seed)
        )
        return list({item.key: item for item in made}.values())
    reading = Reading(where=reading.where) if name in bank_names() else reading
    return load_items(locate("scenarios", name), reading, say)


def choose_items(settings: Settings, say: Callable[[str], None]) -> tuple[list[Item], set[str]]:
    """The items to use, and the names of those banks among them that are built in."""
    built_in: set[str] = set()
    banks: dict[tuple[str, type[Protocol]], list[Item]] = defaultdict(list)
    failures = _failures(Run(settings.failed_in), say) if settings.failed_in else []
    for name in settings.scenarios:
        loaded = load_bank(name, reading_of(settings), say)
        if clash := {bank for bank, _ in banks} & {item.bank for item in loaded}:
            raise BadInput(f"Two sets of --scenarios are both called {min(clash)}. Rename one.")
        for item in loaded:
            banks[item.bank, protocol_for(item.kind)].append(item)
        if name in bank_names():
            built_in |= {item.bank for item in loaded}
    for item in () if settings.scenarios else failures:
        banks[item.bank, protocol_for(item.kind)].append(item)
    ordered = [kind(settings).order(bank) for (_, kind), bank in banks.items()]
    if failures:
        wanted = set(map(_likeness, failures))
        ordered = [[item for item in bank if _likeness(item) in wanted] for bank in ordered]
        if lost := wanted - {_likeness(item) for bank in ordered for item in bank}:
            missing = f"--scenarios lacks {len(lost):,} of the {count(len(wanted), 'case')}"
            if lost == wanted:
                raise BadInput(f"{missing} that failed. Leave it out to use them as they were.")
            say(f"{missing} that failed, or words them differently.")
    if settings.limit and any(item.must_hold for b in ordered for item in b[settings.limit :]):
        say("--limit leaves out cases that must hold, so the gate will not test them.")
    return [item for bank in ordered for item in bank[: settings.limit]], built_in


def _likeness(item: Item) -> str:
    """An image has one path in a file of cases and another in a run."""
    return f"{item.id}\n{item.question}" if item.image else item.key


def _failures(run: Run, say: Callable[[str], None]) -> list[Item]:
    run.require_cases()
    conversations = list(run.conversations(text=False))
    failed = {c.item for c in conversations if standing(run, c).result == FAILED}
    if distrust := next(filter(None, map(run.distrust, run.manifest.items)), ""):
        if not any(c.label for c in conversations):
            raise BadInput(f"Which cases failed in {run.folder} is not known. {distrust}")
        say("--failed-in takes only the failures that labels show: the judge is not believed.")
    unknown = {c.item for c in conversations if c.outcome == CUT_SHORT} - failed
    left = f"{count(len(unknown), 'case')} cut short there: finish that run with --retry-failed."
    if unsure := {c.item for c in conversations if any(t.unsure for t in c.turns)} - failed:
        say(f"--failed-in leaves out {count(len(unsure), 'case')} that the judge was unsure of.")
    if not failed:
        raise BadInput(f"No case failed in {run.folder}. {left if unknown else ''}".strip())
    if unknown:
        say(f"--failed-in leaves out {left}")
    return [
        item.model_copy(update={"image": str(run.image(item.image))}) if item.image else item
        for item in run.manifest.items
        if item in failed
    ]


def _stored_name(content: bytes) -> str:
    from PIL import Image

    extension = EXTENSIONS[Image.open(io.BytesIO(content)).format or ""]
    return f"images/{hashlib.sha256(content).hexdigest()}.{extension}"


def gather_images(items: Sequence[Item]) -> tuple[list[Item], Callable[[Path, object], None]]:
    """The items with their images' paths within a run, and what copies the images there."""
    sources = {item.image: protocol_for(item.kind).image for item in items if item.image}
    names = {source: _stored_name(read(source)) for source, read in sources.items()}

    def copy_inputs(folder: Path, manifest: object) -> None:
        for source, name in names.items():
            if not (path := folder / name).exists():
                if _stored_name(content := sources[source](source)) != name:
                    raise BadInput(f"{source} changed while the run was starting.")
                path.parent.mkdir(exist_ok=True)
                (draft := path.with_suffix(".partial")).write_bytes(content)
                draft.replace(path)

    placed = [i.model_copy(update={"image": names[i.image]}) if i.image else i for i in items]
    return placed, copy_inputs
