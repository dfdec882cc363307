"""Names for the array types that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# OpenCV's stubs do not track element types, so these aliases document more than they check.
Pixels = NDArray[Any]  # uint8, rows x columns x RGB, or a stack of such images
Floats = NDArray[Any]
Indices = NDArray[Any]
Flags = NDArray[np.bool_]
