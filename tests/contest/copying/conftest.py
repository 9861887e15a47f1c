import ast
from pathlib import Path

import pytest


@pytest.fixture
def bots():
    """Three alpha-beta searches, each written in its own way."""
    folder = Path(__file__).parents[2] / "data" / "copying"
    return {path.stem: path.read_text("utf-8") for path in sorted(folder.glob("*.txt"))}


@pytest.fixture
def disguise():
    """New names, literals, comments, annotations and layout, and the functions in reverse."""

    def disguised(source):
        tree = ast.parse(source)
        for node in list(ast.walk(tree)):
            for field in ("id", "arg", "attr", "name"):
                name = getattr(node, field, None)
                if isinstance(name, str) and not isinstance(node, ast.alias):
                    setattr(node, field, f"é_{name[::-1]}")
            if isinstance(node, ast.Constant) and type(node.value) in (int, float, str):
                node.value *= 2
            if isinstance(node, ast.Module | ast.ClassDef):
                node.body.reverse()
            if isinstance(node, ast.FunctionDef):
                node.body.insert(0, ast.Expr(ast.Constant("All our 'own' work.")))
                node.returns = None if node.returns else ast.Name("object")
                for each in node.args.args:
                    each.annotation = None if each.annotation else ast.Name("dict[int, str]")
        return ast.unparse(tree).replace("    ", "\t").replace(":\n", ":  # it's (ours\n\n")

    return disguised
