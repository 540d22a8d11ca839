"""CSV files and workbooks give the clean file's rows, or name the key that settles them."""

from documents import archive, parsed, refused, sheet, workbook

CLEAN = 'zip,name,amount\n01234,"Müller, Jörg",12.50\n10115,"Line\nand ""quote""",-3\n'
ROWS = [
    {"zip": "01234", "name": "Müller, Jörg", "amount": "12.50"},
    {"zip": "10115", "name": 'Line\nand "quote"', "amount": "-3"},
]


def separated_by(delimiter):
    return CLEAN.replace(", ", "\0").replace(",", delimiter).replace("\0", ", ")


def test_csv_as_it_is_saved(server):
    ends = CLEAN.replace("Line\n", "\0")
    saved = {
        "clean": CLEAN,
        "with a mark": "\ufeff" + CLEAN,
        "semicolons": separated_by(";"),
        "semicolons, so no quotes": separated_by(";").replace('"Müller, Jörg"', "Müller, Jörg"),
        "bars": separated_by("|"),
        "a hint": "sep=:\r\n" + separated_by(":"),
        "Excel's Unicode text": separated_by("\t").encode("utf-16"),
        "big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
        "Windows": ends.replace("\n", "\r\n").replace("\0", "Line\n"),
        "an old Mac": ends.replace("\n", "\r").replace("\0", "Line\n"),
        "no last line end": CLEAN.rstrip(),
        "a title": "Sales report\n" + CLEAN,
        "a padded title": "Sales,,\nMarch,,\n,,\n" + CLEAN,
        "a title with a comma": "Sales, March\n\n" + separated_by(";"),
        "empty rows": "\n\n" + CLEAN.replace("\n10115", "\n,,\n\n10115") + ",,\n \n",
        "an empty first column": ends.replace("\n", "\n,").replace("\0", "Line\n").join(",\n"),
        "a last separator": ends.replace("\n", ",\n").replace("\0", "Line\n"),
        "the header again": CLEAN.replace("10115", "zip,name,amount\n10115"),
        "a model's answer": f"```csv\n{CLEAN}```\n",
        "spaces after commas": separated_by(", "),
    }

    assert {name: parsed(server, text, "csv") for name, text in saved.items()} == dict.fromkeys(
        saved, ROWS
    )
    latin = CLEAN.encode("cp1252")
    assert parsed(server, latin, "csv", content_type="text/csv; charset=windows-1252") == ROWS
    assert parsed(server, "\ufeff" + CLEAN, "csv", encoding="windows-1252") == ROWS
    assert parsed(server, 'a,b,c\n5" disk, x \n', "csv") == [{"a": '5" disk', "b": " x ", "c": ""}]
    assert parsed(server, "a;b\n1,5;2,5\n", "csv") == [{"a": "1,5", "b": "2,5"}]
    assert parsed(server, "email\nada@example.com\n", "csv") == [{"email": "ada@example.com"}]
    assert parsed(server, "a,b\n", "csv") == parsed(server, "", "csv") == []


def test_unclear_csv_names_the_key_that_settles_it(server):
    one = [{"a": "x", "b": "y"}]
    for text, keys, rows in [
        (CLEAN.encode("cp1252"), {"encoding": "windows-1252"}, ROWS),
        ("a,b\nx,y\n".encode("utf-16-le"), {"encoding": "utf-16le"}, one),
        ("a;b, c\nx;1,5\n", {"delimiter": ";"}, [{"a": "x", "b, c": "1,5"}]),
        ("Account:,Main\n\na,b\nx,y\n", {"header_row": 3}, one),
        ("From:,May\n" + CLEAN, {"header_row": 2}, ROWS),
        ("a,a\nx,y\n", {"header_row": 1}, [{"a": "x", "a_2": "y"}]),
        (",a,b\n0,x,y\n", {"header_row": 1}, [{"column_1": "0", **one[0]}]),
        ("7,x\n", {"header_row": 0}, [{"column_1": "7", "column_2": "x"}]),
        ("full name\nDoe, J, Jr\n", {"delimiter": ";"}, [{"full name": "Doe, J, Jr"}]),
        (CLEAN.replace("amount\n", "amount\n,,EUR\n"), {"first_row": 3}, ROWS),
        (CLEAN + "Total,,9.50\n", {"footer_rows": 1}, ROWS),
        (CLEAN + ",Gesamtbetrag netto,9.50\n", {"footer_rows": 1}, ROWS),
        (CLEAN + "All prices are without tax,,\n", {"footer_rows": 1}, ROWS),
        (CLEAN + "\nExported by the shop\n", {"footer_rows": 1}, ROWS),
        (CLEAN + "20095,Han", {"footer_rows": 1}, ROWS),
    ]:
        (key,) = keys
        assert f"`{key}" in refused(server, text, "csv"), text
        assert parsed(server, text, "csv", **keys) == rows


def test_an_encoding_never_garbles_utf8(server):
    assert "would garble" in refused(server, CLEAN.encode(), "csv", encoding="windows-1252")


def test_broken_csv_names_its_row(server):
    for text, cause in [
        (CLEAN + "20095,Doe, Jane,5\n", "row 4 has 4 fields"),
        (CLEAN + '20095,"Doe,5\n1,Roe,6\n', "row 4 has a quote that is not closed"),
        (CLEAN + '20095,"Big" Tony,5\n1,"Roe",6\n', "row 4 has a quote"),
        ("<!DOCTYPE html>\n<title>Sign in</title>\n", "HTML"),
        ('{"error": "a, b"}', "JSON"),
        ("Not allowed", "no table"),
        (workbook(sheet(["a"])), "`as: xlsx`"),
    ]:
        assert cause in refused(server, text, "csv")


def styled(style, value):
    return f'<c s="{style}"><v>{value}</v></c>'


def test_a_cell_is_what_its_format_makes_it(server):
    cases = [
        (14, 45351, "2024-02-29"),
        (14, 45351.5, "2024-02-29T12:00:00"),
        (22, 45351, "2024-02-29T00:00:00"),
        ("[$-407]d\\. mmmm yyyy;@", 45351, "2024-02-29"),
        (20, 0.39583333333333331, "09:30:00"),
        ("[h]:mm", 1.5, "36:00:00"),
        ("00000", 1234, "01234"),
        ("000\\-00\\-0000", 12345678, "012-34-5678"),
        ('0.00 "days"', "19.989999999999998", 19.99),
        ("[Red]#,##0", 1234, 1234),
        (9, 0.25, 0.25),
        (11, "6.02E+23", 6.02e23),
        (1, 9007199254740993, 9007199254740993),
    ]
    rows = [[styled(at, stored)] for at, (_, stored, _) in enumerate(cases, 1)]
    book = workbook(sheet(["value"], *rows), formats=[code for code, _, _ in cases])
    mac = workbook(
        sheet(["day"], [styled(1, 43889)]), settings='<workbookPr date1904="1"/>', formats=[14]
    )
    rich = "<si><r><t>東</t></r><r><t>京_x000D_</t></r><rPh><t>とうきょう</t></rPh></si>"
    kinds = ['<c t="s"><v>0</v></c>', '<c t="b"><v>1</v></c>', None, "<c><f>1+1</f><v>2</v></c>"]

    assert [row["value"] for row in parsed(server, book, "xlsx")] == [one[2] for one in cases]
    assert parsed(server, mac, "xlsx") == [{"day": "2024-02-29"}]
    assert parsed(server, workbook(sheet("abcd", kinds), strings=rich), "xlsx") == [
        {"a": "東京\r", "b": True, "c": None, "d": 2}
    ]


def test_unclear_workbooks_name_the_key_that_settles_them(server):
    def with_cell(value, **keys):
        return workbook(sheet(["a"], [value]), **keys)

    keep = {"bad_cells": "keep"}
    uncalculated = {"settings": '<calcPr fullCalcOnLoad="1"/>'}
    merged = '<mergeCells><mergeCell ref="A2:A3"/></mergeCells>'
    order = workbook(sheet("ab", [7, "x"], [None, "y"], after=merged))
    two = workbook(sheet("a", "x"), sheet(), sheet("a", "y"))
    for book, keys, values in [
        (with_cell('<c t="e"><f>1/0</f><v>#DIV/0!</v></c>'), keep, ["#DIV/0!"]),
        (with_cell("<c><f>1+1</f><v/></c>"), keep, []),
        (with_cell("<c><f>1+1</f><v>0</v></c>", **uncalculated), keep, []),
        (with_cell(4111111111111110), keep, [4111111111111110]),
        (with_cell(styled(1, 60), formats=[14]), keep, [60]),
        (order, {"merged_cells": "fill"}, [7, 7]),
        (order, {"merged_cells": "first"}, [7, None]),
        (two, {"sheet": "sheet3"}, ["y"]),
        (two, {"sheet": 1}, ["x"]),
    ]:
        (key,) = keys
        assert f"`{key}" in refused(server, book, "xlsx")
        assert [row["a"] for row in parsed(server, book, "xlsx", **keys)] == values
    assert "`Sheet1`, `Sheet2`, `Sheet3`" in refused(server, two, "xlsx", sheet="May")


def test_broken_workbooks_fail_their_step(server):
    whole = workbook(sheet("a", "x"))
    for book, cause in [
        (whole[:-40], "cut off"),
        (workbook(sheet("a", "x")[:-30]), "not well-formed"),
        (workbook(sheet(["a"], ['<c t="s"><v>9</v></c>'])), "cell A2 is missing"),
        (archive({"content.xml": "<a/>"}), ".ods"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", ".xls"),
        (CLEAN, "`as: csv`"),
    ]:
        assert cause in refused(server, book, "xlsx")
    inflating = workbook([b" " * 2**20] * 201)
    shared = workbook(
        sheet(*[['<c t="s"><v>0</v></c>']] * 100), strings=f"<si><t>{'x' * 2**20}</t></si>"
    )
    assert "200 MB" in refused(server, inflating, "xlsx", "resource_limit")
    assert "26 MB" in refused(server, shared, "xlsx", "resource_limit")
    assert parsed(server, whole, "xlsx") == [{"a": "x"}]
