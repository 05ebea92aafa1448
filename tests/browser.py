"""Helps for tests that drive Chromium."""

from axe_playwright_python.base import AxeResults
from axe_playwright_python.sync_playwright import Axe
from django.test import Client
from playwright.sync_api import expect

DESK = {"width": 1280, "height": 900}
PHONE = {"width": 375, "height": 740}
POLLING = "[hx-trigger^='every']"
# Only these come back: sending the rules that passed takes longer than checking them.
VIOLATIONS = "async options => ({violations: (await axe.run(options)).violations})"


def sign_in(page, site, user):
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    page.context.add_cookies([{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": site}])


def expect_settled(page, text):
    """Waits until the page says this and awaits no job. One that does will reload, whatever the test is doing."""
    said = page.get_by_text(text)
    expect(said).to_be_visible()
    expect(page.locator("main", has=said, has_not=page.locator(POLLING))).to_be_visible(timeout=90_000)


def stop_polling(page):
    """Later pages stay as they were loaded."""
    cancel = f'(event) => event.target.matches("{POLLING}") && event.preventDefault()'
    page.add_init_script(f'addEventListener("htmx:beforeRequest", {cancel})')


def assert_accessible(page):
    """Passes axe in light and dark, and does not scroll sideways."""
    page.wait_for_load_state()
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    for scheme, options in {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}.items():
        page.emulate_media(color_scheme=scheme)
        results = AxeResults(page.evaluate(VIOLATIONS, {"resultTypes": ["violations"], **options}))
        assert results.violations_count == 0, f"{page.url} in {scheme}:\n{results.generate_report()}"
    page.emulate_media(color_scheme="light")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{page.url} scrolls sideways"
