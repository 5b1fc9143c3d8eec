"""The fixed table of the functions that `terms` may call.

Each one computes a row's result from that row alone, from constants, and from its fitted
state, so a prediction never depends on the other rows of X. None has an ``out`` argument.
"""

import inspect
from collections.abc import Callable
from difflib import get_close_matches
from functools import cache, partial, reduce
from typing import Any

import numpy as np

from statlearn._core.settings import check_integer
from statlearn._model.terms import operators, transforms
from statlearn._model.terms.factors import make_factor
from statlearn._model.terms.operands import (
    check_constant,
    check_constants,
    check_flag,
    check_list,
    has_large_integers,
    to_floats,
    to_numbers,
)
from statlearn._model.terms.tokens import truncate_text

#: The most values that arange or linspace may make, as the bins of digitize.
MAX_SEQUENCE_LENGTH = 1_000

type _Function = Callable[..., Any]

_UNARY_FLOAT_FUNCTIONS = """
    acos acosh arccos arccosh arcsin arcsinh arctan arctanh asin asinh atan atanh cbrt
    cos cosh deg2rad degrees exp exp2 expm1 fabs float64 i0 isfinite isinf isnan
    isneginf isposinf log10 log1p log2 logical_not ones_like rad2deg radians real
    reciprocal sign signbit sin sinc sinh spacing sqrt tan tanh zeros_like
"""
_BINARY_FLOAT_FUNCTIONS = """
    arctan2 atan2 copysign divide float_power fmod heaviside hypot logaddexp logaddexp2
    logical_and logical_or logical_xor nextafter true_divide
"""
_INTEGER_FUNCTIONS = """
    abs absolute floor_divide mod multiply negative positive pow power remainder square
    subtract
"""
_BOOLEAN_FUNCTIONS = "bitwise_and bitwise_not bitwise_or bitwise_xor invert"
_COMPARISONS = "equal greater greater_equal less less_equal not_equal"
#: These combine a list of columns with axis=0. Any other use would combine rows.
_REDUCTIONS = "all amax amin any max mean median min prod ptp std sum var"
_CROSS_ROW_FUNCTIONS = """
    argmax argmin argsort average cumprod cumsum diff gradient len nanmax nanmean nanmedian
    nanmin nanstd nansum percentile quantile rank roll sd sort unique
"""
_REPLACEMENTS = {
    **dict.fromkeys(["bs", "ns"], "s(x) in an additive model, or poly(x, 3)"),
    **dict.fromkeys(["te", "ti"], "s(x, z) in an additive model"),
    **dict.fromkeys(["as.factor", "relevel", "Treatment"], "C(x) or C(x, 'first')"),
    "s": "s(x) as a term of its own",
    "c": "a list, as in ['a', 'b']",
    "cbind": "column_stack([a, b])",
    "cut": "C(digitize(x, [10, 20]))",
    "ifelse": "where(condition, a, b)",
    "pmax": "maximum(a, b)",
    "pmin": "minimum(a, b)",
    "Q": "the column's name in backquotes",
}


def _fix_arity(function: _Function, arity: int) -> _Function:
    """Give a function a signature of one or two operands, so that it has no ``out``."""
    if arity == 1:
        return lambda x, /: function(x)
    return lambda x, y, /: function(x, y)


def _apply_converted(function: _Function, convert: _Function, *operands: Any) -> Any:
    return function(*map(convert, operands))


def _wrap_numpy(name: str, convert: _Function, arity: int) -> _Function:
    return _fix_arity(partial(_apply_converted, getattr(np, name), convert), arity)


def _wrap_arithmetic(function: np.ufunc) -> _Function:
    return _fix_arity(partial(operators.apply_arithmetic, function), function.nin)


def _compute_extreme(function: np.ufunc, x: Any, y: Any, /, *others: Any) -> Any:
    return reduce(partial(operators.apply_arithmetic, function), [x, y, *others])


def _compute_log(x: Any, /, base: Any = None) -> Any:
    result = np.log(to_floats(x))
    return result if base is None else result / np.log(to_floats(base))


def _round_to_integers(function: np.ufunc, x: Any, /) -> Any:
    return x if has_large_integers(to_numbers(x)) else function(to_floats(x))


def _round_values(x: Any, /, decimals: Any = 0, *, digits: Any = None) -> Any:
    count = check_constant("decimals", decimals if digits is None else digits)
    if count := check_integer("decimals", count, -300, 300):
        return np.round(to_floats(x), count)
    return _round_to_integers(np.rint, x)


def _clip_values(
    x: Any, /, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None
) -> Any:
    for function, bounds in (np.maximum, [a_min, min]), (np.minimum, [a_max, max]):
        for bound in bounds:
            x = x if bound is None else operators.apply_arithmetic(function, x, bound)
    return x


def _to_table(name: str, value: Any) -> Any:
    return np.array([to_numbers(item) for item in check_constants(name, value)])


def _to_options(**options: Any) -> dict[str, Any]:
    return {
        name: float(to_floats(check_constant(name, value)))
        for name, value in options.items()
        if value is not None
    }


def _interpolate_values(
    x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None, period: Any = None
) -> Any:
    knots = _to_table("xp", xp).astype(float)
    if period is None and np.any(np.diff(knots) < 0):
        raise ValueError("xp must be increasing")
    options = _to_options(left=left, right=right, period=period)
    return np.interp(to_floats(x), knots, _to_table("fp", fp), **options)


def _stack_columns(columns: Any, /) -> Any:
    arrays = [np.atleast_2d(to_floats(c)) for c in check_list("its argument", columns)]
    return np.vstack(arrays)


def _reduce_columns(function: _Function, columns: Any, /, axis: Any) -> Any:
    if (
        not isinstance(columns, list)
        or check_constant("axis", axis) != 0
        or not columns
    ):
        raise ValueError(
            f"write {function.__name__}([a, b], axis=0) to combine columns"
        )
    return function(np.broadcast_arrays(*map(to_floats, columns)), axis=0)


def _make_range(start: Any, stop: Any = None, step: Any = 1) -> list[float]:
    start, stop = (0, start) if stop is None else (start, stop)
    bounds = _to_options(start=start, stop=stop, step=step)
    _check_sequence_length((stop - start) / step)
    return np.arange(*bounds.values()).tolist()


def _make_grid(function: _Function, start: Any, stop: Any, /, num: Any = 50) -> Any:
    count = check_integer("num", check_constant("num", num), 1)
    _check_sequence_length(count)
    return function(*_to_options(start=start, stop=stop).values(), count).tolist()


def _check_sequence_length(length: float) -> None:
    if not length <= MAX_SEQUENCE_LENGTH:
        raise ValueError(f"the limit for a sequence is {MAX_SEQUENCE_LENGTH:,} values")


#: These take a dictionary of fitted state before the formula's arguments.
STATEFUL_FUNCTIONS: dict[str, _Function] = {
    "center": transforms.center_columns,
    "scale": transforms.scale_columns,
    "poly": transforms.compute_polynomials,
    **dict.fromkeys(["C", "factor"], make_factor),
    **{
        name: partial(operators.compare_operands, getattr(np, name))
        for name in _COMPARISONS.split()
    },
}
#: The state of these depends on the training rows' values, and not just on their type.
FITTED_TRANSFORMS = frozenset({"center", "scale", "poly"})

FUNCTIONS: dict[str, _Function] = {
    **STATEFUL_FUNCTIONS,
    **dict.fromkeys(["I", "offset", "array", "asarray"], lambda x, /: x),
    **{n: _wrap_numpy(n, to_floats, 1) for n in _UNARY_FLOAT_FUNCTIONS.split()},
    **{n: _wrap_numpy(n, to_floats, 2) for n in _BINARY_FLOAT_FUNCTIONS.split()},
    **{
        n: _wrap_numpy(n, to_numbers, getattr(np, n).nin)
        for n in _BOOLEAN_FUNCTIONS.split()
    },
    **{n: _wrap_arithmetic(getattr(np, n)) for n in _INTEGER_FUNCTIONS.split()},
    **{n: partial(_reduce_columns, getattr(np, n)) for n in _REDUCTIONS.split()},
    **{
        n: partial(_compute_extreme, getattr(np, n))
        for n in ("maximum", "minimum", "fmax", "fmin")
    },
    **{
        n: partial(_make_grid, getattr(np, n))
        for n in ("linspace", "logspace", "geomspace")
    },
    **dict.fromkeys(["round", "around"], _round_values),
    **{
        n: partial(_round_to_integers, getattr(np, n))
        for n in ("ceil", "floor", "rint")
    },
    **dict.fromkeys(
        ["trunc", "fix", "int32", "int64"], partial(_round_to_integers, np.trunc)
    ),
    "add": operators.add_operands,
    "arange": _make_range,
    "clip": _clip_values,
    "column_stack": _stack_columns,
    "digitize": lambda x, bins, right=False: np.digitize(
        to_numbers(x), _to_table("bins", bins), check_flag("right", right)
    ),
    "interp": _interpolate_values,
    "isclose": lambda a, b, rtol=None, atol=None: np.isclose(
        to_floats(a), to_floats(b), **_to_options(rtol=rtol, atol=atol)
    ),
    "isin": operators.flag_members,
    "log": _compute_log,
    "nan_to_num": lambda x, *, nan=None, posinf=None, neginf=None: np.nan_to_num(
        to_floats(x), **_to_options(nan=nan, posinf=posinf, neginf=neginf)
    ),
    "polyval": lambda p, x: np.polyval(_to_table("p", p), to_floats(x)),
    "searchsorted": lambda a, v, side="left": np.searchsorted(
        np.sort(_to_table("a", a)), to_numbers(v), check_constant("side", side)
    ),
    "select": operators.select_branch,
    "where": operators.choose_branch,
}


@cache
def _get_signature(name: str) -> inspect.Signature:
    function = FUNCTIONS[name]
    return inspect.signature(
        partial(function, {}) if name in STATEFUL_FUNCTIONS else function
    )


def check_call(
    label: str, name: str, positional_count: int, keywords: tuple[str, ...]
) -> None:
    """Raise unless the table has the function, and it takes such arguments."""
    has_axis = "axis" in keywords or positional_count > 1
    if name in _CROSS_ROW_FUNCTIONS.split() or (
        name in _REDUCTIONS.split() and not has_axis
    ):
        raise ValueError(
            f"{truncate_text(label)} depends on the other rows, so it would mean something "
            "else in new data; a term must compute a value for each row from that row. "
            "Use center(), scale() or poly(), which remember the training rows, or add "
            "it to X as a column."
        )
    if name not in FUNCTIONS:
        cause = f"terms has no function {truncate_text(name)!r}"
        raise make_evaluation_error(label, f"{cause}. {_suggest_function(name)}")
    signature = _get_signature(name)
    try:
        signature.bind(*range(positional_count), **dict.fromkeys(keywords))
    except TypeError as error:
        parameters = ", ".join(signature.parameters)
        cause = f"{truncate_text(str(error))}; {name} takes ({parameters})"
        raise make_evaluation_error(label, cause) from None


def _suggest_function(name: str) -> str:
    if name in _REPLACEMENTS:
        return f"Write {_REPLACEMENTS[name]}"
    similar = get_close_matches(name, FUNCTIONS, n=1, cutoff=0.75)
    return (
        f"{f'Did you mean {similar[0]}? ' if similar else ''}It has I, C, offset, poly, "
        "center, scale and NumPy's elementwise functions; compute anything else as a "
        "column of X"
    )


def make_evaluation_error(label: str, cause: str) -> ValueError:
    """Return the error for an expression that can't be evaluated."""
    return ValueError(
        f"{truncate_text(label)} could not be computed: {cause.removesuffix('.')}."
    )
