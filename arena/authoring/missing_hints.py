"""Why a module or a file was not found, and the fix. Each gives "" if the fault is another."""

import re
import sys
from importlib.machinery import PathFinder
from pathlib import PurePosixPath

from arena.authoring.belongings import Belongings
from arena.entries import packages

_DISTRIBUTIONS = {
    "sklearn": "scikit-learn",
    "skimage": "scikit-image",
    "cv2": "opencv-python",
    "PIL": "pillow",
    "yaml": "pyyaml",
}
# PyPI has strangers' packages under many of these names.
_HOMELY = re.compile(
    r"my_?\w*|\w*(?:util|helper|bot|agent|player|strateg|heuristic|constant)(?:s|y|ies)?\d*"
    r"|main|src|lib|common|config|settings|tools|models?|search|engine|game|logic|train|network"
    r"|eval(?:uate|uation)?|minimax|mcts|weights|data|_entry",
    re.I,
)
_MISSING_MODULE = re.compile(r"(?:No module named|[Ss]tandard library module) '([\w.]+)'")
_MISSING_FILE = re.compile(r"No such file or directory: (['\"])(?P<path>.*?)(\1|\.\.\.)( |$)")
_MISSING_FOR_NUMPY = re.compile(r"FileNotFoundError: (?P<path>.*) not found")


def for_module(detail: str, own: Belongings) -> str:
    if "attempted relative import" in detail:
        return "A relative import needs its package. Enter the folder that holds the whole package."
    if not (found := _MISSING_MODULE.search(detail)):
        return ""
    module = found[1]
    top, last = module.partition(".")[0], module.rpartition(".")[2]
    if fix := _hidden_module(top, own):
        return fix
    places = _modules(own)
    for name, place in places:
        if name != last and name.casefold() == last.casefold():
            return f"Your module is called {name}, not {last}. Capitals matter here: change one."
        if name == last and place != module:
            return f"{last} is in another folder of your entry. Import it as {place}."
    if beside := own.left_behind(f"{top}.py", top):
        return _left_behind(beside, own)
    if top in sys.stdlib_module_names:
        return f"The standard library has no {module} on this system. Do without it."
    if module == "google" or module.startswith(("google.colab", "IPython", "ipywidgets")):
        return f"{module} belongs to the notebook. Remove the lines that use it."
    if top != module and _is_installed(top):
        return f"The installed {top} has no {module}. Check the spelling, and its version."
    bring = f"put it beside {own.main} and enter their folder"
    if top != module or _HOMELY.fullmatch(top) or top in dict(places):
        return f"{last}.py is not in your entry. Check the spelling, or {bring}."
    return (
        f"'{top}' is not installed. If it is your own file, {bring}. "
        f"Otherwise install it where Arena runs: pip install {_DISTRIBUTIONS.get(top, top)}"
    )


def for_hidden_name(detail: str, own: Belongings) -> str:
    found = re.search(r"cannot import name '\w+' from '(\w+)'|module '(\w+)' has no attr", detail)
    return _hidden_module(found[1] or found[2], own) if found else ""


def for_file(detail: str, own: Belongings) -> str:
    if not (found := _MISSING_FILE.search(detail) or _MISSING_FOR_NUMPY.search(detail)):
        return ""
    written = found["path"]
    path = PurePosixPath(re.sub(r"\\+", "/", written))
    namesakes = [name for name in own.names if _ends_with(name, path.name)]
    if written.startswith(("/", ".../", "~")) or path.as_posix()[1:3] == ":/":
        instead = f'"{namesakes[0]}"' if namesakes else "a relative path, and put it in your entry"
        return f"That path exists only on your own computer. Open the file by {instead}."
    if "\\" in written:
        return (
            'Only Windows reads a backslash in a path. Write "/" instead, which works everywhere.'
        )
    for name in namesakes:
        if _ends_with(name, str(path)) and not f"/{name}".endswith(f"/{path}"):
            return f"Your file is called {name}, not {path}. Capitals matter here: change one."
    if namesakes:
        return f'Paths start from your entry\'s top folder. Open the file by "{namesakes[0]}".'
    if own.is_lone and path.parts and (beside := own.left_behind(path.parts[0])):
        return _left_behind(beside, own)
    if ".." in path.parts:
        return "That path leads out of your entry. Enter the folder that holds the file too."
    if hidden := [part for part in path.parts if part.startswith(".")]:
        return (
            f"A name that begins with a dot is left out of an entry, unless your code has it in "
            f'quotes. Write "{hidden[0]}" in full, or rename it, and enter its folder.'
        )
    return (
        f"{path} is not in your entry. To read it, put it in a folder with {own.main} and enter "
        "that folder. To write it, make its folder first."
    )


def _ends_with(name: str, tail: str) -> bool:
    return f"/{name}".casefold().endswith(f"/{tail}".casefold())


def _modules(own: Belongings) -> list[tuple[str, str]]:
    """Each module and package of the entry: its own name, and its dotted one from the root."""
    paths = [name.removesuffix(".py").split("/") for name in own.names if name.endswith(".py")]
    chains = [parts[:length] for parts in paths for length in range(1, len(parts) + 1)]
    return [(chain[-1], ".".join(chain)) for chain in sorted(chains, key=len)]


def _hidden_module(module: str, own: Belongings) -> str:
    """Whichever of the two Python gave, the author meant the other."""
    is_taken = module == "arena" or module in sys.stdlib_module_names or _is_installed(module)
    if is_taken and own.main != f"{module}.py":
        for name in own.names:
            if f"/{name}".endswith((f"/{module}.py", f"/{module}/__init__.py")):
                owner = "Arena itself" if module == "arena" else "a module that Python already has"
                return f"Your {name} has the same name as {owner}. Rename it, and its imports."
    return ""


def _is_installed(module: str) -> bool:
    """For a bot. Our own path may also hold the author's folder."""
    spec = PathFinder.find_spec(module, packages.site_folders())
    return bool(spec and spec.origin) or module in packages.outside_packages()


def _left_behind(name: str, own: Belongings) -> str:
    entered = f"{own.main} was entered alone" if own.is_lone else "it is outside the entry's folder"
    return f"{name} was left behind: {entered}. Enter a folder that holds them both."
