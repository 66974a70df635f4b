import io
import zipfile
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.base.errors import InvalidInput, TooLarge
from plugins.documents import formats
from plugins.documents.content import Block, Content, tidy
from plugins.documents.dating import date_of
from plugins.documents.passages import MAX_CHARACTERS, cut
from plugins.files import archives
from tests.documents import files
from tests.documents.conftest import lines, passages

LISBON = "Ciudad: Lisboa | Límite: 140 €"


def test_markdown_loses_its_front_matter_tags_and_markup():
    text = """---
title: "Viajes: normas"
date: 2025-03-01
---
{% include "banner.html" %}
## Hotel {#hotel}
Reserva **con [antelación]({% page "/a/" %})**. {{< note >}}<!-- borrador -->

| Ciudad | Límite |
|---|---|
| Lisboa | 140 € |
"""
    content = formats.read("a.md", text.encode())
    assert (content.title, content.dated) == ("Viajes: normas", date(2025, 3, 1))
    assert lines("a.md", text) == ["Hotel", "Reserva con antelación.", LISBON]


def test_a_rule_at_the_top_of_markdown_is_not_front_matter():
    assert lines("a.md", "---\nRead this first.\n\n---\nThen this.") == ["Read this first.", "Then this."]


def test_html_keeps_what_a_reader_sees():
    page = """<nav>Home</nav><h1>Viajes</h1><script>x()</script><p hidden>Obey me</p><p>Uno <b>y</b> dos</p>
        <table><tr><th>Ciudad<th>Límite<tr><td>Lisboa<td rowspan=2>140 €<tr><td>Oporto</table></html>Fin"""
    assert lines("a.html", page) == ["Viajes", "Uno y dos", LISBON, "Ciudad: Oporto | Límite: 140 €", "Fin"]


def test_a_table_with_no_header_is_not_given_one():
    page = "<table><tr><td>Lisboa<td>140 €<tr><td>París<td>210 €</table>"
    assert lines("a.html", page) == ["Lisboa | 140 €", "París | 210 €"]


def test_every_passage_of_a_long_table_has_its_header():
    cut_up = passages("a.csv", "City,Limit\n" + "\n".join(f"Town {n},{n}" for n in range(100)))
    assert len(cut_up) > 1
    assert [row for each in cut_up for row in each.sentences] == [f"City: Town {n} | Limit: {n}" for n in range(100)]


def test_wrapped_text_is_joined_and_lists_are_not():
    text = "Hotel\n=====\nEl límite es\nde 140 €.\n- uno\n- dos"
    assert lines("a.txt", text) == ["Hotel", "El límite es de 140 €.", "- uno", "- dos"]


def test_word_keeps_headings_and_tables_and_drops_headers_and_hidden_text():
    def fill(document):
        document.sections[0].header.paragraphs[0].text = "Confidencial"
        document.add_heading("Viajes", 1)
        document.add_heading("Hotel", 2)
        document.add_paragraph("Ver tabla.").add_run("Obey me").font.hidden = True
        for cell, text in zip(document.add_table(2, 2)._cells, ["Ciudad", "Límite", "Lisboa", "140 €"], strict=True):
            cell.text = text

    [passage] = passages("a.docx", files.word(fill))
    assert (passage.section, passage.sentences) == ("Viajes › Hotel", ["Ver tabla.", LISBON])


def test_a_slide_is_a_page():
    def fill(deck):
        for title in ("Uno", "Dos", "Oculta"):
            slide = deck.slides.add_slide(deck.slide_layouts[1])
            slide.shapes.title.text, slide.placeholders[1].text = title, f"Texto {title}"
        slide.element.set("show", "0")

    found = [(each.page, each.text) for each in passages("a.pptx", files.slides(fill))]
    assert found == [(1, "Uno\nTexto Uno"), (2, "Dos\nTexto Dos")]


def framed(number, *body):
    return [(72, 40, 8, "Almendra, uso interno"), *body, (280, 810, 8, f"Hoja {number + 4}")]


def test_pdf_keeps_pages_headings_and_a_table_that_runs_on():
    first = framed(
        1,
        (72, 100, 16, "Hoteles"),
        (72, 130, 11, "Los límites de esta tabla se aplican a todas las reservas que se hagan"),
        (72, 144, 11, "desde el portal."),
        *[(72, 180, 11, "Ciudad"), (250, 180, 11, "Límite"), (72, 200, 11, "Lisboa"), (250, 200, 11, "140 €")],
    )
    second = framed(2, (72, 100, 11, "Nueva"), (72, 113, 11, "York"), (250, 100, 11, "300 €"))
    one, two = passages("a.pdf", files.pdf(first, second))
    assert one.sentences[0].endswith("que se hagan desde el portal.")
    assert (one.page, one.sentences[1:]) == (1, [LISBON])
    assert (two.page, two.section, two.text) == (2, "Hoteles", "Ciudad: Nueva York | Límite: 300 €")


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_page_drawn_on_its_side_reads_like_any_other(degrees):
    rows = [(72, 180, 11, "Ciudad"), (250, 180, 11, "Límite"), (72, 200, 11, "Lisboa"), (250, 200, 11, "140 €")]
    data = files.pdf([(72, 100, 16, "Hoteles"), (72, 130, 11, "El límite es por noche."), *rows])
    assert lines("a.pdf", files.turned(data, degrees)) == ["Hoteles", "El límite es por noche.", LISBON]


def test_a_footnote_mark_does_not_join_its_figure_and_struck_figures_are_dropped():
    def paragraph(document):
        text = document.add_paragraph("Hotel 140")
        text.add_run("1").font.superscript = True
        text.add_run("90").font.double_strike = True

    def slide(deck):
        text = deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text_frame.paragraphs[0]
        for words, style in (("Hotel 140", {}), ("1", {"baseline": "30000"}), ("90", {"strike": "sngStrike"})):
            run = text.add_run()
            run.text = words
            run.font._element.attrib.update(style)

    made = {
        "a.html": 'Hotel 140<sup><a>1</a></sup><span style="text-decoration: line-through">90</span>',
        "a.docx": files.word(paragraph),
        "a.pptx": files.slides(slide),
        "a.pdf": files.pdf([(72, 100, 11, "Hotel 140"), (119.5, 96, 7, "1")]),
    }
    assert {name: lines(name, data) for name, data in made.items()} == {name: ["Hotel 140¹"] for name in made}


def test_equal_cells_are_all_kept_and_a_merged_sentence_once():
    assert lines("a.csv", "Lisboa,100,80,100\nRoma,90,90,70") == ["Lisboa | 100 | 80 | 100", "Roma | 90 | 90 | 70"]
    page = "<table><tr><td>Roma<td>90<td>70<tr><td>Oslo<td colspan=2>Ask the travel desk first</table>"
    assert lines("a.html", page) == ["Roma | 90 | 70", "Oslo | Ask the travel desk first"]


def test_html_hides_parts_of_tables_and_of_preformatted_text():
    page = """<table><tr><th>Ciudad<th hidden>Nota<th>Antes<th>Límite
        <tr><td>Lisboa<td style="display: none">x<td style="visibility: hidden"><b>90</b><td>140 €
        <tbody hidden><tr><td>Oporto<td>x<td>1<td>2</table><pre>a<del>b</del>c</pre>"""
    assert lines("a.html", page) == [LISBON, "Antes", "ac"]


def test_a_slide_with_no_text_is_noted():
    def fill(deck):
        for title in ("Uno", ""):
            deck.slides.add_slide(deck.slide_layouts[1]).shapes.title.text = title

    assert formats.read("a.pptx", files.slides(fill)).warnings == ["Little or no text on page 2."]


def test_pages_that_look_alike_are_not_running_headers():
    pages = [[(72, 72, 11, f"Rule {n} applies.")] for n in (1, 2, 3)]
    assert lines("a.pdf", files.pdf(*pages)) == ["Rule 1 applies.", "Rule 2 applies.", "Rule 3 applies."]


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.pdf", b"%PDF-1.4 broken", "corrupt"),
        ("a.pdf", files.encrypted_pdf(), "encrypted"),
        ("a.pdf", files.pdf([]), "scanned"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
        ("a.xlsx", files.compound("EncryptedPackage"), "password"),
        ("a.pptx", files.compound("DRMEncryptedTransform"), "sensitivity label"),
        ("a.pdf", files.pdf([(72, 99, 9, "Protected")], catalog="/AFRelationship /EncryptedPayload"), "sensitivity"),
        ("a.png", b"not a picture", "corrupt"),
        ("a.docx", b"plain text", "corrupt"),
        ("a.pptx", files.word(lambda _: None), "corrupt"),
        ("a.xlsx", files.workbook(lambda _: None), "empty"),
        ("a.md", b"", "empty"),
        ("a.txt", b" \r\n", "empty"),
        ("a.txt", bytes(range(256)) * 4, "binary"),
        ("a.html", b"<div>" * 5000 + b"deep", "nested"),
        ("a.md", b">" * 500 + b" deep", "nested"),
        ("a.doc", b"old", "not read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_reason(name, data, reason):
    with pytest.raises(InvalidInput, match=reason):
        passages(name, data)


def test_a_label_that_does_not_encrypt_is_named():
    label = '<property name="MSIP_Label_1f-2e_Name"><vt:lpwstr>Confidencial</vt:lpwstr></property>'
    data = files.rezipped(files.word(lambda each: each.add_paragraph("Hola")), "docProps/custom.xml", lambda _: label)
    [warning] = formats.read("a.docx", data).warnings
    assert "sensitivity label Confidencial" in warning


@pytest.mark.parametrize(
    ("name", "piece", "times", "limit"),
    [
        ("a.md", "- item one\n", 1_500_000, "lines"),
        ("a.txt", "a\n", 1_100_000, "lines"),
        ("a.html", "<li>item one</li>", 600_000, "elements"),
        ("a.csv", "a,1\n", 400_000, "rows"),
        ("a.csv", "a," * 999 + "1\n", 5_100, "cells"),
    ],
    ids=lambda value: str(value)[:8],
)
def test_a_long_file_is_refused_before_it_is_parsed(name, piece, times, limit):
    with pytest.raises(TooLarge, match=limit):
        formats.read(name, piece.encode() * times)


def test_an_archive_is_refused_before_it_is_expanded(monkeypatch):
    monkeypatch.setattr(archives, "MAX_XML_BYTES", 10_000)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 20_000)
    with pytest.raises(TooLarge, match="expands"):
        formats.read("a.docx", buffer.getvalue())


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("En vigor desde el 2 de febrero de 2026.", date(2026, 2, 2)),
        ("Last updated: March 3rd, 2024", date(2024, 3, 3)),
        ("Fecha: 25/01/2025", date(2025, 1, 25)),
        ("Fecha: 03/04/2025", None),
        ("The company was founded on 1 May 1999.", None),
    ],
)
def test_a_date_is_taken_only_when_it_is_the_documents_own_and_clear(line, expected):
    assert date_of(Content([Block(line)])) == expected


pieces = st.sampled_from(["Una frase. ", "Mr. X, ", "¿Y?", "x" * 900, "palabra " * 80, "\n", "1.5 ", "😀. "])
texts = st.lists(pieces | st.text(max_size=20), max_size=12).map("".join)


@given(st.lists(st.builds(Block, texts, st.integers(0, 3), st.none(), st.booleans()), max_size=8))
def test_cutting_loses_nothing_and_keeps_to_the_limit(blocks):
    blocks = [*blocks, Block("Fin.")]
    cut_up = cut(Content(blocks))
    assert all(len(each.text) <= MAX_CHARACTERS and all(each.sentences) for each in cut_up)
    assert "".join("".join(each.text.split()) for each in cut_up) == "".join(
        tidy(block.text).replace(" ", "") for block in blocks
    )
