"""SharePoint and OneDrive: the application's grant on each source, and employees' consent."""

from app.doctor.checks import Problem
from app.local.login import Login, signed_in_email
from app.wiring import documents, sources
from app.wiring.resources import Resources
from plugins.base import Caller
from plugins.base.errors import ConserjeError
from plugins.documents.sources import PERMISSION
from plugins.documents.sources.records import Item, item_path


async def check(resources: Resources) -> str:
    managed = sources.sources(resources, await documents.library(resources))
    if not (found := await managed.store.all()):
        return "No source has been added."
    crawler = await managed.crawler()
    for source in found:
        try:
            await crawler.graph.get(await crawler.token(), item_path(source.drive, source.folder), Item)
        except ConserjeError as error:
            raise Problem(f"{source.url} cannot be read. {error}", None) from error
    for source in (source for source in found if source.error):
        raise Problem(
            f"The last sync of {source.url} failed. {source.error}", "Run `conserje sources sync`.", "warning"
        )
    if (email := signed_in_email(resources.settings)) is None:
        return f"Sources that can be read: {len(found)}. Only a person's sign-in can show consent to {PERMISSION}."
    await Login(resources.settings).token(Caller(id=email, email=email, name=email, groups=None), [PERMISSION])
    return f"Sources that can be read: {len(found)}. {email} has consent for {PERMISSION}."
