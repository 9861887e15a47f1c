import subprocess
import sys
from pathlib import Path

import pytest
from support import FIRST


@pytest.mark.slow
@pytest.mark.parametrize("who", ["s901", "organiser"])
def test_schemathesis_finds_no_failure(serve, who):
    pytest.importorskip("schemathesis")
    server = serve()
    server.upload("s901", FIRST)
    server.wait_for_matches("Owls")
    checks = "not_a_server_error,status_code_conformance,"
    checks += "content_type_conformance,response_schema_conformance"
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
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
    assert "Tested: 9" in done.stdout
