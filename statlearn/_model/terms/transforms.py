"""The transforms that are fitted to the training rows: center, scale and poly.

Each fills its empty ``state`` with plain numbers on its first call, and then reuses them.
"""

from typing import Any

import numpy as np

from statlearn._core.arrays import FloatArray
from statlearn._core.settings import check_integer, check_number
from statlearn._model.terms.operands import check_constant, check_flag, to_floats

MAX_POLY_DEGREE = 100


def center_columns(state: dict[str, Any], x: Any, /) -> FloatArray:
    """Subtract the training mean."""
    return scale_columns(state, x, scale=False)


def scale_columns(
    state: dict[str, Any],
    x: Any,
    /,
    center: Any = True,
    scale: Any = True,
    ddof: Any = 1,
) -> FloatArray:
    """Standardise as R's ``scale`` does; ``center`` and ``scale`` may be numbers."""
    values = _to_rows(x)
    if not state:
        _check_finite(values)
        if check_constant("center", center) is True:
            center = values.mean(axis=-1, keepdims=True)
        center = to_floats(center)
        if check_constant("scale", scale) is True:
            ddof = check_number("ddof", check_constant("ddof", ddof), 0)
            squares = np.square(values - center).sum(axis=-1, keepdims=True)
            scale = np.sqrt(squares / (values.shape[-1] - ddof))
        scale = to_floats(1 if scale is False else scale)
        if np.any(scale == 0):
            raise ValueError("the scale is 0, as it is for a constant column")
        state |= {"center": center.tolist(), "scale": scale.tolist()}
    return (values - state["center"]) / state["scale"]


def compute_polynomials(
    state: dict[str, Any], x: Any, /, degree: Any = 1, raw: Any = False
) -> FloatArray:
    """Return R's ``poly``: polynomials that are orthonormal over the training rows."""
    values, degree = _to_rows(x), check_constant("degree", degree)
    if values.ndim > 1:
        raise ValueError(f"poly takes one column, but got {len(values)}")
    name = f"degree, whose limit is {MAX_POLY_DEGREE},"
    degree = check_integer(name, degree, 1, MAX_POLY_DEGREE)
    if check_flag("raw", raw):
        return values ** np.arange(1, degree + 1)[:, None]
    is_training = not state
    if is_training:
        _check_finite(values)
        _check_distinct_count(values, degree)
        state["center"], state["range"] = float(values.mean()), float(np.ptp(values))
        state["shifts"], state["norms"] = [], [len(values) ** 0.5]
    # The Stieltjes three-term recurrence. Rescaling x keeps the norms within range.
    values = (values - state["center"]) / state["range"]
    shifts, norms = state["shifts"], state["norms"]
    basis = np.empty((degree + 1, len(values)))
    basis[0] = 1 / norms[0]
    for k in range(degree):
        column = values * basis[k]
        if k:
            column -= norms[k] * basis[k - 1]
        if is_training:
            shifts.append(float(column @ basis[k]))
        column -= shifts[k] * basis[k]
        if is_training:
            norms.append(float(np.linalg.norm(column)))
        np.divide(column, norms[k + 1], out=basis[k + 1])
    return basis[1:] if degree > 1 else basis[1]


def _check_finite(values: FloatArray) -> None:
    is_finite = np.isfinite(np.atleast_2d(values)).all(axis=0)
    if count := np.count_nonzero(~is_finite):
        raise ValueError(
            f"its argument is NaN or infinite in {count:,} row(s), the first at "
            f"position {is_finite.argmin()}"
        )


def _check_distinct_count(values: FloatArray, degree: int) -> None:
    # The first rows nearly always suffice, which saves sorting them all.
    if len(np.unique(values[:1000])) > degree:
        return
    if (count := len(np.unique(values))) <= degree:
        raise ValueError(
            f"degree={degree} is above the limit of {count - 1} for {count} distinct "
            "value(s)"
        )


def _to_rows(x: Any) -> FloatArray:
    if (values := to_floats(x)).ndim == 0:
        raise ValueError("center, scale and poly need a column, not a constant")
    return values
