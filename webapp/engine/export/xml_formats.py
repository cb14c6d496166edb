"""Pages as hOCR, as ALTO, and as an annotated picture in SVG."""

import base64
import math
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from webapp.engine.results import FileResult, PageResult, Polygon

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_LABEL_SHARE = 0.6  # of a line's height


def printable(text: str) -> str:
    """XML and headers have no room for control characters, which a file's name may hold."""
    return "".join(character if character.isprintable() else " " for character in text)


def hocr(result: FileResult) -> Iterator[str]:
    root = Element("html", xmlns="http://www.w3.org/1999/xhtml")
    head, body = SubElement(root, "head"), SubElement(root, "body")
    SubElement(head, "title").text = printable(result.file)
    SubElement(head, "meta", {"http-equiv": "Content-Type", "content": "text/html; charset=utf-8"})
    SubElement(head, "meta", name="ocr-system", content="Textsift")
    SubElement(head, "meta", name="ocr-capabilities", content="ocr_page ocr_line ocrx_word ocrp_wconf")
    return _page_by_page(root, body, map(_hocr_page, result.pages), "<!DOCTYPE html>\n")


def _hocr_page(page: PageResult) -> Element:
    title = f"bbox 0 0 {page.width} {page.height}; ppageno {page.number - 1}"
    sheet = Element("div", {"class": "ocr_page", "id": f"page_{page.number}", "title": title})
    sheet.text = "\n"  # or an empty one is written in a form that HTML does not know
    for number, line in enumerate(page.lines, 1):
        name, title = f"{page.number}_{number}", "bbox {} {} {} {}".format(*_box(line.polygon, page))
        row = SubElement(sheet, "span", {"class": "ocr_line", "id": f"line_{name}", "title": title})
        for at, word in enumerate(line.words, 1):
            title = "bbox {} {} {} {}; x_wconf {}".format(*_box(word.polygon, page), round(100 * word.confidence))
            SubElement(row, "span", {"class": "ocrx_word", "id": f"word_{name}_{at}", "title": title}).text = word.text
    return sheet


def alto(result: FileResult) -> Iterator[str]:
    root = Element("alto", xmlns="http://www.loc.gov/standards/alto/ns-v3#")
    about, layout = SubElement(root, "Description"), SubElement(root, "Layout")
    SubElement(about, "MeasurementUnit").text = "pixel"
    SubElement(SubElement(about, "sourceImageInformation"), "fileName").text = printable(result.file)
    return _page_by_page(root, layout, map(_alto_page, result.pages))


def _alto_page(page: PageResult) -> Element:
    def part(parent: Element, tag: str, name: str, polygon: Polygon) -> Element:
        left, top, right, bottom = _box(polygon, page)
        place = {"HPOS": left, "VPOS": top, "WIDTH": right - left, "HEIGHT": bottom - top}
        return SubElement(parent, tag, {key: str(value) for key, value in place.items()}, ID=f"{name}_{page.number}")

    size = {"WIDTH": str(page.width), "HEIGHT": str(page.height), "PHYSICAL_IMG_NR": str(page.number)}
    sheet = Element("Page", size, ID=f"page_{page.number}")
    space = part(sheet, "PrintSpace", "space", [[0, 0], [page.width, page.height]])
    for number, line in enumerate(page.lines, 1):
        # As Tesseract's, which readers expect.
        group = part(space, "ComposedBlock", f"group_{number}", line.polygon)
        block = part(group, "TextBlock", f"block_{number}", line.polygon)
        row = part(block, "TextLine", f"line_{number}", line.polygon)
        for at, word in enumerate(line.words, 1):
            string = part(row, "String", f"word_{number}_{at}", word.polygon)
            string.attrib |= {"CONTENT": word.text, "WC": str(word.confidence)}
            if at < len(line.words):
                after, before = _box(word.polygon, page), _box(line.words[at].polygon, page)
                part(row, "SP", f"space_{number}_{at}", [[after[2], after[1]], [max(before[0], after[2]), after[3]]])
    return sheet


def _page_by_page(root: Element, holder: Element, pages: Iterable[Element], doctype: str = "") -> Iterator[str]:
    """The document with the pages in `holder`, a child of its root. Only one page is in memory at a time."""
    SubElement(holder, "pages")
    before, _, after = _document(root, doctype).partition("\n  <pages />")
    yield before
    for page in pages:
        indent(page, " ", level=2)
        yield f"\n  {tostring(page, encoding='unicode')}"
    yield after


def annotated(page: PageResult, jpeg: bytes) -> str:
    """The picture with each line's box, and its text above that. SVG leaves the fonts of every script to the viewer."""
    size = {"width": str(page.width), "height": str(page.height)}
    root = Element("svg", size, xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {page.width} {page.height}")
    SubElement(root, "image", size, href=f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}")
    stroke = max(math.sqrt(page.width * page.height) / 500, 1)
    boxes = SubElement(root, "g", {"fill": "none", "stroke": "#ffb800", "stroke-width": f"{stroke:.1f}"})
    style = {"fill": "#fff", "stroke": "#1a1d27", "paint-order": "stroke", "stroke-linejoin": "round"}
    labels = SubElement(root, "g", {**style, "font-family": "sans-serif"})
    for line in page.lines:
        (x, y), (right, level), _, below = line.polygon
        SubElement(boxes, "polygon", points=" ".join(f"{across:g},{down:g}" for across, down in line.polygon))
        height = min(max(_LABEL_SHARE * math.dist((x, y), below), 9), 20 * stroke)
        place = f"translate({x:g} {max(y, height):g}) rotate({math.degrees(math.atan2(level - y, right - x)):.1f})"
        sizes = {"font-size": f"{height:.1f}", "stroke-width": f"{height / 4:.1f}"}
        SubElement(labels, "text", sizes, transform=place).text = line.text
    return _document(root)


def _box(polygon: Polygon, page: PageResult) -> list[int]:
    xs = [min(max(x, 0), page.width) for x, _ in polygon]
    ys = [min(max(y, 0), page.height) for _, y in polygon]
    return [math.floor(min(xs)), math.floor(min(ys)), math.ceil(max(xs)), math.ceil(max(ys))]


def _document(root: Element, doctype: str = "") -> str:
    indent(root, " ")
    return f"{_DECLARATION}{doctype}{tostring(root, encoding='unicode')}\n"
