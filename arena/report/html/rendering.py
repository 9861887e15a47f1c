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
def environment_for(*packages: str) -> jinja2.Environment:
    """It finds the templates of these packages, and then the report's."""
    loaders = [jinja2.PackageLoader(package) for package in (*packages, "arena.report.html")]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        auto_reload=False,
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
    return environment_for().get_template(template).render(context)
