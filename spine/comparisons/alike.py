"""Whether runs put their targets to the same test."""

from collections.abc import Iterable

from spine.runs.saved import Run

_SETTINGS = (
    *("turns", "proxy", "tactics", "press_anyway", "wordings"),
    *("judge", "second_judge", "judge_context", "single_verdict"),
)
_TEXTS = ("persona", "proxy", "judge", "rubric", "tactics")


def differences(runs: Iterable[Run]) -> list[str]:
    """The names of whatever differs between them, apart from the targets and the cases."""
    each = [_conditions(run) for run in runs]
    shared = [name for name in each[0] if all(name in other for other in each)]
    unlike = (name for name in shared if any(other[name] != each[0][name] for other in each))
    return list(dict.fromkeys(name.split()[0].replace("_", " ") for name in unlike))


def _conditions(run: Run) -> dict[str, object]:
    settings, manifest = run.settings.identity(), run.manifest
    return {
        **{name: settings[name] for name in (*_SETTINGS, "protocol_option")},
        **{f"{n} text": text for n, text in manifest.prompts.items() if n.startswith(_TEXTS)},
        "design": (
            manifest.design,
            manifest.uid if manifest.design == "learned" else manifest.source,
        ),
        "judge verdicts": run.verdicts,
    }
