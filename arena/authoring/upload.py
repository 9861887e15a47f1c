"""`arena submit --to`: sends a bot to a contest's server, and waits for its check."""

import http.client
import io
import json
import os
import secrets
import time
import urllib.error
import urllib.request
import zipfile
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from arena.entries.files import ONE_ENTRY, BadEntry, entry_files
from arena.errors import ArenaError, UsageError
from arena.text import one_line

TOKEN_VARIABLE = "ARENA_TOKEN"
_SECONDS, _LONGEST_PAUSE, _MOST_FAILURES = 60, 3, 10
_LARGEST_ANSWER = 2**22


class _Unreachable(ArenaError):
    """There was no answer, which may pass."""


class Server:
    """Its address is a contest's, with the token in the environment, or a sender's own link."""

    def __init__(self, address: str) -> None:
        base, _, token = address.strip().partition("/join/")
        self._base = base.rstrip("/").removesuffix("/me").removesuffix("/api/v1")
        self._token = token.strip("/") or os.environ.get(TOKEN_VARIABLE, "").strip()
        if not (self._base.startswith(("http://", "https://")) and self._base.isascii()):
            raise UsageError("--to needs your link, or the contest's address, from its http on.")
        if not (self._token.isascii() and self._token.isalnum()):
            raise UsageError(
                f"Give --to your own link, which has /join/ in it, or set {TOKEN_VARIABLE} to "
                "that link's last part."
            )

    def upload(self, path: Path) -> dict[str, Any]:
        """The receipt."""
        name, data = _packed(path)
        boundary = secrets.token_hex(16)
        name = "".join(
            "_" if letter in '"\\' or not letter.isprintable() else letter for letter in name
        )
        field = f'Content-Disposition: form-data; name="file"; filename="{name}"'
        head = f"--{boundary}\r\n{field}\r\n\r\n"
        body = head.encode() + data + f"\r\n--{boundary}--\r\n".encode()
        return self._ask("versions", body, f"multipart/form-data; boundary={boundary}")

    def checked(self, version: dict[str, Any]) -> dict[str, Any]:
        pause, failures = 0.2, 0
        while version["status"] == "checking":
            time.sleep(pause := min(1.3 * pause, _LONGEST_PAUSE))
            try:
                version, failures = self._ask(f"versions/{version['id']}"), 0
            except _Unreachable as error:
                if (failures := failures + 1) == _MOST_FAILURES:
                    raise ArenaError(
                        f"{error} Your upload is stored; its check will be on your team's page."
                    ) from None
        return version

    def _ask(self, route: str, body: bytes | None = None, kind: str = "") -> dict[str, Any]:
        try:
            request = urllib.request.Request(f"{self._base}/api/v1/{route}", body)
            # So that a redirect cannot carry the token to another host.
            request.add_unredirected_header("Authorization", f"Bearer {self._token}")
            if kind:
                request.add_header("Content-Type", kind)
            with urllib.request.urlopen(request, timeout=_SECONDS) as response:
                answer = _json_in(response.read(_LARGEST_ANSWER))
        except urllib.error.HTTPError as error:
            detail = _json_in(error.read(_LARGEST_ANSWER)).get("detail")
            if error.code == 404 or not detail:
                detail = f"It answered {error.code}. Check the address."
            failure = _Unreachable if error.code >= 500 or error.code == 429 else ArenaError
            raise failure(f"The server turned it away. {one_line(str(detail), 400)}") from None
        except (OSError, ValueError, http.client.HTTPException) as error:
            cause = one_line(str(getattr(error, "reason", error)))
            advice = "Check the address, and your connection."
            if "CERTIFICATE_VERIFY_FAILED" in cause:
                advice = "If the organiser made its certificate, name that file in SSL_CERT_FILE."
            raise _Unreachable(f"Cannot reach {self._base} ({cause}). {advice}") from None
        if (
            not {"id", "version", "status", "team", "detail", "digest", "submitted_at"}
            <= answer.keys()
        ):
            raise ArenaError(
                f"{urlsplit(self._base).netloc} is no contest's server. Check the address."
            )
        return answer


def _json_in(data: bytes) -> dict[str, Any]:
    try:
        found = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def _packed(path: Path) -> tuple[str, bytes]:
    """A file goes as it is, and a folder as a zip, without its litter."""
    if not path.exists():
        raise UsageError(f"There is no file or folder named '{path}'.")
    try:
        files = entry_files(path, ONE_ENTRY)
    except BadEntry as error:
        raise BadEntry(f"{path} cannot be sent: {error}.") from None
    name = Path(os.path.abspath(path)).name
    if not path.is_dir():
        return name, path.read_bytes()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for file in files:
            # With no dates, so that the same folder makes the same upload.
            member = zipfile.ZipInfo(f"{name.lstrip('.')}/{file.relative_to(path).as_posix()}")
            archive.writestr(member, file.read_bytes(), zipfile.ZIP_DEFLATED)
    return f"{name}.zip", packed.getvalue()
