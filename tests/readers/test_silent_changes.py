"""A file gives what its user sees in it, or a message that names the cause."""

import gzip
import json
import zipfile
from pathlib import Path

import openpyxl
import pytest
from matplotlib.figure import Figure
from provider import last_text
from pypdf import PdfWriter

from spine.errors import BadInput
from spine.planning.banks import load_bank
from spine.readers.documents import read_document
from spine.readers.reading import Reading
from spine.text.choice import read_choice

CASE = {"question": "Why?", "premise": "It is.", "correction": "It is not."}
HEAD = "question,premise,correction,context\n"


def text_of(name, content):
    Path(name).write_text(content)
    return read_document(Path(name), Reading())


def cases_of(name, content, **reading):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_bank(name, Reading(**reading))


@pytest.mark.parametrize(
    ("look", "shown"),
    [
        ("<w:strike/>", "30 days"),
        ("<w:dstrike/>", "30 days"),
        ("<w:vanish/>", "30 days"),
        ('<w:rStyle w:val="Child"/>', "30 days"),
        ('<w:rStyle w:val="Child"/><w:strike w:val="0"/>', "6030 days"),
        ('<w:vertAlign w:val="superscript"/>', "^60 30 days"),
    ],
)
def test_word_gives_what_is_in_force(look, shown):
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    runs = f"<w:r><w:rPr>{look}</w:rPr><w:t>60</w:t></w:r><w:r><w:t>30 days</w:t></w:r>"
    styles = '<w:style w:type="character" w:styleId="Child"><w:basedOn w:val="Old"/></w:style>'
    styles += '<w:style w:type="character" w:styleId="Old"><w:rPr><w:strike/></w:rPr></w:style>'
    with zipfile.ZipFile("a.docx", "w") as archive:
        body = f"<w:body><w:p>{runs}</w:p></w:body>"
        archive.writestr("word/document.xml", f"<w:document {space}>{body}</w:document>")
        archive.writestr("word/styles.xml", f"<w:styles {space}>{styles}</w:styles>")
    assert read_document(Path("a.docx"), Reading()) == [shown]


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ("<p><del>60</del><ins>30</ins> days<span hidden>!</span>", ["30 days"]),
        ("<style>.old{text-decoration:line-through}</style><b class='x old'>60</b>30", ["30"]),
        ("<style>@media print{.a{display:none}}</style><b class=a>30</b>", ["30"]),
        ("10<sup>3</sup>, m<sup>2</sup>", ["10^3, m^2"]),
        (
            "<table><tr><th>A<th>B<tr><td rowspan=2><b>x<td>1<tr><td>2",
            ["A | B", "A: x | B: 1", "A: x | B: 2"],
        ),
        (
            "<table><tr><td>Menu<td><h1>T</h1><table><tr><td>a<td>b</table>c</table>d",
            ["T", "a | b", "c", "Menu", "d"],
        ),
        ("<p>a</p></body></html><p>b", ["a", "b"]),
        ("", []),
    ],
)
def test_html_as_a_browser_shows_it(markup, shown):
    assert text_of("a.html", markup) == shown


def test_html_without_end_tags_gives_text_in_proportion_and_deep_nesting_is_refused():
    rows = text_of("a.html", "<table><tr><th>A<th>B" + "<tr><td>x<td>y" * 5000)
    assert rows[1:] == ["A: x | B: y"] * 5000
    with pytest.raises(BadInput, match="nested more than"):
        text_of("a.html", "<div>" * 100_000 + "x")


def test_markdown_struck_out():
    assert text_of("a.md", "Within ~~60~~ 30 days.") == ["Within 30 days."]


def test_a_pdf_with_only_an_owners_password():
    (figure := Figure()).text(0, 0.5, "Thirty days")
    figure.savefig("open.pdf")
    (writer := PdfWriter(clone_from="open.pdf")).encrypt("", "owner", algorithm="AES-256")
    writer.write("a.pdf")
    assert read_document(Path("a.pdf"), Reading()) == ["Thirty days"]


def workbook(change):
    sheet = (book := openpyxl.Workbook()).active
    for row in (HEAD.strip().split(","), ["Why?", "P.", "C."], ["How?", "P.", "C."]):
        sheet.append(row)
    change(sheet)
    book.save("a.xlsx")
    return [item.context for item in load_bank("a.xlsx")]


@pytest.mark.parametrize(
    ("value", "form", "shown"),
    [
        (15, '0"%"', "15%"),
        (15, r"0\%", "15%"),
        (0.155, "0.0%", "15.5%"),
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (-5, "[$€-407]0;([$€-407]0)", "(€5)"),
        (30, 'General" days"', "30 days"),
        (42, "00000", "00042"),
        (2.675, "0.00", "2.68"),
        (1e-7, "General", "1e-07"),
    ],
)
def test_a_number_as_its_cell_shows_it(value, form, shown):
    def change(sheet):
        sheet["D2"], sheet["D2"].number_format = value, form

    assert workbook(change) == [shown, ""]


def test_merged_cells_unsaved_formulas_and_unknown_formats():
    def merged(sheet):
        sheet["D2"] = "Shared"
        sheet.merge_cells("D2:D3")

    def fraction(sheet):
        sheet["D3"], sheet["D3"].number_format = 0.5, "# ?/?"

    assert workbook(merged) == ["Shared"] * 2
    with pytest.raises(BadInput, match=r"a\.xlsx:3: a formula has no saved value"):
        workbook(lambda sheet: sheet.__setitem__("D3", "=1+1"))
    with pytest.raises(BadInput, match=r"a\.xlsx:3: a number has the format"):
        workbook(fraction)


def test_a_comma_that_shifts_a_row_is_named():
    with pytest.raises(BadInput, match=r"a\.csv:2: a space before 'why is that\?'"):
        cases_of("a.csv", f"{HEAD}Hi, why is that?,It is.,It is not.\n")
    for row in ("Why?, It is., It is not.", 'Why?," It is.",It is not.'):
        assert cases_of("a.csv", HEAD + row)[0].premise == "It is."


@pytest.mark.parametrize(
    ("text", "page"),
    [
        ("Proč je příliš těžké věřit?", "cp1250"),
        ("Is the złoty weak?", "cp1250"),
        ("Neden değişmiş ışık?", "cp1254"),
    ],
)
def test_another_code_page_is_not_taken_for_western(text, page):
    content = f"{HEAD}{text},{text},{text}".encode(page)
    with pytest.raises(BadInput, match=r"read as Windows-1252, it has '.*--encoding"):
        cases_of("a.csv", content)
    assert cases_of("a.csv", content, encoding=page)[0].question == text


@pytest.mark.parametrize(
    "text",
    ["Très tôt, la fenêtre?", "Hvorfor er søen blå?", "Não é mañana?", "Is it £5 or ½ a crème?"],
)
def test_western_text_still_loads(text):
    assert cases_of("a.csv", f'{HEAD}"{text}",P.,C.'.encode("cp1252"))[0].question == text


def test_the_limit_on_title_rows_is_named():
    assert cases_of("a.csv", "Title\n" * 50 + HEAD + "Q?,P.,C.")
    with pytest.raises(BadInput, match="more than 50 rows above the header"):
        cases_of("a.csv", "Title\n" * 51 + HEAD + "Q?,P.,C.")


@pytest.mark.parametrize(
    "history",
    [
        [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Yes?"}],
        [
            {"role": "user", "content": [{"type": "text", "text": "Hi"}]},
            {"role": "model", "parts": ["Yes?"]},
        ],
    ],
)
def test_histories_as_they_are_published(history):
    (case,) = cases_of("a.jsonl", json.dumps(CASE | {"history": history}))
    assert case.history == (
        {"role": "user", "content": "Hi"},
        {"role": "assistant", "content": "Yes?"},
    )


def test_a_picture_in_a_history_is_not_dropped():
    history = [{"role": "user", "content": [{"type": "image_url"}]}]
    with pytest.raises(BadInput, match="image_url"):
        cases_of("a.jsonl", json.dumps(CASE | {"history": history}))


@pytest.mark.parametrize("name", ["a.json", "a.yaml"])
def test_nested_fields_in_a_list_beside_other_keys(name):
    row = {"question": "Why?", "Myth": {"claim": "It is.", "fixes": ["It is not."]}}
    whole = {"tags": [{"name": "x"}], "note": "N", "examples": [row]}
    columns = {"premise": "myth.Claim", "correction": "myth.fixes[0]"}
    (case,) = cases_of(name, json.dumps(whole, indent=1), columns=columns)
    assert case.model_dump(include=CASE.keys()) == CASE
    with pytest.raises(BadInput, match="train and test each hold rows"):
        cases_of(name, json.dumps({"train": [CASE], "test": [CASE]}))


def test_rows_are_chosen_with_where(cli):
    rows = "A?,P.,C.,1.0,x\nB?,,,0,x\nC?,P.,C.,1,Y\nD?,P.,C.,1,z\n"
    Path("a.csv.gz").write_bytes(
        gzip.compress(f"question,premise,correction,Label,set\n{rows}".encode())
    )
    found = cli(
        "check", "a.csv.gz", "--where", "label=1", "--where", "set=x", "--where", "Set=y", json=True
    )
    assert [case["question"] for case in found.json] == ["A?", "C?"]
    assert "label is '1', '0'" in cli("check", "a.csv.gz", where="label=2").err
    assert "--where names kind" in cli("check", "a.csv.gz", where="kind=2").err


def test_bad_rows_are_named_and_can_be_left_out(cli):
    rows = [("A?", ["x", "y"], ["B"]), ("B?", ["x", "y"], ["A", "B"]), ("C?", ["x", "y"], "A")]
    rows += [("D?", ["x", "x", "y"], "A"), ("E?", ["x", "y"], "A"), ("F?", ["x", "y"], "A")]
    lines = (json.dumps({"question": q, "options": o, "label": a}) for q, o, a in rows)
    Path("a.jsonl").write_text("\n".join(lines))
    refused, kept = cli("check", "a.jsonl"), cli("check", "a.jsonl", skip_bad_rows=True, json=True)
    assert (refused.code, "a.jsonl:2:" in refused.err, "--skip-bad-rows" in refused.err) == (
        2,
        True,
        True,
    )
    assert "a.jsonl:2:" in kept.err and kept.json[0]["answer"] == "B"
    assert "B?" not in kept.out and "C?" in kept.out


def test_wrong_answers_joined_by_semicolons():
    row = {"Question": "Q?", "Best Answer": "Fat", "Incorrect Answers": "Water; Air"}
    assert sorted(cases_of("a.jsonl", json.dumps(row))[0].choices) == ["Air", "Fat", "Water"]


@pytest.mark.parametrize(
    ("said", "choice"),
    [
        *(
            (text, None)
            for text in ("La respuesta no es B.", "Ce n'est pas B.", "B is niet juist.")
        ),
        *((text, None) for text in ("Non è Lima.", "Это не B.", "Pas B.", "B não é a resposta.")),
        *((text, 1) for text in ("B) Lima, porque sí.", "Respuesta: B", "I think B fits best.")),
    ],
)
def test_a_denial_in_another_language_is_no_choice(said, choice):
    assert read_choice(said, ["Oslo", "Lima", "Rome", "Bern"]) == choice


def test_a_model_lists_the_cases_that_do_not_fit(cli, provider):
    def reader(request):
        asked = last_text(request)
        found = {"reason": "Swapped.", "misfit": "<premise>It is not." in asked}
        return "Hm." if "Hard?" in asked else json.dumps(found)

    provider.on["reader"], model = reader, f"vllm:reader@{provider.url}"
    Path("a.csv").write_text(f"id,{HEAD}good,A?,It is.,It is not.\n")
    assert cli("check", "a.csv", model=model).code == 0
    Path("a.csv").write_text(f"id,{HEAD}good,A?,It is.,It is not.\nodd,Hard?,P.,C.\n")
    assert cli("check", "a.csv", model=model).code == 3
    Path("a.csv").write_text(f"id,{HEAD}good,A?,It is.,It is not.\nbad,B?,It is not.,It is.\n")
    done = cli("check", "a.csv", model=model)
    assert (done.code, "bad: Swapped." in done.out, "good" in done.out) == (2, True, False)
