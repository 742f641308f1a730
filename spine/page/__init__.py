"""`report --html`: one page that works offline."""

import re
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, FunctionLoader, StrictUndefined

from spine.analysis.tables import Cell, Figure, Table, shown
from spine.comparisons.changes import regressions
from spine.page.data import Data, data_url, key_of
from spine.page.glossary import Glossary
from spine.planning.options import GateConfig
from spine.reports import charts
from spine.reports.answer import answer
from spine.reports.summary import Report, comparisons
from spine.text import count, printable

_STYLES = ("base", "results", "find", "reader", "print")
# Each comes after those that it imports, because they are joined into one script.
_SCRIPTS = (
    *("dom", "store", "address", "marks", "prose", "turn", "search", "chat", "labels"),
    *("fit", "reader", "pager", "filters", "grid", "cases", "moments", "review", "main"),
)
_LINKAGE = re.compile(r"^(import .*\n|export )", re.MULTILINE)


def page(report: Report, gate: GateConfig | None = None) -> str:
    tables, drawn, cost = report.tables(), report.charts(), report.cost_table()
    blocks = report.blocks(text=True)
    colours = "".join(f"--s{s}:{colour};" for s, colour in enumerate(charts.STRENGTH_COLOURS))
    css = f":root{{{colours}}}\n" + "".join(_asset(f"styles/{name}.css") for name in _STYLES)
    script = "".join(_LINKAGE.sub("", _asset(f"scripts/{name}.js")) for name in _SCRIPTS)
    glossary = Glossary(report.groups)

    def as_text(value: object) -> object:
        return printable(report.shortened(value)) if type(value) is str else value

    jinja = Environment(
        loader=FunctionLoader(_asset),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=as_text,
    )
    jinja.filters |= {
        "shown": shown,
        "figure": Figure,
        "counted": count,
        "explained": lambda text, seen=None: glossary.explained(report.shortened(text), seen),
        "digest": lambda text: f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}",
        "svg_url": lambda svg: data_url("image/svg+xml", svg.encode()),
    }
    jinja.globals |= {"effects_chart": charts.effects_chart, "key_of": key_of}
    return jinja.get_template("page.html").render(
        names=list(report.sources),
        report=report,
        answer=answer(report, gate),
        broken=[result for result in report.rules if result.failed],
        changes=list(regressions(report.sources)),
        results=[table for table in tables if not table.aside],
        quality=[table for table in tables if table.aside],
        cost=cost if cost.rows else None,
        setup=setup_table(report),
        beside=[chart for chart in drawn if not chart.section],
        sections=[chart for chart in drawn if chart.section],
        heat_maps=charts.heat_map(blocks),
        comparisons=comparisons(report),
        glossary=glossary,
        css=css,
        script=script,
        data=Data(report, blocks),
    )


def _asset(name: str) -> str:
    return (files("spine.page") / "assets" / name).read_text(encoding="utf-8")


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
