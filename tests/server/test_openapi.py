import subprocess
import sys

import pytest
from support import FIRST


@pytest.mark.slow
@pytest.mark.xdist_group("server")
@pytest.mark.parametrize("is_organiser", [False, True])
def test_schemathesis_finds_no_failure(server, is_organiser):
    pytest.importorskip("schemathesis")
    server.upload(team := server.newcomer(), FIRST)
    server.wait_for_matches(team)
    who = "organiser" if is_organiser else team
    checks = "not_a_server_error,status_code_conformance,"
    checks += "content_type_conformance,response_schema_conformance"
    command = [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()"]
    command += ["run", f"{server.url}/openapi.json"]
    command += ["--url", server.url, "--header", f"Authorization: Bearer {server.tokens[who]}"]
    command += ["--checks", checks, "--seed", "1", "--max-examples", "10"]
    done = subprocess.run(
        command,
        cwd=server.sh.folder,
        env=server.sh.env | {"no_proxy": "127.0.0.1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Tested: 11" in done.stdout
