"""Small PDF and Office files, made on the spot."""

import io

import docx
import openpyxl
import pptx
import pypdfium2 as pdfium


def pdf(*pages, trailer=""):
    """Each page is a list of (x, y from the top, size, text)."""
    fonts = "<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >> >> >>"
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"]
    for at, page in enumerate(pages):
        stream = "\n".join(f"BT /F {size} Tf {x} {842 - y} Td <{_hex(text)}> Tj ET" for x, y, size, text in page)
        box = "/MediaBox [0 0 595 842]"
        objects.append(f"<< /Type /Page /Parent 2 0 R {box} /Resources {fonts} /Contents {4 + 2 * at} 0 R >>")
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, start=1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + end).encode()


def _hex(text):
    return text.encode("cp1252").hex()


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
