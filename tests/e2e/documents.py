"""What the tests of `parse` and `file` steps share."""

import base64
import io
import zipfile

from support.steps import failure_of, output_of

SHEET_SPACE = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def parse_step(step_id, source, kind, beside=None, **keys):
    return {"id": step_id, "parse": {"from": source, "as": kind, **keys}, **(beside or {})}


def file_step(step_id, source, kind, filename="made", beside=None, **keys):
    made = {"filename": filename, "from": source, "as": kind, **keys}
    return {"id": step_id, "file": made, **(beside or {})}


def run_parse(server, content, kind, content_type=None, beside=None, **keys):
    """Runs a `parse` step on a file with these bytes, or with this text in UTF-8."""
    content = content.encode() if isinstance(content, str) else content
    label = {"content_type": content_type} if content_type else {}
    steps = [
        file_step("given", "{{ stimulus.content }}", "base64", "given", **label),
        parse_step("read", "{{ steps.given.output }}", kind, beside, **keys),
    ]
    stimulus = {"content": base64.b64encode(content).decode()}
    return server.finished(server.run_steps(steps, stimulus))


def parsed(server, content, kind, **keys):
    __tracebackhide__ = True
    return output_of(run_parse(server, content, kind, **keys))


def refused(server, content, kind, cause="step_error", **keys):
    """The message of the `parse` step, which must fail."""
    __tracebackhide__ = True
    return failure_of(run_parse(server, content, kind, **keys), cause, "read")


def run_file(server, value, kind, **keys):
    """Runs a `file` step, and then one that gives the file's bytes."""
    steps = [
        file_step("made", "{{ stimulus.value }}", kind, **keys),
        parse_step("bytes", "{{ steps.made.output }}", "base64"),
    ]
    return server.finished(server.run_steps(steps, {"value": value}))


def written(server, value, kind, **keys):
    __tracebackhide__ = True
    return base64.b64decode(output_of(run_file(server, value, kind, **keys)))


def archive(parts):
    """A ZIP file. A part is text, or pieces of bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as whole:
        for name, content in parts.items():
            with whole.open(name, "w") as part:
                part.writelines([content.encode()] if isinstance(content, str) else content)
    return packed.getvalue()


def cell(value):
    """Text that begins with `<` is the cell's own XML."""
    if value is None:
        return "<c/>"
    if not isinstance(value, str):
        return f"<c><v>{value}</v></c>"
    return value if value.startswith("<") else f'<c t="inlineStr"><is><t>{value}</t></is></c>'


def sheet(*rows, after=""):
    data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
    return f'<worksheet xmlns="{SHEET_SPACE}"><sheetData>{data}</sheetData>{after}</worksheet>'


def workbook(*sheets, settings="", formats=(), strings=""):
    """As programs write one. Style n has `formats[n - 1]`: a code, or a built-in's number."""

    def relations(*targets):
        listed = "".join(
            f'<Relationship Id="r{at}" Type="{RELATIONS}/{kind}" Target="{path}"/>'
            for at, (kind, path) in enumerate(targets)
        )
        return f"<Relationships>{listed}</Relationships>"

    numbers = range(len(sheets))
    names = "".join(f'<sheet name="Sheet{at + 1}" r:id="r{at}"/>' for at in numbers)
    ids = [code if isinstance(code, int) else 200 + at for at, code in enumerate(formats)]
    codes = "".join(
        f"<numFmt numFmtId='{number}' formatCode='{code}'/>"
        for number, code in zip(ids, formats, strict=True)
        if number != code
    )
    styles = "".join(f'<xf numFmtId="{number}"/>' for number in [0, *ids])
    return archive(
        {
            "_rels/.rels": relations(("officeDocument", "xl/workbook.xml")),
            "xl/workbook.xml": f'<workbook xmlns="{SHEET_SPACE}" xmlns:r="{RELATIONS}">'
            f"{settings}<sheets>{names}</sheets></workbook>",
            "xl/_rels/workbook.xml.rels": relations(
                *[("worksheet", f"/xl/sheet{at}.xml") for at in numbers],
                ("styles", "styles.xml"),
                ("sharedStrings", "strings.xml"),
            ),
            "xl/styles.xml": f"<styleSheet><numFmts>{codes}</numFmts>"
            f"<cellXfs>{styles}</cellXfs></styleSheet>",
            "xl/strings.xml": f"<sst>{strings}</sst>",
            **{f"xl/sheet{at}.xml": content for at, content in enumerate(sheets)},
        }
    )


def words(text, left=72, top=720):
    """What draws a line of text on a PDF's page."""
    return f"BT /F 11 Tf {left} {top} Td ({text}) Tj ET\n"


def picture(width=612, height=792):
    return f"q {width} 0 0 {height} 0 0 cm /Image Do Q\n"


def pdf(*pages, addition=""):
    """Each page is its content stream. `addition` has the keys of a form's field or a note."""

    def stream(content, keys=""):
        return f"<< {keys} /Length {len(content)} >>\nstream\n{content}\nendstream"

    image = "/Subtype /Image /Width 2 /Height 2 /ColorSpace /DeviceGray /BitsPerComponent 8"
    resources = "/Resources << /Font << /F 3 0 R >> /XObject << /Image 4 0 R >> >>"
    kids = " ".join(f"{6 + 2 * at} 0 R" for at in range(len(pages)))
    form = "/AcroForm << /Fields [5 0 R] >>" if "/Widget" in addition else ""
    annotations = "/Annots [5 0 R]" if addition else ""
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {form} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 612 792] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        stream("0zz0", image),
        f"<< {addition} /Rect [72 600 300 620] /P 6 0 R >>",
    ]
    for at, content in enumerate(pages):
        page = f"/Type /Page /Parent 2 0 R {resources} /Contents {7 + 2 * at} 0 R {annotations}"
        objects += [f"<< {page} >>", stream(content)]
    text, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, one in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{one}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{len(text)}\n%%EOF\n"
    return f"{text}xref\n0 {size}\n{table}{trailer}".encode()
