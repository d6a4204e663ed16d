from typing import Any

import numpy as np
from numba import cuda


@cuda.jit("void(int64[:])")
def square(values: Any) -> None:
    values[cuda.grid(1)] **= 2


values = np.arange(4)
square[1, 4](values)
print(values.tolist())
