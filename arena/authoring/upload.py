"""`arena submit --to`: sends a bot to a contest's server, and waits for its check."""

import io
import os
import ssl
import time
import zipfile
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import httpx
import msgspec

from arena.entries.files import ONE_ENTRY, BadEntry, entry_files
from arena.errors import ArenaError, UsageError
from arena.text import one_line, printable

TOKEN_VARIABLE = "ARENA_TOKEN"
_SECONDS, _LONGEST_PAUSE, _MOST_FAILURES = 60, 3, 10
_LARGEST_ANSWER = 2**22
Shape = TypeVar("Shape")


class _Unreachable(ArenaError):
    """There was no answer, which may pass."""


class Uploaded(msgspec.Struct):
    """A version, as the server describes it."""

    id: int
    team: str
    version: int
    status: str
    detail: str
    digest: str
    submitted_at: str
    late: str = ""
    counts: bool = False
    file: str | None = None
    language: str | None = None
    note: str = ""
    check: str = ""


class _Problem(msgspec.Struct):
    detail: str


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

    def upload(self, bot: str, comment: str = "") -> Uploaded:
        name, data = _packed(bot)
        return self._ask("POST", "versions", {"file": (printable(name), data)}, comment)

    def checked(self, version: Uploaded) -> Uploaded:
        pause, failures = 0.2, 0
        while version.status == "checking":
            time.sleep(pause := min(1.3 * pause, _LONGEST_PAUSE))
            try:
                version, failures = self._ask("GET", f"versions/{version.id}"), 0
            except _Unreachable as error:
                if (failures := failures + 1) == _MOST_FAILURES:
                    raise ArenaError(
                        f"{error} Your upload is stored; its check will be on your team's page."
                    ) from None
        return version

    def _ask(
        self,
        method: str,
        route: str,
        files: dict[str, tuple[str, bytes]] | None = None,
        comment: str = "",
    ) -> Uploaded:
        try:
            with httpx.stream(
                method,
                f"{self._base}/api/v1/{route}",
                files=files,
                data={"comment": printable(comment)} if comment else None,
                headers={"Authorization": f"Bearer {self._token}", "Accept-Encoding": "identity"},
                follow_redirects=False,  # which could carry the token to another host
                verify=ssl.create_default_context(),  # the system's certificates
                timeout=_SECONDS,
            ) as response:
                answer = next(response.iter_raw(_LARGEST_ANSWER), b"")
        # A proxy in the environment may be malformed, or need a package that is missing.
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, ImportError) as error:
            advice = "Check the address, and your connection."
            if _is_untrusted(error):
                advice = "If the organiser made its certificate, name that file in SSL_CERT_FILE."
            cause = one_line(str(error))
            raise _Unreachable(f"Cannot reach {self._base} ({cause}). {advice}") from None
        if not response.is_success:
            status, problem = response.status_code, _read(answer, _Problem)
            advice = f"It answered {status}. Check the address."
            detail = problem.detail if problem and status != 404 else advice
            failure = _Unreachable if status >= 500 or status == 429 else ArenaError
            raise failure(f"The server turned it away. {one_line(detail, 400)}")
        if not (version := _read(answer, Uploaded)):
            host = urlsplit(self._base).netloc
            raise ArenaError(f"{host} is no contest's server. Check the address.")
        return version


def _read(answer: bytes, shape: type[Shape]) -> Shape | None:
    try:
        return msgspec.json.decode(answer, type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


def _is_untrusted(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__context__
    return error is not None


def _packed(bot: str) -> tuple[str, bytes]:
    """A file goes as it is, and a folder as a zip, without its litter."""
    path = Path(os.path.expanduser(bot))
    if not path.exists() and os.path.isfile(f"{path}.py"):
        path = Path(f"{path}.py")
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
