"""The templates, with what they may use. Everything that goes into one is escaped."""

from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from arena.report import repeat, sentences
from arena.report.html import ranking_table
from arena.report.html.script_data import script_json
from arena.text import count, duration


def _asset(name: str) -> Markup:
    return Markup(
        files("arena.report.html").joinpath("templates", name).read_text(encoding="utf-8")
    )


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("arena.report.html"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(
        number="{:,}".format,
        share="{:.1%}".format,
        signed=sentences.signed,
        duration=duration,
        count=count,
        json=script_json,
    )
    environment.globals.update(
        sentences=sentences,
        repeat=repeat,
        asset=_asset,
        place_in_words=ranking_table.place_in_words,
        HOUSE_HELP=ranking_table.HOUSE_HELP,
    )
    return environment


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)
