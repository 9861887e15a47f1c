"""The templates, with what they may use. Everything that goes into one is escaped."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from arena.report import repeat, sentences
from arena.report.columns import COLUMNS, columns
from arena.text import count, duration


def script_json(value: object) -> Markup:
    """Safe inside a script element, which only a "<" could end or confuse."""
    return Markup(json.dumps(value, separators=(",", ":")).replace("<", "\\u003c"))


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
        sentences=sentences, repeat=repeat, asset=_asset, columns=columns, COLUMNS=COLUMNS
    )
    return environment


def render(template: str, **context: Any) -> str:
    return environment_for().get_template(template).render(context)
