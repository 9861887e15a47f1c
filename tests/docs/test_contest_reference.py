"""The manual has every setting of arena.toml and every route of the server, and no others."""

import re
from typing import get_args, get_type_hints

import pytest
from support import ROOT

from arena.contest.settings import KINDS


def table_rows(page, heading=None):
    """Each name in backticks in a table's first column, with the rest of its row."""
    text = (ROOT / "docs" / page).read_text("utf-8")
    if heading:
        text = text.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| (.*?) \|(.*)", text, re.MULTILINE)
    return {name: rest for first, rest in rows for name in re.findall(r"`(.+?)`", first)}


@pytest.fixture
def routes():
    """Those of the pages too, which the OpenAPI document leaves out."""
    pytest.importorskip("fastapi")
    from arena.server.app import ROUTERS

    every = [route for router in ROUTERS for route in router.routes]
    return {f"{method} {route.path}": route for route in every for method in route.methods}


def test_the_reference_has_every_setting():
    assert set(table_rows("contest-reference.md", "Settings")) == set(KINDS)


def test_the_reference_has_every_route(routes):
    assert set(table_rows("server-reference.md")) == set(routes)


def test_the_reference_has_every_choice_within_a_route(routes):
    """One route such as /organiser/actions/{action} does several things."""
    rows = table_rows("server-reference.md")
    choices = [
        (name, choice)
        for name, route in routes.items()
        for parameter in re.findall(r"{(\w+)}", route.path)
        for choice in get_args(get_type_hints(route.endpoint)[parameter])
    ]
    assert choices
    assert [(name, each) for name, each in choices if f"`{each}`" not in rows.get(name, "")] == []
