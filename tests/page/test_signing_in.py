import pytest
from playwright.async_api import expect

from tests.support.issuer import running_issuer
from tests.support.server import serving

pytestmark = pytest.mark.asyncio(loop_scope="package")


async def test_signing_in_leads_back_to_the_same_view_and_signing_out_ends_it(browser, site, tmp_path, monkeypatch):
    with running_issuer(tmp_path, monkeypatch) as issuer:
        async with (
            serving(site.server.resources, **issuer.settings) as guarded,
            await browser.new_context(locale="en-GB", ignore_https_errors=True) as context,  # the stand-in's own
        ):
            page = await context.new_page()
            sign_in = page.get_by_role("link", name="Sign in with your work account")
            await page.goto(f"{guarded.url}/#/memory")
            await sign_in.click()
            await expect(page.get_by_role("heading", level=1)).to_have_text("Memory")
            await expect(page.get_by_role("navigation")).to_contain_text("Elena Navarro")
            await expect(page.get_by_label("Switch user")).to_have_count(0)
            await page.get_by_role("button", name="Sign out").click()
            await expect(sign_in).to_be_visible()

            issuer.browser = "stranger@example.com"
            await sign_in.click()
            await expect(page.get_by_role("alert")).to_contain_text("Your account has no employee record.")
