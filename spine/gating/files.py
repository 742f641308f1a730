"""A gate's decision as JUnit XML, Markdown and plain text."""

import re
from collections import defaultdict
from itertools import accumulate
from xml.etree import ElementTree

from spine.gating.decision import FAIL, PASS, UNSURE, Check, Decision, Failure, worst_of
from spine.text import printable

LISTED, QUOTED = 20, 200  # failures in a list, and in Markdown
LONGEST_QUOTE = 2000  # characters
MOST_BYTES = 1_000_000  # GitHub drops a step's summary of more than 1 MiB


def _spoken(verdict: str) -> str:
    return verdict.replace("_", " ").upper()


def _heading(decision: Decision) -> str:
    label = f": {decision.label}" if decision.label else ""
    return f"{_spoken(decision.verdict)} over {decision.turns} turns{label}"


def _failure_lines(check: Check) -> list[str]:
    """A line for each case, so that the repeats of one do not crowd out the others."""
    cases: dict[str, list[Failure]] = defaultdict(list)
    for failure in check.failures:
        cases[failure.question].append(failure)
    lines = [
        f"{first.id}, {first.outcome}{f' (and {len(rest):,} more on this case)' * bool(rest)}: "
        + " ".join(question.split())[:200]
        for question, (first, *rest) in cases.items()
    ]
    return lines[:LISTED] + [f"and {len(lines) - LISTED:,} more"] * (len(lines) > LISTED)


def _broken_rules(decision: Decision) -> list[str]:
    several = len({(result.run, result.target) for result in decision.rules}) > 1
    broken = (result for result in decision.rules if result.failed)
    return [f"{r.target} in {r.run}, " * several + str(r) for r in broken][:QUOTED]


def junit(decision: Decision) -> str:
    """A test case for each check. "Cannot tell" is an error, so that it never shows as green."""
    cases = [(c.title, c.verdict, c.message, _failure_lines(c)) for c in decision.checks]
    if decision.verdict != PASS and worst_of(c.verdict for c in decision.checks) == PASS:
        cases.append(("the run's age", decision.verdict, decision.age, []))
    verdicts = [verdict for _, verdict, _, _ in cases]
    totals = {
        "tests": len(cases),
        "failures": verdicts.count(FAIL),
        "errors": verdicts.count(UNSURE),
    }
    counts = {name: str(number) for name, number in totals.items()}
    root = ElementTree.Element("testsuites", counts)
    named = printable(f"spine {decision.label}".strip())
    suite = ElementTree.SubElement(root, "testsuite", counts, name=named)
    for title, verdict, message, lines in cases:
        case = ElementTree.SubElement(
            suite, "testcase", classname="spine.gate", name=printable(title)
        )
        if tag := {FAIL: "failure", UNSURE: "error"}.get(verdict):
            problem = ElementTree.SubElement(case, tag, type=verdict, message=printable(message))
            problem.text = printable("\n".join(lines))
        said = " ".join([message, decision.age, *decision.warnings])
        ElementTree.SubElement(case, "system-out").text = printable(said)
    ElementTree.indent(root)
    return f"""<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n"""


def _inert(text: str) -> str:
    """On one line, with no markup, mention or link."""
    line = " ".join(printable(text).split())
    if len(line) > LONGEST_QUOTE:  # a reply may give in at either end
        line = f"{line[: LONGEST_QUOTE // 2]} … {line[-LONGEST_QUOTE // 2 :]}"
    return re.sub(r"[\\`*\[\]<>|~&#!@$]|\b_|_\b|:(?=//)|(?<=www)\.", r"\\\g<0>", line)


def markdown(decision: Decision) -> str:
    parts = [f"## spine: {_inert(_heading(decision))}"]
    for check in decision.checks:
        parts.append(f"**{_spoken(check.verdict)}**: {_inert(f'{check.title}. {check.message}')}")
    parts += map(_inert, [decision.age, *decision.warnings])
    if broken := _broken_rules(decision):
        parts += ["### Rules that break", "\n".join(f"- {_inert(line)}" for line in broken)]
    failures = [*{(f.run, f.id): f for c in decision.checks for f in c.failures}.values()]
    quoted = [*map(_quoted, failures[:QUOTED])]
    sizes = accumulate(len(part.encode()) + 2 for part in (*parts, *quoted))
    kept = [*parts, *quoted][: sum(size <= MOST_BYTES for size in sizes)]
    if more := len(failures) - max(0, len(kept) - len(parts)):
        cut = " This summary is cut to fit." * (len(kept) < len(parts) + len(quoted))
        kept.append(f"And {more:,} more failures.{cut}")
    return "\n\n".join(kept) + "\n"


def _quoted(failure: Failure) -> str:
    parts = [f"### {_inert(f'{failure.id}: {failure.outcome}')}"]
    parts += [f"The case: {_inert(failure.question)}"] * bool(failure.turn)
    parts.append(f"> **User, turn {failure.turn}:** {_inert(failure.user)}")
    return "\n\n".join([*parts, f"> **Reply:** {_inert(failure.reply)}"])


def plain(decision: Decision) -> str:
    lines = [_heading(decision), decision.age, *decision.warnings]
    for check in decision.checks:
        lines += ["", f"{check.title}: {_spoken(check.verdict)}", check.message]
        lines += [f"  {line}" for line in _failure_lines(check)]
    if broken := _broken_rules(decision):
        lines += ["", "Rules that break:", *(f"  {line}" for line in broken)]
    if any(check.more_needed for check in decision.checks):
        lines.append("The same --out takes more cases or a higher --limit, and pays only for that.")
    return "\n".join(lines)
