"""Gives a compiled state all of the Python class that has no need of speed."""

import copyreg
from collections.abc import Callable
from typing import Any

_SHARED = (
    *("game", "deal", "earlier_scores", "reason", "_heading", "_second_start"),
    *("__str__", "__repr__", "__copy__", "__deepcopy__", "__doc__", "__module__"),
)


def imitate(compiled: Any, reference: Any, *also: str, **views: str) -> None:
    """The reference's code reads its private slots, so the compiled class must offer each one.

    `views` names the public attribute that can stand for a slot.
    """
    slots = [name for owner in reference.__mro__ for name in vars(owner).get("__slots__", ())]

    def reduce(state: object) -> tuple[object, ...]:
        values = {name: getattr(state, name) for name in slots}
        return copyreg.__newobj__, (type(state),), (None, values)  # type: ignore[attr-defined]

    def refuse(change: Callable[..., None]) -> Callable[..., None]:
        def method(state: object, *arguments: object) -> None:
            if type(state) is not compiled:  # a subclass may have attributes of its own
                return change(state, *arguments)
            change(reference(), *arguments)  # for its error
            raise AttributeError(f"a {reference.__name__} is read-only")

        return method

    for name in (*_SHARED, *also):
        setattr(compiled, name, getattr(reference, name))
    for slot, view in (
        views | {f"_{name}": name for name in ("history", "player", "scores")}
    ).items():
        setattr(compiled, slot, getattr(compiled, view))
    compiled.__name__ = reference.__name__  # or error messages would name the core's module
    compiled.__reduce__ = reduce
    compiled.__setattr__ = refuse(object.__setattr__)
    compiled.__delattr__ = refuse(object.__delattr__)


def arguments_of_apply(reference: type) -> Callable[[object, object], object]:
    """A function that picks out the move, and otherwise fails in the reference's words."""

    def apply(self: object, move: object) -> object:
        return move

    apply.__qualname__ = f"{reference.__name__}.apply"
    return apply
