"""What a person sees is what is stored: each kind of trap, in each format that can have it."""

import io
from datetime import date, timedelta

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from plugins.documents import formats
from tests.documents import files
from tests.documents.conftest import lines


def each(**made):
    """Keyed by the file's extension, with anything after an underscore to tell two apart."""
    cases = [pytest.param(f"a.{key.partition('_')[0]}", data, id=key) for key, data in made.items()]
    return pytest.mark.parametrize(("name", "data"), cases)


def warnings(name, data):
    return " ".join(formats.read(name, data if isinstance(data, bytes) else data.encode()).warnings)


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, style=""):
    return f"<w:p><w:pPr>{style}</w:pPr>{''.join(runs)}</w:p>"


def field(kind):
    return f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{kind}</w:ffData></w:fldChar></w:r>'


def sheet(rows, change=lambda _: None):
    def fill(book):
        for row in rows:
            book.active.append(row)
        change(book.active)

    return files.workbook(fill)


def filled(table, rows, merges):
    for top, left, bottom, right in merges:
        table.cell(top, left).merge(table.cell(bottom, right))
    for top, row in enumerate(rows):
        for left, text in enumerate(row):
            if text:
                table.cell(top, left).text = text


def word_table(rows, *merges):
    return files.word(lambda document: filled(document.add_table(len(rows), len(rows[0])), rows, merges))


def slide_table(rows, *merges):
    def fill(deck):
        shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
        filled(shapes.add_table(len(rows), len(rows[0]), 0, 0, 6_000_000, 2_000_000).table, rows, merges)

    return files.slides(fill)


def slide(*paragraphs):
    """Each is a paragraph's markup."""
    deck = files.slides(lambda deck: deck.slides.add_slide(deck.slide_layouts[1]))
    body = "".join(f"<a:p>{each}</a:p>" for each in paragraphs)
    return files.rezipped(deck, "ppt/slides/slide1.xml", lambda xml: body.join(xml.rsplit("<a:p/>", 1)))


def html_table(rows):
    return "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows) + "</table>"


def printed(rows, ruled=True):
    edges = [72 + 120 * at for at in range(len(rows[0]) + 1)]
    cells = [(78 + 120 * x, 115 + 22 * y, 11, text) for y, row in enumerate(rows) for x, text in enumerate(row) if text]
    return cells + files.ruling(edges, [100 + 22 * at for at in range(len(rows) + 1)]) * ruled


def widget(top, entries, width=10):
    return f"<< /Type /Annot /Subtype /Widget /Rect [72 {841 - top} {72 + width} {851 - top}] {entries} >>"


LABELS = [(88, 100, 11, "Taxi"), (88, 120, 11, "Minibar")]
CONTROL = '<w:sdt><w:sdtPr><w14:checkbox><w14:checked w14:val="{}"/></w14:checkbox></w:sdtPr><w:sdtContent>{}</w:sdtContent></w:sdt>'  # noqa: E501


def word_boxes(ticked, unticked):
    return files.word_of(paragraph(ticked, run(" Taxi")) + paragraph(unticked, run(" Minibar")))


@each(
    docx_field=word_boxes(
        field("<w:checkBox><w:checked/></w:checkBox>"),
        field('<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>'),
    ),
    docx_control=word_boxes(CONTROL.format(1, run("x")), CONTROL.format(0, run("o"))),
    docx_symbol=word_boxes(*(f'<w:r><w:sym w:font="Wingdings" w:char="{code}"/></w:r>' for code in ("F0FD", "F0A8"))),
    html="<p><input type=checkbox checked> Taxi<p><input type=radio> Minibar",
    md="- [x] Taxi\n- [ ] Minibar",
    pptx=slide(
        *(
            f'<a:pPr><a:buFont typeface="Wingdings"/><a:buChar char="{sign}"/></a:pPr><a:r><a:t>{text}</a:t></a:r>'
            for sign, text in (("ý", "Taxi"), ("q", "Minibar"))
        )
    ),
    pdf_field=files.pdf(LABELS, annotations=widget(100, "/FT /Btn /AS /Yes") + widget(120, "/FT /Btn /AS /Off")),
    pdf_drawn=files.pdf(
        [*LABELS, "72 741 10 10 re S 72 721 10 10 re S", files.line(73, 92, 81, 100), files.line(73, 100, 81, 92)]
    ),
)
def test_a_box_says_whether_it_is_ticked(name, data):
    assert lines(name, data) == ["☒ Taxi", "☐ Minibar"]


@each(
    docx=files.word_of(
        paragraph(
            run("Plan: "),
            field('<w:ddList><w:result w:val="1"/><w:listEntry w:val="Base"/><w:listEntry w:val="Oro"/></w:ddList>'),
        )
    ),
    html_list="Plan: <select><option>Base<option selected>Oro</select>",
    html_input="Plan: <input value=Oro><input type=hidden value=x>",
    pdf=files.pdf([(43, 100, 11, "Plan:")], annotations=widget(100, "/FT /Tx /T (plan) /V (Oro)", 80)),
)
def test_a_field_reads_as_its_value(name, data):
    assert lines(name, data) == ["Plan: Oro"]


def omml(*words):
    above = "".join(f"<m:r><m:t>{word}</m:t></m:r>" for word in words)
    return f"<m:oMath><m:f><m:num>{above}</m:num><m:den><m:r><m:t>40</m:t></m:r></m:den></m:f></m:oMath>"


@each(
    docx=files.word_of(paragraph(run("Es "), omml("salario base"), run(" más 15 €."))),
    docx_libreoffice=files.word_of(paragraph(run("Es "), omml("salario", "base"), run(" más 15 €."))),
    html="Es <math><mfrac><mtext>salario base</mtext><mn>40</mn></mfrac></math> más 15 €.",
    pptx=slide(
        '<a:r><a:t>Es </a:t></a:r><x:m xmlns:x="http://schemas.microsoft.com/office/drawing/2010/main" '
        f'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math">{omml("salario base")}</x:m>'
        "<a:r><a:t> más 15 €.</a:t></a:r>"
    ),
    pdf=files.pdf(
        [
            *[(72, 100, 11, "Es"), (89, 92, 11, "salario base"), (112, 108, 11, "40"), (152, 100, 11, "más 15 €.")],
            files.line(88, 96.5, 149, 96.5),
        ]
    ),
)
def test_an_equation_is_part_of_its_sentence(name, data):
    assert lines(name, data) == ["Es (salario base / 40) más 15 €."]


def word_with_a_picture_in_a_sentence(document):
    sentence = document.add_paragraph("La paga es ")
    sentence.add_run().add_picture(io.BytesIO(files.picture(files.pdf([]))), width=300_000)
    sentence.add_run(" menos 20 €.")


@each(html="<p>La paga es <img src=f.gif> menos 20 €.", docx=files.word(word_with_a_picture_in_a_sentence))
def test_a_picture_within_a_sentence_is_warned_of(name, data):
    assert "may be a formula or a sign: near “La paga es" in warnings(name, data)


def word_styled(look):
    styles = (
        f'<w:style w:type="character" w:styleId="Old"><w:rPr>{look}</w:rPr></w:style>'
        f'<w:style w:type="paragraph" w:styleId="Draft"><w:rPr>{look}</w:rPr></w:style>'
        '<w:style w:type="paragraph" w:styleId="Note"><w:basedOn w:val="Draft"/></w:style>'
    )
    price = paragraph(run("Son "), run("300 ", '<w:rStyle w:val="Old"/>'), run("450 €."))
    return files.word_of(price + paragraph(run("Se suprime."), style='<w:pStyle w:val="Note"/>'), styles)


PRICE = [(72, 100, 11, "Son 300 450 €.")]


@each(
    docx_hidden=word_styled("<w:vanish/>"),
    docx_struck=word_styled("<w:strike/>"),
    html="<style>p .old{text-decoration:line-through} #x{display:none}</style>"
    "<p>Son <b class=old>300</b> 450 €.<p id=x>Se suprime.",
    md="Son ~~300~~ 450 €.",
    pptx=slide(
        '<a:r><a:t>Son </a:t></a:r><a:r><a:rPr strike="sngStrike"/><a:t>300 </a:t></a:r><a:r><a:t>450 €.</a:t></a:r>'
    ),
    xlsx=sheet([[CellRichText("Son ", TextBlock(InlineFont(strike=True), "300 "), "450 €.")]]),
    pdf_line=files.pdf([*PRICE, files.line(94, 96.5, 113, 96.5), files.line(116, 101.5, 134, 101.5)]),
    pdf_comment=files.pdf(PRICE, annotations="<< /Subtype /StrikeOut /Rect [94 740 113 751] >>"),
    pdf_white=files.pdf([(72, 100, 11, "Son 450 €."), "1 g", (72, 130, 11, "Se suprime.")]),
)
def test_what_is_hidden_or_struck_is_left_out(name, data):
    assert lines(name, data) == ["Son 450 €."]


def test_hidden_rows_columns_and_white_cells_are_left_out_and_named():
    def hide(tab):
        tab.row_dimensions[3].hidden = tab.column_dimensions["C"].hidden = True
        tab["A7"].font = Font(color="FFFFFFFF")

    rows = [["Concepto", "Importe", "Nota"], ["Vale", 12, "recortar"], ["Viejo", 9], ["Cena", "Sin tope"], ["Taxi", 20]]
    data = sheet([*rows, [], ["Secreto"]], hide)
    shown = (("Vale", 12), ("Cena", "Sin tope"), ("Taxi", 20))
    assert lines("a.xlsx", data) == [f"Concepto: {name} | Importe: {amount}" for name, amount in shown]
    assert "Sheet (rows 3; columns C)" in warnings("a.xlsx", data) and "Sheet (A7)" in warnings("a.xlsx", data)


MERGED = [
    ["Zona", "Permiso", "Madrid", "Bilbao"],
    ["Norte", "Boda", "15 días", None],
    [None, "Examen", "1 día", "2 días"],
]


@each(
    docx=word_table(MERGED, (1, 2, 1, 3), (1, 0, 2, 0)),
    pptx=slide_table(MERGED, (1, 2, 1, 3), (1, 0, 2, 0)),
    xlsx=sheet(MERGED, lambda tab: [tab.merge_cells(area) for area in ("C2:D2", "A2:A3")]),
    html="<table><tr><th>Zona<th>Permiso<th>Madrid<th>Bilbao<tr><td rowspan=2>Norte<td>Boda<td colspan=2>15 días"
    "<tr><td>Examen<td>1 día<td>2 días</table>",
    pdf=files.pdf(
        [
            *printed(MERGED, ruled=False),
            *(files.line(x, 100, x, 166) for x in (72, 192, 312, 552)),
            *(files.line(432, top, 432, top + 22) for top in (100, 144)),
            *(files.line(192 if y == 144 else 72, y, 552, y) for y in (100, 122, 144, 166)),
        ]
    ),
)
def test_a_merged_cell_holds_for_all_that_it_covers(name, data):
    assert lines(name, data) == [
        "Zona: Norte | Permiso: Boda | Madrid: 15 días | Bilbao: 15 días",
        "Zona: Norte | Permiso: Examen | Madrid: 1 día | Bilbao: 2 días",
    ]


def test_a_merged_cell_with_no_lines_around_it_is_warned_of():
    assert "wrong heading: page 1" in warnings("a.pdf", files.pdf(printed(MERGED, ruled=False)))


WRAPPED = [
    *[(78, 115, 11, "Motivo"), (238, 115, 11, "Días"), (298, 115, 11, "Prueba")],
    *[(78, 140, 11, "Traslado del domicilio"), (78, 153, 11, "a otra provincia"), (238, 146.5, 11, "2")],
    *[(298, 140, 11, "Certificado del"), (298, 153, 11, "padrón")],
    *[(78, 178, 11, "Examen"), (238, 178, 11, "1"), (298, 178, 11, "Sello")],
]


@each(pdf_ruled=files.pdf(WRAPPED + files.ruling([72, 232, 292, 420], [100, 124, 162, 186])), pdf=files.pdf(WRAPPED))
def test_a_wrapped_cell_is_one_cell(name, data):
    assert lines(name, data) == [
        "Motivo: Traslado del domicilio a otra provincia | Días: 2 | Prueba: Certificado del padrón",
        "Motivo: Examen | Días: 1 | Prueba: Sello",
    ]


def test_columns_that_stand_close_are_still_columns():
    rows = [["Permiso", "Madrid", "Lima"], ["Mudanza", "1 día", "2 días"], ["Boda civil", "15 días", "9 días"]]
    page = [
        (x, 100 + 20 * at, 11, text) for at, row in enumerate(rows) for x, text in zip((72, 128, 172), row, strict=True)
    ]
    assert lines("a.pdf", files.pdf([(72, 60, 11, "Los días de cada uno de los permisos son estos."), *page]))[1:] == [
        "Permiso: Mudanza | Madrid: 1 día | Lima: 2 días",
        "Permiso: Boda civil | Madrid: 15 días | Lima: 9 días",
    ]


@pytest.mark.parametrize(
    "rows",
    [
        [["Responsable", "Nuria Salcedo"], ["Horario", "De 13 a 16"], ["Menú", "5,20 €"]],
        [["Radio", "12 km"], ["Tope", "15 €"], ["Doble", "30 €"]],
        [["Nombre", "Ana Gil", "Puesto", "Analista"], ["Centro", "Vigo", "Turno", "Mañana"]],
        [["Horario", "De 9 a 14", "Lunes"], ["Lugar", "Sala norte", "Martes"]],
    ],
    ids=["names", "amounts", "form", "wide"],
)
def test_labels_and_their_values_have_no_header(rows):
    made = {
        "a.docx": word_table(rows),
        "a.xlsx": sheet(rows),
        "a.csv": "\n".join(map(";".join, rows)),
        "a.html": html_table(rows),
        "a.pdf": files.pdf(printed(rows)),
        "open.pdf": files.pdf(printed(rows, ruled=False)),
    }
    for name, data in made.items():
        assert lines(name, data) == list(map(" | ".join, rows)), name


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (timedelta(hours=37.5), "[h]:mm", "37:30"),
        (3, '0 "semanas"', "3 semanas"),
        (17.5736, "0.00", "17.57"),
        (1 / 12, "0.0%", "8.3%"),
        (300, "[$CHF] #,##0", "CHF 300"),
        (-1200, "#,##0;(#,##0)", "(1,200)"),
        (8001, "00000", "08001"),
        (date(2026, 5, 3), '[$-C0A]d "de" mmmm', "3 de mayo"),
        (date(2026, 5, 3), "mm-dd-yy", "2026-05-03"),
    ],
)
def test_a_cell_reads_as_the_spreadsheet_shows_it(value, code, shown):
    data = sheet([["Concepto", "Valor"], ["Uno", value]], lambda tab: setattr(tab["B2"], "number_format", code))
    assert lines("a.xlsx", data) == [f"Concepto: Uno | Valor: {shown}"]


def test_a_formula_with_no_saved_value_is_warned_of():
    data = sheet([["Concepto", "Importe"], ["Cuota", 40], ["Anual", "=B2*12"]])
    assert lines("a.xlsx", data)[1] == "Concepto: Anual"
    assert "no saved value were left out: Sheet (B3)" in warnings("a.xlsx", data)


def noted_page(size, *after):
    ruled = [(72, 100, 11, "La guardería se paga entera."), (213.5, 96, 7, "1"), (72, 130, 11, "El taxi no.")]
    return files.pdf([*ruled, *after, (72, 780, size, "1 Solo con dos años.")])


@each(
    docx=files.word_of(
        paragraph(run("La guardería se paga entera."), '<w:r><w:footnoteReference w:id="7"/></w:r>')
        + paragraph(run("El taxi no.")),
        footnotes=f'<w:footnote w:id="7">{paragraph(run("Solo con dos años."))}</w:footnote>',
    ),
    html='<p>La guardería se paga entera.<sup><a href="#n">1</a></sup><p>El taxi no.<ol><li id=n>Solo con dos años.',
    md="La guardería se paga entera.[^a]\n\nEl taxi no.\n\n[^a]: Solo con dos años.",
    txt="La guardería se paga entera.¹\n\nEl taxi no.\n\n¹ Solo con dos años.",
    pdf=noted_page(8),
    pdf_same_size=noted_page(11),
)
def test_a_footnote_goes_with_its_sentence(name, data):
    assert lines(name, data) == ["La guardería se paga entera.¹ [¹ Solo con dos años.]", "El taxi no."]


def test_a_figure_is_not_raised_by_a_font_with_no_ascent():
    metrics = "/Type /FontDescriptor /FontName /Helvetica /Flags 32 /Ascent 660 /Descent -1 /FontBBox [0 0 1000 660]"
    data = files.pdf(
        [(72, 100, 12, "Aforo de 40 personas, que pagan 30 €.")], font=f"Helvetica /FontDescriptor << {metrics} >>"
    )
    assert lines("a.pdf", data) == ["Aforo de 40 personas, que pagan 30 €."]


CLAUSES = [(0, "Artículo 1.", "Ámbito"), (1, "1.1", "Rige hoy."), (0, "Artículo 2.", "Pago"), (1, "2.1", "Son 185 €.")]


@each(
    docx=files.word_of(
        "".join(
            paragraph(run(text), style=f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="1"/></w:numPr>')
            for depth, _, text in CLAUSES
        ),
        numbering='<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:lvlText w:val="Artículo %1."/></w:lvl>'
        '<w:lvl w:ilvl="1"><w:lvlText w:val="%1.%2"/></w:lvl></w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>',
    ),
    html="<style>body{counter-reset:a} h2{counter-increment:a;counter-reset:b} p{counter-increment:b}"
    "h2:before{content:'Artículo ' counter(a) '.'} p:before{content:counter(a) '.' counter(b)}</style>"
    "<h2>Ámbito</h2><p>Rige hoy.<h2>Pago</h2><p>Son 185 €.",
    pdf=files.pdf(
        [
            (x, 100 + 15 * at, 11, text)
            for at, row in enumerate(CLAUSES)
            for x, text in zip((72, 150), row[1:], strict=True)
        ]
    ),
)
def test_clauses_keep_their_automatic_numbers(name, data):
    assert lines(name, data) == [f"{number} {text}" for _, number, text in CLAUSES]


@each(
    html="<ol start=3><li>Uno<li>Dos</ol>",
    md="3. Uno\n3. Dos",
    pptx=slide(
        *(
            f'<a:pPr><a:buAutoNum type="arabicPeriod" startAt="3"/></a:pPr><a:r><a:t>{text}</a:t></a:r>'
            for text in ("Uno", "Dos")
        )
    ),
)
def test_a_list_counts_from_where_it_starts(name, data):
    assert lines(name, data) == ["3. Uno", "4. Dos"]
