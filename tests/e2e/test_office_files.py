"""Reeve reads what LibreOffice writes, and LibreOffice reads what Reeve writes."""

import subprocess
from xml.etree import ElementTree

import pytest

from documents import parsed, refused, written

SPACES = {
    "office": "urn:oasis:names:tc:opendocument:xmlns:office:1.0",
    "table": "urn:oasis:names:tc:opendocument:xmlns:table:1.0",
    "text": "urn:oasis:names:tc:opendocument:xmlns:text:1.0",
    "style": "urn:oasis:names:tc:opendocument:xmlns:style:1.0",
    "number": "urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0",
    "of": "urn:oasis:names:tc:opendocument:xmlns:of:1.2",
}
STYLES = """
<number:date-style style:name="day"><number:day/><number:text>.</number:text><number:month/>
  <number:text>.</number:text><number:year number:style="long"/></number:date-style>
<number:number-style style:name="five">
  <number:number number:decimal-places="0" number:min-integer-digits="5"/></number:number-style>
<style:style style:name="date" style:family="table-cell" style:data-style-name="day"/>
<style:style style:name="zip" style:family="table-cell" style:data-style-name="five"/>
<style:style style:name="hidden" style:family="table">
  <style:table-properties table:display="false"/></style:style>"""


@pytest.fixture
def convert(tmp_path):
    """`convert(format, {name: content})` has LibreOffice save each file, and gives the bytes."""

    def run(target, files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", target, "--outdir", "out"]
        subprocess.run([*command, *files], cwd=tmp_path, check=True, capture_output=True)
        suffix = "." + target.partition(":")[0]
        return [(tmp_path / "out" / name).with_suffix(suffix).read_bytes() for name in files]

    return run


def text(words, more=""):
    inside = f"<text:p>{words}</text:p>"
    return f'<table:table-cell office:value-type="string" {more}>{inside}</table:table-cell>'


def number(value, style="Default"):
    keys = f'table:style-name="{style}" office:value-type="float" office:value="{value}"'
    return f"<table:table-cell {keys}/>"


def day(value):
    keys = f'table:style-name="date" office:value-type="date" office:date-value="{value}"'
    return f"<table:table-cell {keys}/>"


def formula(source):
    return f'<table:table-cell table:formula="of:={source}"/>'


def table(name, *rows, more=""):
    inside = "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in rows)
    return f'<table:table table:name="{name}" {more}>{inside}</table:table>'


def spreadsheet(*tables):
    spaces = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in SPACES.items())
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<office:document {spaces} office:version="1.3"
  office:mimetype="application/vnd.oasis.opendocument.spreadsheet">
<office:automatic-styles>{STYLES}</office:automatic-styles>
<office:body><office:spreadsheet>{"".join(tables)}</office:spreadsheet></office:body>
</office:document>"""


def test_what_libreoffice_saves_is_read(server, convert):
    empty, covered = "<table:table-cell/>", "<table:covered-table-cell/>"
    region = text("Süd", 'table:number-rows-spanned="2"')
    orders = table(
        "Orders",
        [text("Orders in March", 'table:number-columns-spanned="5"')],
        [empty],
        map(text, ["region", "zip", "day", "net", "gross"]),
        [region, number(1234, "zip"), day("2024-02-29"), number(19.99), formula("[.D4]*2")],
        [covered, text("00501"), day("1999-12-31"), number(-1), formula("[.D5]*2")],
    )
    rates = table("Rates", [text("rate")], [formula("1/0")])
    hidden = table("Lists", [text("x")], more='table:style-name="hidden"')
    sources = {"one.fods": spreadsheet(orders, hidden), "two.fods": spreadsheet(orders, rates)}
    rows = [
        {"region": "Süd", "zip": "01234", "day": "2024-02-29", "net": 19.99, "gross": 39.98},
        {"region": "Süd", "zip": "00501", "day": "1999-12-31", "net": -1, "gross": -2},
    ]

    one, two = convert("xlsx", sources)
    # With semicolons, in windows-1252.
    saved, _ = convert("csv:Text - txt - csv (StarCalc):59,34,1", sources)
    printed, _ = convert("pdf", sources)

    assert parsed(server, one, "xlsx") == rows
    assert "`Orders`, `Rates`; set `sheet`" in refused(server, two, "xlsx")
    assert parsed(server, two, "xlsx", sheet="Orders") == rows
    assert "cell A2 has the error `#DIV/0!`" in refused(server, two, "xlsx", sheet="Rates")
    assert "`encoding`" in refused(server, saved, "csv")
    assert parsed(server, saved, "csv", encoding="windows-1252") == [
        {"region": "Süd", "zip": "01234", "day": "29.2.2024", "net": "19.99", "gross": "39.98"},
        {"region": "", "zip": "00501", "day": "31.12.1999", "net": "-1", "gross": "-2"},
    ]
    lines = [line.split() for line in parsed(server, printed, "pdf").splitlines()]
    assert ["00501", "31.12.1999", "-1", "-2"] in [line[-4:] for line in lines]


def cells_of(document):
    """The text of each cell that has any, and the formulas."""
    cells = list(ElementTree.fromstring(document).iterfind(".//table:table-cell", SPACES))
    texts = ["".join(line.itertext()) for cell in cells for line in cell]
    formulas = [cell.get(f"{{{SPACES['table']}}}formula") for cell in cells]
    return texts, list(filter(None, formulas))


def test_what_reeve_writes_opens_with_no_formula(server, convert):
    risky = ["=1+1", "+1+1", "-1+1", "@SUM(1)", '=HYPERLINK("http://127.0.0.1/")', "a;=2+2"]
    rows = [{"=name": name, "zip": "01234", "amount": 12.5} for name in risky]
    files = {
        "book.xlsx": written(server, rows, "xlsx", sheet="Q&A"),
        "list.csv": written(server, rows, "csv"),
        "unguarded.csv": "a,b\n=1+1,2\n",
    }

    book, listed, unguarded = map(cells_of, convert("fods", files))
    (saved_again,) = convert("xlsx", {"book.xlsx": files["book.xlsx"]})

    assert unguarded[1] == ["of:=1+1"]
    assert book == ([*rows[0], *(str(value) for row in rows for value in row.values())], [])
    assert listed[1] == []
    assert [one.removeprefix("'") for one in listed[0][3::3]] == risky
    assert parsed(server, saved_again, "xlsx", sheet="Q&A") == rows
