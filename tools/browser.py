"""Open built pages in a browser, offline, and list what is wrong with them."""

import os
import shutil
from pathlib import Path

from playwright.sync_api import Browser, Page, Playwright, Request, ViewportSize

PHONE = ViewportSize(width=375, height=740)
DESKTOP = ViewportSize(width=1280, height=900)
NAME = os.environ.get("LCBOOK_BROWSER", "chromium")
# The headless shell draws no window around the page, which saves much of the time.
_CHROMIUMS = ["chromium-headless-shell", "chromium", "chromium-browser"]
_CHROMIUMS += ["google-chrome", "google-chrome-stable"]
_PROGRAMS = {"chromium": _CHROMIUMS, "firefox": ["firefox", "firefox-esr"]}
_CHECKS = Path(__file__).with_name("page_checks.js").read_text(encoding="utf-8")


def find() -> str | None:
    """Return the path of a Chromium on PATH, or of a Firefox if that was asked for."""
    if NAME not in _PROGRAMS:
        raise ValueError(f"LCBOOK_BROWSER must be chromium or firefox, not {NAME!r}")
    return next(filter(None, map(shutil.which, _PROGRAMS[NAME])), None)


def launch(playwright: Playwright) -> Browser:
    """Start that browser, headless."""
    if NAME == "firefox":  # this channel drives an ordinary Firefox
        return playwright.firefox.launch(executable_path=find(), channel="moz-firefox")
    return playwright.chromium.launch(executable_path=find())


def new_page(
    browser: Browser, size: ViewportSize = DESKTOP, *, dark: bool = False
) -> tuple[Page, list[str]]:
    """Return a page with no network, and a list that collects its errors."""
    page = browser.new_page(
        viewport=size,
        color_scheme="dark" if dark else "light",
        reduced_motion="reduce",
        offline=True,
    )
    errors: list[str] = []

    def note(request: Request) -> None:
        if not request.url.startswith(("file:", "data:", "blob:")):
            errors.append(f"outside request: {request.url}")

    page.on("request", note)
    page.on("pageerror", lambda error: errors.append(f"script error: {error}"))
    page.on(
        "console",
        lambda message: (
            errors.append(f"console error: {message.text} {message.location['url']}")
            if message.type == "error"
            else None
        ),
    )
    page.set_default_timeout(180_000)
    return page, errors


def visit(page: Page, path: Path) -> None:
    """Open a file and wait until its formulas are typeset."""
    page.goto(path.resolve().as_uri())
    wait(page)


def wait(page: Page) -> None:
    """Wait until the page is loaded and its formulas are typeset."""
    page.wait_for_load_state()
    page.evaluate("async () => { await window.MathJax?.startup?.promise; }")
    settle(page)


def settle(page: Page) -> None:
    """Wait for fonts, and for the layout to follow a change to its end."""
    page.evaluate(
        """async () => {
            await document.fonts.ready;
            for (const _ of [1, 2]) {
                for (const motion of document.getAnimations())
                    if (motion instanceof CSSTransition) motion.finish();
                await new Promise(requestAnimationFrame);
            }
        }"""
    )


def unfold(page: Page, *, code: bool = True) -> None:
    """Open every folded solution and, if asked, every folded code cell."""
    page.evaluate(
        """code => {
            document.querySelectorAll(".toggle-hidden > .admonition-title")
                .forEach(title => title.click());
            if (code) document.querySelectorAll(".bd-article details")
                .forEach(details => details.open = true);
        }""",
        code,
    )
    settle(page)


def problems(page: Page) -> list[str]:
    """List broken formulas, bad images, stray markup and anything cut off."""
    return page.evaluate(_CHECKS)
