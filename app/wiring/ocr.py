"""Which engine reads scans."""

import asyncio
from pathlib import Path

from app.wiring.azure import credential
from app.wiring.resources import Resources
from plugins.base.errors import Misconfigured
from plugins.documents.ocr import Ocr
from plugins.documents.ocr.tesseract import Tesseract


def ocr_engine(resources: Resources) -> Ocr:
    settings, loop = resources.settings, asyncio.get_running_loop()
    if settings.ocr_endpoint:
        return _document_intelligence(resources, settings.ocr_endpoint)

    def program() -> Path:
        from app.local.programs import tesseract_program

        if settings.tesseract:
            return settings.tesseract
        return asyncio.run_coroutine_threadsafe(tesseract_program(settings.cache, resources.progress), loop).result()

    return Tesseract(program)


def _document_intelligence(resources: Resources, endpoint: str) -> Ocr:
    from azure.core.credentials import AzureKeyCredential

    from plugins.documents.ocr.azure import DocumentIntelligence

    settings = resources.settings
    if settings.ocr_key:
        engine = DocumentIntelligence(endpoint, AzureKeyCredential(settings.ocr_key))
    elif settings.azure_identity:
        engine = DocumentIntelligence(endpoint, credential(settings.azure_identity))
    else:
        raise Misconfigured(
            "Document Intelligence needs a credential. Set CONSERJE_OCR_KEY or CONSERJE_AZURE_IDENTITY."
        )
    resources.stack.callback(engine.close)
    return engine
