"""Helpers for writing JSON data: missing values, rounding and hashing."""

import hashlib
import json
import math
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

T = TypeVar("T")


def none_if_nan(value: T) -> T | None:
    """The value, or None in place of NaN, which JSON cannot hold."""
    return None if isinstance(value, float) and math.isnan(value) else value


def rounded(values: ArrayLike, digits: int = 6) -> Any:
    """An array as nested lists, rounded to `digits` significant figures."""
    array = np.asarray(values, dtype=float)
    # A forest's leaves repeat a few values. They are compared as bits, so that -0.0 keeps its sign.
    bits, which = np.unique(array.view(np.int64), return_inverse=True)
    distinct = np.array([float(f"{v:.{digits}g}") for v in bits.view(float).tolist()])
    return distinct[which].reshape(array.shape).tolist()


def short_digest(content: object, sort_keys: bool = False) -> str:
    """The first 12 hexadecimal digits of the SHA-256 of JSON data."""
    return hashlib.sha256(json.dumps(content, sort_keys=sort_keys).encode()).hexdigest()[:12]
