"""Small but valid PDF and DOCX files."""

import textwrap
import zipfile
import zlib

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def _stream(data, entries=""):
    packed = zlib.compress(data)
    return f"<< {entries} /Filter /FlateDecode /Length {len(packed)} >>\nstream\n".encode() + packed + b"\nendstream"


def write_pdf(path, pages, locked=False):
    """Each page is its text, in any script, or None for a page that is one picture."""
    blocks = sorted({ord(letter) >> 8 for page in pages for letter in page or ""} | {0})
    ranges = " ".join(f"<{block:02X}00> <{block:02X}FF> <{block:02X}00>" for block in blocks)
    to_unicode = f"begincmap 1 begincodespacerange <0000> <FFFF> endcodespacerange {len(blocks)} beginbfrange {ranges}"
    kids = " ".join(f"{7 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] /MediaBox [0 0 595 842]"
        " /Resources << /Font << /F 3 0 R >> /XObject << /Scan 5 0 R >> >> >>",
        "<< /Type /Font /Subtype /Type0 /BaseFont /Helvetica /Encoding /Identity-H /ToUnicode 4 0 R /DescendantFonts"
        " [<< /Type /Font /Subtype /CIDFontType2 /BaseFont /Helvetica /DW 600"
        " /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >> >>] >>",
        _stream(f"{to_unicode} endbfrange endcmap".encode()),
        _stream(bytes(64), "/Subtype /Image /Width 8 /Height 8 /BitsPerComponent 8 /ColorSpace /DeviceGray"),
        f"<< /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >>",
    ]
    for page in pages:
        lines = [line for paragraph in (page or "").split("\n") for line in textwrap.wrap(paragraph, 90)]
        shown = " ".join(f"<{line.encode('utf-16-be').hex()}> Tj T*" for line in lines)
        drawing = "595 0 0 842 0 0 cm /Scan Do" if page is None else f"BT /F 9 Tf 14 TL 50 800 Td {shown} ET"
        objects += [f"<< /Type /Page /Parent 2 0 R /Contents {len(objects) + 2} 0 R >>", _stream(drawing.encode())]
    body, table = bytearray(b"%PDF-1.4\n"), "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content if isinstance(content, bytes) else content.encode())
    trailer = f"<< /Size {len(objects) + 1} /Root 1 0 R /ID [<01> <01>] {'/Encrypt 6 0 R' if locked else ''} >>"
    end = f"xref\n0 {len(objects) + 1}\n{table}trailer\n{trailer}\nstartxref\n{len(body)}\n%%EOF\n"
    path.write_bytes(body + end.encode())
    return path


def write_docx(path, body):
    """`body` is WordprocessingML. The style "1" is a heading, as in a Russian or Chinese Word."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f"<w:document {WORD}><w:body>{body}</w:body></w:document>")
        style = '<w:style w:styleId="1"><w:name w:val="heading 1"/></w:style>'
        archive.writestr("word/styles.xml", f"<w:styles {WORD}>{style}</w:styles>")
    return path
