"""XML, feeds, HTML and PDF: what `parse` gives, and what it refuses."""

from documents import parsed, pdf, picture, refused, words, workbook

ORDER = """<?xml version="1.0" encoding="{}"?>
<!DOCTYPE order [<!ENTITY shop "Müller &#38;#38; Co">]>
<order id="007" xmlns="urn:orders" xmlns:x="urn:more">
  <!-- A comment -->
  <seller>&shop;</seller>
  <line sku="a">Bolt</line>
  <line sku="b"><![CDATA[<Nut>]]></line>
  <x:note>Leave it <b>next</b> door</x:note>
  <gift/>
</order>"""

RSS = """
<?xml version="1.0"?>
<rss version="2.0" xmlns:c="http://purl.org/rss/1.0/modules/content/"
     xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:atom="http://www.w3.org/2005/Atom">
<channel><title>News</title><atom:link rel="self" href="https://news.example/rss"/>
  <link>https://news.example/</link><description>Daily</description>
  <item><guid isPermaLink="false">n-1</guid><title>Fish &amp; chips</title>
    <link>https://news.example/1</link><pubDate>Thu, 29 Feb 2024 13:00:00 +0100</pubDate>
    <dc:creator>Desk</dc:creator><description>Short</description><category>food</category>
    <c:encoded><![CDATA[<p>Long</p>]]></c:encoded><comments>7</comments>
    <enclosure url="https://news.example/1.mp3" type="audio/mpeg" length="12"/></item>
</channel></rss>"""

ATOM = """<a:feed xmlns:a="http://www.w3.org/2005/Atom" xml:base="https://news.example/">
<a:title>News</a:title><a:link rel="self" href="atom"/><a:link href="/"/>
<a:subtitle>Daily</a:subtitle><a:author><a:name>Desk</a:name></a:author>
<a:entry><a:id>n-1</a:id><a:title>Fish &amp; chips</a:title><a:link href="1"/>
  <a:published>2024-02-29T13:00:00+01:00</a:published><a:summary>Short</a:summary>
  <a:content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>Long</p></div></a:content>
  <a:category term="food"/><comments>7</comments>
  <a:link rel="enclosure" href="1.mp3" type="audio/mpeg" length="12"/></a:entry></a:feed>"""

PAGE = """<!doctype html><meta charset="iso-8859-1"><title>Shop</title><style>p {}</style>
<h1 id=top>Caf&eacute;  <b>prices</b> in €</h1><script>let no = "<p>";</script>
<p>One<br>two<p hidden>Secret
<ul><li class="item new"><a href="/a">Tea</a> <i>2</i><li class=item><a>Milk</a></ul>
<table><tr><th>Size<th>Note<th>Price<tr><td><div>S</div><td><td>1</table>
<price-tag data-SKU="X-1">9</price-tag>"""


def test_xml_in_any_declared_encoding(server):
    order = {
        "@id": "007",
        "seller": "Müller & Co",
        "line": [{"@sku": "a", "#text": "Bolt"}, {"@sku": "b", "#text": "<Nut>"}],
        "x:note": {"b": "next", "#text": "Leave it next door"},
        "gift": "",
    }

    for name in ("utf-8", "iso-8859-1", "utf-16"):
        assert parsed(server, ORDER.format(name).encode(name), "xml") == {"order": order}
    mislabelled = ORDER.format("utf-8").encode("cp1252")
    assert "`encoding`" in refused(server, mislabelled, "xml")
    assert parsed(server, mislabelled, "xml", encoding="cp1252") == {"order": order}
    assert parsed(server, "<a><b>1</b></a>", "xml", lists=["b"]) == {"a": {"b": ["1"]}}


def test_broken_xml_fails_its_step(server):
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    wide = f'<!DOCTYPE a [<!ENTITY e "{"x" * 100_000}">]><a>{"<b>&e;</b>" * 10_000}</a>'
    for text, cause, named in [
        ("<a>\n<b></a>", "step_error", "line 2"),
        ("<a><b>1</b>", "step_error", "ends early"),
        ("<a>&nbsp;</a>", "step_error", "nbsp"),
        ("", "step_error", "empty"),
        ("<a>" * 50_000 + "</a>" * 50_000, "resource_limit", "100 levels"),
        (f'<!DOCTYPE a [<!ENTITY e0 "ha">{laughs}]><a>&e10;</a>', "resource_limit", "entities"),
        (wide, "resource_limit", ""),
    ]:
        assert named in refused(server, text, "xml", cause)


def test_no_entity_reads_a_file_or_the_network(server, receiver, tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("private words")

    for place in (private.as_uri(), f"{receiver.url}/entity"):
        general = f'<!DOCTYPE rss [<!ENTITY e SYSTEM "{place}">]><rss>&e;</rss>'
        parameter = f'<!DOCTYPE rss [<!ENTITY % e SYSTEM "{place}"> %e;]><rss/>'
        for content, kind in [
            (general, "xml"),
            (general, "feed"),
            (parameter, "xml"),
            (workbook(general), "xlsx"),
        ]:
            assert "names a file or an address" in refused(server, content, kind)
        included = f'<a xmlns:i="http://www.w3.org/2001/XInclude"><i:include href="{place}"/></a>'
        assert parsed(server, f'<!DOCTYPE a SYSTEM "{place}">{included}', "xml") == {
            "a": {"i:include": {"@href": place}}
        }

    assert receiver.calls() == []


def test_rss_and_atom_have_one_shape(server):
    item = {
        "id": "n-1",
        "title": "Fish & chips",
        "link": "https://news.example/1",
        "published": "2024-02-29T12:00:00Z",
        "updated": None,
        "author": "Desk",
        "summary": "Short",
        "content": "<p>Long</p>",
        "categories": ["food"],
        "enclosures": [
            {"url": "https://news.example/1.mp3", "content_type": "audio/mpeg", "size": 12}
        ],
        "extra": {"comments": "7"},
    }
    feed = {"title": "News", "link": "https://news.example/", "description": "Daily"}
    first_rss = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
        xmlns="http://purl.org/rss/1.0/"><channel/><item rdf:about="urn:1"/></rdf:RDF>"""
    bare = (
        "<rss><channel><item><title>a</title></item><item><title>b</title></item></channel></rss>"
    )

    assert parsed(server, RSS, "feed") == {**feed, "items": [item]}
    assert parsed(server, ATOM, "feed") == {**feed, "items": [item]}
    assert [one["id"] for one in parsed(server, first_rss, "feed")["items"]] == ["urn:1"]
    assert len({one["id"] for one in parsed(server, bare, "feed")["items"]}) == 2
    assert "no RSS or Atom" in refused(server, "<html><p>Sign in</p></html>", "feed")
    assert "ends early" in refused(server, RSS[: RSS.index("</channel>")], "feed")


def test_html_as_text_and_by_selectors(server):
    page = PAGE.encode("cp1252")
    wanted = {
        "title": ["Shop"],
        "#top > b": ["prices"],
        "li.item:not(.new) a, h1 b": ["prices", "Milk"],
        "li:has(> i) a": ["Tea"],
        "tr:first-child :nth-child(odd)": ["Size", "Price"],
        "th:contains('Note') + th": ["Price"],
        "h1 ~ p:last-of-type": ["Secret"],
        "price-tag[data-sku^='x-' i]": ["9"],
        "video": [],
    }
    link = {"css": "a", "attribute": "href", "one": True}
    items = {"items": {"css": "li", "select": {"name": {"css": "a", "one": True}, "link": link}}}

    assert parsed(server, page, "html") == (
        "Café prices in €\n\nOne\ntwo\n\nTea 2\nMilk\n\nSize\tNote\tPrice\nS\t\t1\n\n9"
    )
    assert parsed(server, page, "html", select={css: css for css in wanted}) == wanted
    assert parsed(server, page, "html", select=items) == {
        "items": [{"name": "Tea", "link": "/a"}, {"name": "Milk", "link": None}]
    }
    assert "matches 2 elements" in refused(server, page, "html", select={"link": link})
    assert "512 levels" in refused(server, "<div>" * 300_000, "html", "resource_limit")


def test_a_pdf_gives_its_text_and_a_scan_fails(server):
    columns = "".join(
        words(text, left, 720 - 14 * row)
        for left, column in [(72, ["Item", "Bolt", "Nut"]), (400, ["Price", "1.50", "0.25"])]
        for row, text in enumerate(column)
    )
    letter = picture(80, 40) + words("Dear customer")
    drawn = "72 700 m 90 730 l 108 700 l f"

    assert parsed(server, pdf(columns, "", letter), "pdf") == (
        "Item\tPrice\nBolt\t1.50\nNut\t0.25\n\f\n\fDear customer"
    )
    filled = "/Subtype /Widget /FT /Tx /T (city) /V (\\376\\377\\000O\\000s\\000l\\000o)"
    typed = "/Subtype /FreeText /DA (/F 11 Tf) /Contents (Paid)"
    assert parsed(server, pdf(words("Form"), addition=filled), "pdf") == "Form\ncity: Oslo"
    assert parsed(server, pdf(words("Form"), addition=typed), "pdf") == "Form\nPaid"
    for scan in (picture(), picture() + words("Scanned by a phone"), drawn):
        message = refused(server, pdf(letter, scan), "pdf")
        assert "page 2 is a scan" in message
        assert "`agent.files`" in message
    assert parsed(server, pdf(letter, picture()), "pdf", scanned_pages="skip").startswith("Dear")
    assert "`agent.files`" in refused(server, pdf(picture()), "pdf", scanned_pages="skip")
    assert "cut off" in refused(server, pdf(letter, letter)[:-300], "pdf")
    assert "damaged" in refused(server, pdf(letter + words("x").replace("/F", "/G")), "pdf")
    assert "no PDF" in refused(server, b"\x89PNG\r\n", "pdf")
