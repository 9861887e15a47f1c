import pytest
from support import FIRST, Shell

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="session")
def contest(tmp_path_factory):
    sh = Shell(tmp_path_factory.mktemp("contest"))
    sh.write(f"bots/{HOSTILE}.py", FIRST)
    sh.write("bots/shouts.py", "def play(state):\n    raise ValueError('</script><!--<script>')")
    sh.write("bots/absent.py", "GAMES = ['playoff']\n" + FIRST)
    sh(
        "run bots greedy random --game playoff-match --game combination-turnover "
        "--rounds 12 --seed 1 --out run"
    )
    return sh


@pytest.fixture
def visit(browser):
    """Opens a file, and afterwards checks that it made no error, no alert and no request."""
    complaints, contexts = [], []

    def open_file(path, fragment="", **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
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
    for context in contexts:
        context.close()
    assert complaints == []


@pytest.fixture
def report(contest):
    return contest.folder / "run/report.html"
