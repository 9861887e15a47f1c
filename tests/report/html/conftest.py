import pytest
from support import FIRST, Shell

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="session")
def contest(tmp_path_factory):
    sh = Shell(tmp_path_factory.mktemp("contest"))
    sh.write(f"bots/{HOSTILE}.py", FIRST)
    sh.write("bots/shouts.py", "def play(state):\n    raise ValueError('</script><!--<script>')")
    sh.write("bots/absent.py", "GAMES = ['playoff']\n" + FIRST)
    games = "--game playoff-match --game playoff-difference"
    sh(f"run bots greedy random {games} --rounds 12 --workers 1 --seed 1 --out run")
    return sh


@pytest.fixture(scope="module")
def window(browser):
    return browser.new_context()


@pytest.fixture
def visit(browser, window):
    """Opens a file, and afterwards checks that it made no error, no alert and no request."""
    complaints, pages = [], []

    def open_file(path, fragment="", **options):
        pages.append(page := browser.new_page(**options) if options else window.new_page())
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        page.on(
            "request",
            lambda request: request.url.startswith(path.as_uri()) or complaints.append(request.url),
        )
        page.set_default_timeout(15_000)
        page.goto(path.as_uri() + fragment)
        return page

    yield open_file
    for page in pages:
        page.close()
    assert complaints == []


@pytest.fixture
def report(contest):
    return contest.folder / "run/report.html"
