"""What a family of rule sets gives for its positions and moves to become numbers."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Observation = NDArray[np.float32]
Mask = NDArray[np.int8]  # the one type that Gymnasium's `sample` takes


class Family(NamedTuple):
    actions: int
    highest: list[float]  # for each of the numbers that `fill` writes; the lowest is 0
    fill: Callable[[Observation, Any, int], None]  # zeros, a state, and whose side to take
    numbering: Callable[[Any], Mapping[Any, int]]  # in a state, the action for each move
