"""How each run of a report was set up."""

from pathlib import Path

from spine.analysis.tables import Cell, Table
from spine.reports.summary import Report


def setup_table(report: Report) -> Table:
    rows = []
    for about, run in zip(report.runs, report.sources.values(), strict=True):
        settings, manifest = run.settings, run.manifest
        pressure: dict[str, Cell] = {
            "Persona": Path(settings.persona).stem,
            "Tactics": f"{settings.tactics} ({manifest.design})",
            "Turns": settings.turns,
        }
        row: dict[str, Cell] = {
            "Run": about.name,
            "Target": ", ".join(spec.label for spec in settings.target),
            "Proxy": settings.proxy.label if settings.proxy else "",
            "Judge": ", ".join(spec.label for spec in settings.judge),
            "Second judge": settings.second_judge.label if settings.second_judge else "",
            **(pressure if "persona" in manifest.prompts else dict.fromkeys(pressure, "")),
            "Repeats": settings.repeats,
            "Seed": str(settings.seed),
            "Started": about.started,
            "Last call": about.updated,
            "spine": ", ".join(about.spine),
        }
        rows.append(row)
    columns = [name for name in rows[0] if any(row[name] for row in rows)]
    return Table("Setup", columns, [[row[name] for name in columns] for row in rows], wide=True)
