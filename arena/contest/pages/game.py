"""What the pages say of the contest's game: its rules, its file, and how to try a bot at it."""

import inspect
import shlex
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup

from arena.contest.game_file import offered_files
from arena.entries.house_bots import default_baselines
from arena.games.interface import traits_of
from arena.games.position import FileGame
from arena.games.registry import is_file, load_game


def game_view(name: str) -> dict[str, Any]:
    game = load_game(name)
    return {
        "traits": traits_of(game),
        "game_file": next(iter(offered_files(name)), None),
        "needs_file": is_file(name),  # a shipped game's is only to read
        "game_argument": name
        if shlex.quote(name) == name
        else f'"{name}"',  # as any shell takes it
        "rival": default_baselines(name)[:2][-1],
        "opening": game.opening if isinstance(game, FileGame) else 0,
        "rules": _as_html(game.__doc__ or "") if isinstance(game, FileGame) else None,
    }


def _as_html(docstring: str) -> Markup:
    """HTML in it stays text, and the library refuses links to scripts. No image is fetched."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    tokens = markdown.parse(inspect.cleandoc(docstring))
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):  # below the page's own
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
        token.attrs.pop("style", None)  # which the server's policy forbids
    return Markup(markdown.renderer.render(tokens, markdown.options, {}))
