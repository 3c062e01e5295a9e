"""The text layer of a PDF, line by line as the page shows it."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from threading import Lock

from pypdfium2 import PdfDocument, PdfiumError, raw

from hsystem.core.errors import InputError
from hsystem.core.limits import PDF_PAGES
from hsystem.notes.files.pdf.columns import page_text
from hsystem.notes.files.pdf.content import PageContent
from hsystem.notes.files.pdf.lines import PageLine, page_lines
from hsystem.notes.files.pdf.page import PageReader
from hsystem.notes.files.plain import UNKNOWN, Missed, TooLong, check_length

_PDFIUM = Lock()  # It is not safe in two threads at once, even on different files.
_MARGIN = 0.1  # Of the page's height, where headers and footers stand.
_PAGE_NUMBER = re.compile(
    r"\bpage \d+(?: ?(?:of|/) ?\d+)?|第 ?\d+ ?页|共 ?\d+ ?页|^[-– ]*\d{1,3}(?: ?/ ?\d{1,2})?[-– ]*$", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class _Page:
    content: PageContent
    lines: list[PageLine]

    def margin(self, line: PageLine) -> str | None:
        page = self.content.page
        share = (line.middle - page.top) / page.height
        return "header" if share < _MARGIN else "footer" if share > 1 - _MARGIN else None


def pdf_text(data: bytes, missed: Missed) -> str:
    with _PDFIUM:
        pages = [_Page(content, page_lines(content)) for content in _pages(data, missed)]
    scanned = sum(kind == "scanned_page" for kind, _ in missed)
    if scanned == len(pages):
        return ""  # A scanner's stamp is no note.
    text = "\n".join(filter(None, _page_parts(pages))).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if 4 * text.count(UNKNOWN) > len("".join(text.split())):
        raise InputError("is a PDF whose fonts do not say which characters they draw: export the note as text")
    return text


def _pages(data: bytes, missed: Missed) -> Iterator[PageContent]:
    try:
        document = PdfDocument(data)
    except PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise InputError("is a locked PDF: save it with no password") from None
        raise
    with closing(document):
        if len(document) > PDF_PAGES:
            raise TooLong(f"is too long: a PDF may have {PDF_PAGES} pages at most")
        is_xfa = document.get_formtype() in (raw.FORMTYPE_XFA_FULL, raw.FORMTYPE_XFA_FOREGROUND)
        missed["object", None] += document.count_attachments() + is_xfa
        if document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
            document.init_forms()
        length = counted = 0
        for index in range(len(document)):
            with closing(document[index]) as page:
                reader = PageReader(page, document.formenv, index + 1, missed, counted)
                content, counted = reader.read(), reader.counted
            length += sum(len(glyph.text.strip()) for glyph in content.glyphs) + len(content.askew)
            check_length(length)
            yield content


def _page_parts(pages: list[_Page]) -> list[str]:
    """Headers, the body and footers. What is repeated on the pages is given once, or it would split a sentence."""

    def key(line: PageLine) -> tuple[str, int]:
        return _PAGE_NUMBER.sub("", line.text).strip(" \t,，/"), round(line.baseline)

    seen = Counter(each for page in pages for each in {key(line) for line in page.lines if page.margin(line)})
    margins: dict[str, dict[str, None]] = {"header": {}, "footer": {}}
    body, given = [], set()
    for number, page in enumerate(pages, 1):
        kept = []
        for line in page.lines:
            margin, (words, _) = page.margin(line), key(line)
            is_page_number = not words and str(number) in re.findall(r"\d+", line.text)
            if not margin or not (is_page_number or (words and seen[key(line)] > max(len(pages) // 2, 1))):
                kept.append(line)
            elif words and margin == "header" and number == 1:  # It stays, since it may be a table's headings.
                kept.append(line)
                given.add(words)
            elif words and words not in given:
                margins[margin][f"{words}\n"] = None
        body.append(page_text(kept, page.content.horizontals))
        if page.content.askew:
            margins["footer"][f"{page.content.askew}\n"] = None
    return ["".join(margins["header"]), "".join(body), "".join(margins["footer"])]
