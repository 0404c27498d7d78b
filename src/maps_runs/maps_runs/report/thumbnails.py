"""A spot's reading and plain ground's, as two small pictures on one scale.

A report may hold thousands of them, so they are made with OpenCV, and the page gives their axes in words.
"""

import base64

import cv2
import numpy as np

from maps_core.looks import Reading

_MISSING = (222, 170, 110)  # blue, green, red: a light blue, which is unlike every grey
_LEAST_ECHO = 0.02  # of the surface's echo; fainter traces are not stretched, so plain ground looks plain


def picture_pair(spot: Reading, plain: Reading | None) -> tuple[list[str], float, float]:
    """Data URLs, and the pixel levels that are drawn black and white."""
    pictures = [spot] if plain is None else [spot, plain]
    low, high = np.percentile(np.concatenate([each.ravel() for each in pictures]), [0.2, 99.8]).tolist()
    return (
        [data_url(each.astype(np.float64), low, max(high, low + 1), ".jpeg") for each in pictures],
        low,
        high,
    )


def radargram_pair(spot: Reading, plain: Reading) -> tuple[list[str], float]:
    """Data URLs, and the echo that is drawn white, as a share of the surface's. Its negative is black."""
    size = max(float(np.nanmax(np.abs([spot, plain]))), _LEAST_ECHO)
    return [data_url(each, -size, size, ".png") for each in (spot, plain)], size


def data_url(values: Reading, low: float, high: float, suffix: str) -> str:
    """A .png or .jpeg picture in which `low` is black and `high` white. NaN in a grey one is light blue."""
    levels = np.nan_to_num(255 * (values - low) / (high - low)).clip(0, 255).astype(np.uint8)
    levels = levels[..., ::-1] if levels.ndim == 3 else levels
    if np.isnan(values).any():
        levels = np.where(np.isnan(values)[..., None], np.array(_MISSING, np.uint8), levels[..., None])
    encoded = cv2.imencode(suffix, levels, [cv2.IMWRITE_JPEG_QUALITY, 85] if suffix == ".jpeg" else [])[1]
    return f"data:image/{suffix[1:]};base64,{base64.b64encode(encoded.tobytes()).decode()}"
