"""Word files with the markup that Word writes and python-docx has no calls for."""

import zipfile

import docx
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing" '
    'xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape" '
    'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" '
    'xmlns:o="urn:schemas-microsoft-com:office:office" '
    f'xmlns:v="urn:schemas-microsoft-com:vml" xmlns:r="{OFFICE}/relationships"'
)


def run(text, tag="t"):
    return f'<w:r><w:{tag} xml:space="preserve">{text}</w:{tag}></w:r>'


def change(kind, text, author="审阅者"):
    own = run(text, "delText" if kind == "del" else "t")
    return f'<w:{kind} w:id="90" w:author="{author}">{own}</w:{kind}>'


def link(document, target):
    return document.part.relate_to(target, f"{OFFICE}/relationships/hyperlink", is_external=True)


def field(code, shown):
    marks = [
        f'<w:r><w:fldChar w:fldCharType="{own}"/></w:r>' for own in ("begin", "separate", "end")
    ]
    return marks[0] + "".join(run(own, "instrText") for own in code) + run(shown).join(marks[1:])


def text_box(text):
    content = f"<w:txbxContent><w:p>{run(text)}</w:p></w:txbxContent>"
    return (
        '<w:r><mc:AlternateContent><mc:Choice Requires="wps"><w:drawing><wp:inline>'
        '<wp:extent cx="2000000" cy="400000"/><wp:docPr id="70" name="Box"/><a:graphic>'
        '<a:graphicData uri="http://schemas.microsoft.com/office/word/2010/wordprocessingShape">'
        '<wps:wsp><wps:cNvSpPr txBox="1"/><wps:spPr><a:prstGeom prst="rect"/></wps:spPr>'
        f"<wps:txbx>{content}</wps:txbx><wps:bodyPr/></wps:wsp></a:graphicData></a:graphic>"
        "</wp:inline></w:drawing></mc:Choice><mc:Fallback><w:pict><v:shape>"
        f"<v:textbox>{content}</v:textbox></v:shape></w:pict></mc:Fallback>"
        "</mc:AlternateContent></w:r>"
    )


def add(document, markup):
    """A paragraph with this content."""
    document.element.body[-1].addprevious(parse_xml(f"<w:p {NAMESPACES}>{markup}</w:p>"))


def attach(document, name, kind, content, content_type="application/octet-stream"):
    """A part, and the id of the link to it."""
    part = Part(PackURI(name), content_type, content.encode(), document.part.package)
    return document.part.relate_to(part, f"{OFFICE}/relationships/{kind}")


def add_footnote(document, text):
    note = f'<w:footnote w:id="2"><w:p>{run(text)}</w:p></w:footnote>'
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.footnotes+xml"
    notes = f"<w:footnotes {NAMESPACES}>{note}</w:footnotes>"
    attach(document, "/word/footnotes.xml", "footnotes", notes, kind)
    add(document, '<w:r><w:footnoteReference w:id="2"/></w:r>')


def saved(path, *paragraphs):
    document = docx.Document()
    for markup in paragraphs:
        add(document, markup)
    document.save(path)
    return path


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def repack(path, changes):
    """Put these parts in, or in place of those that are there."""
    content = parts(path) | changes
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, own in content.items():
            archive.writestr(name, own)
