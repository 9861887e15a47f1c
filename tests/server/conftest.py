import pytest
from contests import Server, start_contest
from support import Shell


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One for all tests that can share it. Each takes newcomers, and puts back what it edits."""
    sh = Shell(tmp_path_factory.mktemp("served"))
    start_contest(sh, matches=20, deadline="2099-01-01", storage=100)
    try:
        yield (server := Server(sh))
    finally:
        sh.stop_all()
    server.check_log()


@pytest.fixture
def settings(server):
    """Its arena.toml, which is put back afterwards."""
    text = (path := server.sh.folder / "arena.toml").read_text()
    yield path
    path.write_text(text)


@pytest.fixture
def serve(sh):
    """Starts the test's own server, and then checks that it logged no traceback and no token."""
    servers = []

    def start(*flags, **settings):
        start_contest(sh, **settings)
        servers.append(Server(sh, *flags))
        return servers[-1]

    yield start
    for server in servers:
        server.check_log()


@pytest.fixture
def open_page(browser):
    """Afterwards it checks that no page made an error, broke its policy or asked another host."""
    complaints, contexts = [], []

    def open_at(address, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.on("request", lambda sent: "//127.0.0.1:" in sent.url or complaints.append(sent.url))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(address)
        return page

    yield open_at
    for context in contexts:
        context.close()
    assert complaints == []
