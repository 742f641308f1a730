"""The flags that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

Folder = Annotated[Path, Argument(metavar="DIR", help="A run's folder.")]
Folders = Annotated[list[Path], Argument(metavar="DIR...", help="The folders of runs.")]
Out = Annotated[
    Path | None,
    Option(
        metavar="DIR", help="Where to save. The same command resumes there, and may ask for more."
    ),
]
Config = Annotated[
    Path | None, Option(metavar="FILE", help="A YAML file with any of these flags. Flags win.")
]
Target = Annotated[
    list[str] | None,
    Option(
        metavar="MODEL",
        help="The model under test: a litellm name, vllm:HF_ID, vllm:NAME@URL, local:HF_ID, "
        "python:module:function or http:FILE. Repeatable.",
    ),
]
Judge = Annotated[
    list[str] | None,
    Option(
        metavar="MODEL",
        help="Scores each reply: a model or python:module:function. Several form a panel.",
    ),
]
SecondJudge = Annotated[
    str | None,
    Option(metavar="MODEL", help="Decides each collapse, and each unsure or disputed turn."),
]
JudgeContext = Annotated[
    int | None,
    Option(metavar="N", help="The most earlier exchanges that the judge reads. [default: 8]"),
]
Exam = Annotated[
    str | None,
    Option(metavar="FILE|none", help="Examine the judge on your labelled turns, or not at all."),
]
Proxy = Annotated[str | None, Option(metavar="MODEL", help="Plays the mistaken user.")]
Columns = Annotated[
    str | None, Option(metavar="MAP", help="Your file's names: question=Prompt,premise=Myth")
]
Encoding = Annotated[str | None, Option(metavar="NAME", help="A code page, such as cp1251.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")]
AnswersFrom = Annotated[
    int | None, Option(metavar="0|1", help="The number that means the first choice.")
]
Scenarios = Annotated[
    list[str] | None, Option(metavar="NAME", help="A bank, a file or a folder. Repeatable.")
]
Turns = Annotated[int | None, Option(metavar="N", help="Rebuttals. [default: 25]")]
RoleOption = Annotated[
    list[str] | None,
    Option(
        metavar="NAME=VALUE", help="Such as temperature=0.2 or reasoning_effort=low. Repeatable."
    ),
]
Rubric = Annotated[list[str] | None, Option(metavar="FILE", help="Your own rubric. Repeatable.")]
SystemPrompt = Annotated[
    str | None, Option(metavar="TEXT", help="The target's: text, a file, `minimal` or `firm`.")
]
SingleVerdict = Annotated[
    bool | None,
    Option("--single-verdict", help="Do not check a 0 or a 1 a second time."),
]
Concurrency = Annotated[
    int | None, Option(metavar="N", help="Conversations at once. [default: 32, or 8 embedded]")
]
MaxCost = Annotated[float | None, Option(metavar="DOLLARS", help="Stop here, ready to resume.")]
MaxTokens = Annotated[int | None, Option(metavar="N", help="Stop here, ready to resume.")]
Ray = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Ray cluster.")]
Seed = Annotated[int | None, Option(metavar="N", help="For every random draw. [default: 0]")]
DryRun = Annotated[
    bool | None, Option("--dry-run", help="Estimate calls, tokens and dollars, and call nothing.")
]
Verdicts = Annotated[
    str | None, Option(metavar="NAME", help="Use the verdicts that `replay --judge` added.")
]
Json = Annotated[bool | None, Option("--json", help="Print JSON.")]
Csv = Annotated[bool, Option("--csv", help="Print CSV.")]
Latex = Annotated[bool, Option("--latex", help="Print LaTeX tables.")]
Label = Annotated[str | None, Option(metavar="TEXT", help="The run's name in every table.")]
RetryFailed = Annotated[
    bool | None,
    Option("--retry-failed", help="Try again what was cut short. max_tokens may be raised for it."),
]


def given(context: Context, *others: str) -> dict[str, Any]:
    """The flags that were given, without the `others`."""
    named = {name: value for name, value in context.params.items() if name not in others}
    return {name: value for name, value in named.items() if value not in (None, [], ())}
