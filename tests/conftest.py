import os
import shutil

import pytest
from support import PLUGIN, Shell, install_plugin

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
BROWSER = os.environ.get("ARENA_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)

# Or each of the tests' thousands of processes would compile Arena anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(scope="session", autouse=True)
def own_builds(tmp_path_factory):
    """So that no test finds a build from an earlier day, or leaves one."""
    os.environ["ARENA_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def sh(tmp_path):
    shell = Shell(tmp_path)
    yield shell
    shell.stop_all()


@pytest.fixture(scope="session")
def plugin_site(tmp_path_factory):
    """A folder in which pip has really installed the example plug-in."""
    folder = tmp_path_factory.mktemp("plugin")
    install_plugin(shutil.copytree(PLUGIN, folder / "source"), folder / "site")
    return folder / "site"


@pytest.fixture
def plugin(sh, plugin_site, tmp_path_factory):
    """The shell sees a copy of the installed plug-in, which a test may change."""
    site = shutil.copytree(plugin_site, tmp_path_factory.mktemp("copy") / "site")
    sh.env["PYTHONPATH"] = str(site)
    return site


@pytest.fixture(scope="module")
def browser():
    if not BROWSER:
        pytest.skip("no Chromium found: install it, or set ARENA_BROWSER")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=BROWSER)
