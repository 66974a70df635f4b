"""Azure AI Document Intelligence. It is sent one page at a time, and only pages that have no text of their own."""

from contextlib import suppress

from azure.ai.documentintelligence import DocumentIntelligenceClient
from azure.ai.documentintelligence.models import AnalyzeDocumentRequest, DocumentPage, DocumentWord
from azure.core.credentials import AzureKeyCredential, TokenCredential
from azure.core.exceptions import AzureError

from plugins.base.errors import Misconfigured, Unavailable
from plugins.documents.ocr import Recognised, Word

MODEL = "prebuilt-read"
PAGE_SECONDS = 120


class DocumentIntelligence:
    def __init__(self, endpoint: str, credential: AzureKeyCredential | TokenCredential) -> None:
        self._client = DocumentIntelligenceClient(endpoint, credential, retry_total=4, read_timeout=PAGE_SECONDS)

    def close(self) -> None:
        self._client.close()

    def read(self, png: bytes, columns: bool = False) -> Recognised:
        try:
            analysis = self._client.begin_analyze_document(MODEL, AnalyzeDocumentRequest(bytes_source=png))
            analysis.wait(PAGE_SECONDS)
            if not analysis.done():
                raise Unavailable(f"Document Intelligence took more than {PAGE_SECONDS} s over one page. Try again.")
            [page] = analysis.result().pages
        except AzureError as error:
            raise _explained(error) from error
        with suppress(AzureError):  # the service would keep the text for a day
            self._client.delete_analyze_result(MODEL, analysis.details["operation_id"])
        return Recognised(_words(page), round((page.angle or 0) / 90) * 90 % 360)


def _words(page: DocumentPage) -> list[Word]:
    spans = [(number, span) for number, line in enumerate(page.lines or ()) for span in line.spans]
    lines = {at: number for number, span in spans for at in range(span.offset, span.offset + span.length)}
    return [_word(word, lines.get(word.span.offset, -1)) for word in page.words or () if word.polygon]


def _word(word: DocumentWord, line: int) -> Word:
    corners = word.polygon or []
    across, down = corners[::2], corners[1::2]
    return Word(word.content, min(across), min(down), max(across), max(down), word.confidence, line)


def _explained(error: AzureError) -> Exception:
    status = getattr(error, "status_code", None)
    if status in (401, 403):
        return Misconfigured(
            "Document Intelligence refused access. Give the identity the role Cognitive Services User, "
            "or check CONSERJE_OCR_KEY."
        )
    cause = getattr(getattr(error, "error", None), "code", None) or status or type(error).__name__
    return Unavailable(f"Document Intelligence failed ({cause}). Check CONSERJE_OCR_ENDPOINT, and try again.")
