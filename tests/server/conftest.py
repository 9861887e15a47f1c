import pytest
from contests import Server, start_contest


@pytest.fixture
def serve(sh):
    """Starts a server, and afterwards checks that it logged no traceback and no token."""
    servers = []

    def start(*flags, **settings):
        start_contest(sh, **settings)
        servers.append(Server(sh, *flags))
        return servers[-1]

    yield start
    for server in servers:
        server.check_log()
