"""What the pages say of the contest's game: its rules, its file, and how to try a bot at it."""

import inspect
import re
import shlex
from functools import lru_cache
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup

from arena.contest.game_file import offered_files
from arena.entries.house_bots import default_baselines
from arena.games.interface import traits_of
from arena.games.position import FileGame
from arena.games.registry import is_file, is_openspiel, load_game


def game_view(name: str) -> dict[str, Any]:
    game = load_game(name)
    return {
        "traits": traits_of(game),
        "game_file": next(iter(offered_files(name)), None),
        "extra": "[openspiel]" * is_openspiel(name),
        "needs_file": is_file(name),  # a shipped game's is only to read
        "game_argument": name
        if shlex.quote(name) == name
        else f'"{name}"',  # as any shell takes it
        "rival": default_baselines(name)[:2][-1],
        "opening": game.opening if isinstance(game, FileGame) else 0,
        "rules": as_html(inspect.cleandoc(game.__doc__ or ""))
        if isinstance(game, FileGame)
        else None,
    }


@lru_cache(maxsize=64)
def as_html(text: str, below: int = 2) -> Markup:
    """HTML in it stays text, and the library refuses links to scripts. No image is fetched."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    tokens = markdown.parse(text)
    for token, following in pairwise(tokens):
        if token.type == "heading_open" and not below:  # the manual links to its headings
            token.attrs["id"] = re.sub(r"[^\w -]", "", following.content.lower()).replace(" ", "-")
        if token.type in ("heading_open", "heading_close"):  # below the page's own
            token.tag = f"h{min(int(token.tag[1]) + below, 6)}"
        token.attrs.pop("style", None)  # which the server's policy forbids
    return Markup(markdown.renderer.render(tokens, markdown.options, {}))
