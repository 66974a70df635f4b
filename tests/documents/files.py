"""Small PDF and Office files, made on the spot."""

import io
import zipfile

import docx
import openpyxl
import pptx
import pypdfium2 as pdfium
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from lxml import etree
from PIL import Image


def pdf(*pages, trailer="", font="Helvetica", catalog="", annotations=""):
    """Each page is a list of (x, y from the top, size, text), and of the format's own operators as strings."""
    fonts = f"<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /{font} /Encoding /WinAnsiEncoding >> >> >>"
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [f"<< /Type /Catalog /Pages 2 0 R {catalog} >>", f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"]
    for at, page in enumerate(pages):
        stream = "\n".join(each if isinstance(each, str) else _text(*each) for each in page)
        box = f"/MediaBox [0 0 595 842] /Annots [{annotations}]"
        objects.append(f"<< /Type /Page /Parent 2 0 R {box} /Resources {fonts} /Contents {4 + 2 * at} 0 R >>")
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, start=1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + end).encode()


def _text(x, y, size, text):
    return f"BT /F {size} Tf {x} {842 - y} Td <{text.encode('cp1252').hex()}> Tj ET"


def line(left, top, right, bottom):
    return f"0.6 w {left} {842 - top} m {right} {842 - bottom} l S"


def ruling(xs, ys):
    return [*(line(x, ys[0], x, ys[-1]) for x in xs), *(line(xs[0], y, xs[-1], y) for y in ys)]


def encrypted_pdf():
    key = "ab" * 32
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /O <{key}> /U <{key}> /P -4 >> /ID [<{key}> <{key}>]"
    return pdf([(72, 100, 11, "Secret")], trailer=lock)


def turned(data, degrees):
    """The first page drawn on its side or upside down, and shown upright."""
    source, document = pdfium.PdfDocument(data), pdfium.PdfDocument.new()
    drawing, page = source.page_as_xobject(0, document).as_pageobject(), document.new_page(842, 842)
    drawing.transform(pdfium.PdfMatrix().translate(-421, -421).rotate(degrees, ccw=True).translate(421, 421))
    page.insert_obj(drawing)
    page.set_rotation(degrees)
    return _saved(document, lambda _: page.gen_content())


def with_scan(data, number):
    """A picture covers this page."""
    document = pdfium.PdfDocument(data)
    image, page = pdfium.PdfImage.new(document), document[number - 1]
    image.set_bitmap(pdfium.PdfBitmap.new_native(4, 4, pdfium.raw.FPDFBitmap_BGR))
    image.set_matrix(pdfium.PdfMatrix().scale(595, 842))
    page.insert_obj(image)
    return _saved(document, lambda _: page.gen_content())


def picture(data, turn=0, kind="PNG"):
    """The top of the first page, as a scanner would give it."""
    page = pdfium.PdfDocument(data)[0].render(200 / 72, crop=(0, 542, 0, 0), grayscale=True).to_pil()
    page.rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor=255).save(
        buffer := io.BytesIO(), kind, resolution=200
    )
    return buffer.getvalue()


def compound(stream):
    """The marks by which an encrypted Office file is known."""
    return b"\xd0\xcf\x11\xe0" + bytes(508) + stream.encode("utf-16-le")


def rezipped(data, name, change):
    """An Office file with one part changed or added."""
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
        parts = {name: b""} | {each: source.read(each) for each in source.namelist()}
        for each, content in parts.items():
            copy.writestr(each, change(content.decode()) if each == name else content)
    return buffer.getvalue()


def word_of(body, styles="", numbering="", footnotes=""):
    """From Word's own markup, for what python-docx cannot write."""

    def parsed(markup, tag="w:body"):
        return parse_xml(f"<{tag} {nsdecls('w', 'm', 'w14')}>{markup}</{tag}>")

    def fill(document):
        document.element.body[:0] = parsed(body)
        document.styles.element.extend(parsed(styles))
        document.part.numbering_part.element[:] = parsed(numbering)
        notes = etree.tostring(parsed(footnotes, "w:footnotes"))
        part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes, document.part.package)
        document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)

    return word(fill)


def word(fill):
    return _saved(docx.Document(), fill)


def slides(fill):
    return _saved(pptx.Presentation(), fill)


def workbook(fill):
    return _saved(openpyxl.Workbook(), fill)


def _saved(file, fill):
    fill(file)
    buffer = io.BytesIO()
    file.save(buffer)
    return buffer.getvalue()
