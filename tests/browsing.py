"""Works a page in a real browser. Importing it skips a file of tests where there is none."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)


def press(page, name):
    page.wait_for_load_state()
    page.get_by_role("button", name=name, exact=True).or_(
        page.get_by_role("link", name=name, exact=True)
    ).first.click()


def download(page, name):
    with page.expect_download() as saving:
        press(page, name)
    return saving.value.path()
