"""PDF files written by hand, in a font that every reader knows, on A4 pages."""

import zlib

FONT = (
    "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts["
    "<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light/DW 1000/W[1 95 500]"
    "/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>"
    "/FontDescriptor<</FontName/STSong-Light/Flags 6/Ascent 880/Descent -120>>>>]>>"
)
SCAN = "q 595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "


def drawn(*lines, left=72, top=700, size=12, turn="1 0 0 1"):
    """Lines, one below the other."""
    return "".join(
        f"BT /F {size} Tf {turn} {left} {top - 1.5 * size * n} Tm "
        f"<{line.encode('utf-16-be').hex()}> Tj ET "
        for n, line in enumerate(lines)
    )


def stream(content, about=""):
    packed = zlib.compress(content.encode())
    head = f"<<{about}/Length {len(packed)}/Filter/FlateDecode>>\nstream\n"
    return head + packed.decode("latin-1") + "\nendstream"


def pdf(*pages, about="", trailer="", objects=()):
    """`about` goes into each page's dictionary. The `objects` are numbered from 4."""
    first = 4 + len(objects)
    kids = " ".join(f"{first + 2 * n} 0 R" for n in range(len(pages)))
    parts = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    parts += [FONT, *objects]
    for content in pages:
        page = f"/Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents {len(parts) + 2} 0 R"
        parts += [f"<<{page}/Resources<</Font<</F 3 0 R>>>>{about}>>", stream(content)]
    body, index = "%PDF-1.4\n", f"xref\n0 {len(parts) + 1}\n0000000000 65535 f \n"
    for number, part in enumerate(parts, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{part}\nendobj\n"
    end = (
        f"trailer\n<</Size {len(parts) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF\n"
    )
    return (body + index + end).encode("latin-1")
