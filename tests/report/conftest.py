import shutil

import pytest
from playwright.sync_api import sync_playwright

BROWSER = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
DESK, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}
SCREENS = {
    "desk": {"viewport": DESK},
    "dark desk": {"viewport": DESK, "color_scheme": "dark"},
    "phone": {"viewport": PHONE, "has_touch": True, "color_scheme": "dark"},
    "light phone": {"viewport": PHONE, "has_touch": True},
}


@pytest.fixture(scope="module")
def browser():
    if BROWSER is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=BROWSER, args=["--enable-unsafe-swiftshader"]
        )


@pytest.fixture
def page(browser, request):
    page, faults = browser.new_page(offline=True, **SCREENS[getattr(request, "param", "desk")]), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("requestfailed", lambda request: faults.append(request.url))
    yield page
    page.close()
    assert faults == []
