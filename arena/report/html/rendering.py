"""The templates, with what they may use. Everything that goes into one is escaped."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from arena.report import sentences
from arena.report.html import charts
from arena.text import count, duration

_LISTED_OPPONENTS = 24  # in a larger field, a bot's row of the grid is its record by opponent


def script_json(value: object) -> Markup:
    """Safe inside a script element, which only a "<" could end or confuse."""
    return Markup(json.dumps(value, separators=(",", ":")).replace("<", "\\u003c"))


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
    )
    environment.globals.update(
        sentences=sentences,
        asset=_asset,
        elo_scale=charts.elo_scale,
        LISTED_OPPONENTS=_LISTED_OPPONENTS,
    )
    return environment


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)
