"""Data for a page's scripts to read."""

import json

from markupsafe import Markup


def script_json(value: object) -> Markup:
    """Safe inside a script element, which only a "<" could end or confuse."""
    return Markup(json.dumps(value, separators=(",", ":")).replace("<", "\\u003c"))
