"""What an entrant gets from the site: Arena itself, the contest's settings and the manual."""

import base64
import hashlib
import io
import re
import zipfile
from collections.abc import Callable
from functools import cache
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

from markupsafe import Markup

import arena
from arena.contest.pages.game import as_html
from arena.contest.settings import ContestSettings
from arena.entries.packages import DISTRIBUTION

_NAME = f"{DISTRIBUTION.replace('-', '_')}-{arena.__version__}"
WHEEL = f"{_NAME}-py3-none-any.whl"
MANUAL = (
    *("entrants", "install", "tutorial", "games", "openspiel", "bots", "languages", "debugging"),
    *("testing", "tuning", "fast-bots", "learning", "library", "commands", "glossary"),
)
_PACKED = ".py", ".typed", ".html", ".css", ".js", ".svg", ".txt", ".md"
_LINK = re.compile(r"\[([^\]]*)\]\((?!https:|#)([^)#]*)(#[^)]*)?\)")


@cache
def wheel() -> bytes:
    """Of the Arena that is running, in pure Python, so that it installs on any system."""
    members = {}
    for package in ("arena", "arena_house", "arena_manual"):
        home = Path(str(files(package)))
        for path in sorted(home.rglob("*")):
            if path.suffix in _PACKED and "__pycache__" not in path.parts:
                members[f"{package}/{path.relative_to(home).as_posix()}"] = path.read_bytes()
    installed, about = distribution(DISTRIBUTION), f"{_NAME}.dist-info"
    metadata = installed.read_text("METADATA") or installed.read_text("PKG-INFO") or ""
    texts = {
        "METADATA": re.sub("(?m)^Version: .*", f"Version: {arena.__version__}", metadata, count=1),
        "WHEEL": "Wheel-Version: 1.0\nGenerator: arena\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": installed.read_text("entry_points.txt") or "",
        "licenses/LICENSE": installed.read_text("licenses/LICENSE") or "",
    }
    members |= {f"{about}/{name}": text.encode() for name, text in texts.items()}
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in members.items()]
    members[f"{about}/RECORD"] = "".join([*record, f"{about}/RECORD,,\n"]).encode()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def entrants_settings(settings: ContestSettings) -> str:
    """An `arena.toml` with the contest's rules, and nothing private."""
    limits = {name: getattr(settings.limits, name) for name in ("move_time", "load_time", "memory")}
    lines = [f'game = "{settings.game}"', *(f"{name} = {value}" for name, value in limits.items())]
    return "\n".join(lines + ["fresh = true"] * settings.limits.fresh) + "\n"


def manual_page(name: str, address_of: Callable[[str], str]) -> Markup:
    """A link to a page that is not for entrants becomes plain text."""

    def relinked(link: re.Match[str]) -> str:
        words, page, anchor = link[1], link[2].removesuffix(".md"), link[3] or ""
        return f"[{words}]({address_of(f'manual-{page}')}{anchor})" if page in MANUAL else words

    text = files("arena_manual").joinpath(f"{name}.md").read_text("utf-8")
    parts = re.split(r"(?ms)(^```.*?^```$)", text)  # of which every second is code
    parts[::2] = [_LINK.sub(relinked, part) for part in parts[::2]]
    return as_html("".join(parts), below=0)
