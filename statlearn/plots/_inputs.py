"""Turn the data and models that plots are given into tables, grids and predictions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statlearn._core.arrays import FloatArray
from statlearn._core.columns import as_numbers, from_numbers, get_time_zone, kind_of
from statlearn._core.inputs import Table
from statlearn._core.responses import check_labels, check_response
from statlearn._core.settings import check_option
from statlearn.populations import RegressionPopulation
from statlearn.populations._inputs import check_bounds

Bounds = Mapping[Any, tuple[float, float]]


def as_table(X: Any, *sources: Any) -> pd.DataFrame:
    """Return the columns of ``X`` that a model or population expects, under its names."""
    table = Table.of(X)
    known = next(filter(None, map(column_names_of, sources)), [])
    if known and set(known) < set(table.given_names or ()):
        table = table.select(known)
    return table.to_frame(known)


def column_names_of(source: Any) -> list[Any]:
    """Return the columns that a model or population expects, if it knows them."""
    source = getattr(source, "population", source)
    return list(getattr(source, "feature_names_in_", getattr(source, "columns", [])))


def table_or_corners(X: Any, *sources: Any) -> pd.DataFrame:
    """Return ``X`` as a table or, without it, the two ends of a population's range."""
    if X is not None:
        return as_table(X, *sources)
    for source in sources:
        if bounds := getattr(getattr(source, "population", source), "bounds", None):
            return pd.DataFrame(bounds)
    raise ValueError("Give X, or a population with bounds, to say where to draw.")


def require_columns(table: pd.DataFrame, count: int, plot: str) -> None:
    """Raise unless the table has exactly ``count`` predictors."""
    if table.shape[1] != count:
        raise ValueError(
            f"plots.{plot} draws {count} predictor{'s' * (count > 1)}, but X has the "
            f"columns {list(table.columns)}."
        )


def choose_pair(table: pd.DataFrame, features: Sequence[Any] | None) -> list[Any]:
    """Return the two columns to draw; by default the first two numeric ones."""
    if features is None:
        features = list(table.columns[Table.of(table).are_quantities][:2])
    pair = [column_named(table, feature) for feature in features]
    if len(pair) != 2 or pair[0] == pair[1]:
        raise ValueError(f"This plot needs two different numeric features; got {pair}.")
    return pair


def column_named(table: pd.DataFrame, feature: Any) -> Any:
    """Return the name of a column that is given by name or by position."""
    if feature in table.columns:
        return feature
    if isinstance(feature, int | np.integer) and 0 <= feature < table.shape[1]:
        return table.columns[feature]
    raise ValueError(f"There is no column {feature!r} among {list(table.columns)}.")


def coordinates(table: pd.DataFrame, columns: Sequence[Any]) -> FloatArray:
    """Return numbers and times as floats. A gap becomes NaN, which is not drawn."""
    for name in columns:
        if kind_of(table[name]) == "levels":
            raise ValueError(f"Column {name!r} is not numeric, so it can't be an axis.")
    return np.column_stack([as_numbers(table[name], name) for name in columns])


def axis_values(
    table: pd.DataFrame, name: Any, bounds: Bounds | None, count: int, margin: float = 0
) -> FloatArray:
    """Return evenly spaced values over a column's bounds, or else over its range."""
    for key, ends in bounds.items() if isinstance(bounds, Mapping) else ():
        if column_named(table, key) == name and np.ndim(ends) == 1:
            if kind_of(table[name]) == "dates":
                ends = pd.to_datetime(list(ends), format="mixed")
                if ends.tz is None:  # The axis is labelled in the column's zone.
                    ends = ends.tz_localize(get_time_zone(table[name]))
            return np.linspace(
                *check_bounds({key: as_numbers(pd.Series(ends), key)})[key], count
            )
    if not isinstance(bounds, Mapping | None) or name in (bounds or ()):
        check_bounds(bounds)
    values = coordinates(table, [name])
    values = values[np.isfinite(values)]
    if not values.size:
        raise ValueError(f"Column {name!r} has no finite values to draw.")
    extra = margin * np.ptp(values) if np.ptp(values) else 0.5
    return np.linspace(values.min() - extra, values.max() + extra, count)


def like_table(table: pd.DataFrame, columns: Mapping[Any, FloatArray]) -> pd.DataFrame:
    """Return positions along some axes as a table with the same kinds of column."""
    return pd.DataFrame(
        {name: from_numbers(x, table[name]) for name, x in columns.items()}
    )


def grid_table(
    table: pd.DataFrame, pair: Sequence[Any], xs: FloatArray, ys: FloatArray
) -> pd.DataFrame:
    """Return every pair of values, in an order that reshapes to (len(ys), len(xs))."""
    return like_table(
        table, dict(zip(pair, map(np.ravel, np.meshgrid(xs, ys)), strict=True))
    )


def model_input(model: Any, table: pd.DataFrame) -> Any:
    """Return the table in the form that the model was fitted to."""
    if hasattr(model, "n_features_in_") and not hasattr(model, "feature_names_in_"):
        return table.to_numpy()
    return table


def is_truth(model: Any) -> bool:
    """Say whether this is a population's true f, and so not an estimate."""
    return isinstance(model, RegressionPopulation)


def heights(model: Any, table: pd.DataFrame) -> FloatArray:
    """Return a regression model's predictions, or a population's true f."""
    if is_truth(model):
        return model.f(table)
    predictions = np.ravel(model.predict(model_input(model, table)))
    return check_response(predictions, len(table), "The prediction")


def check_band(band: Any) -> str | None:
    """Return the kind of interval to shade, if any; True means a confidence interval."""
    check_option("band", band, ("confidence", "prediction", True, False, None))
    return (band if isinstance(band, str) else "confidence") if band else None


def response_name(y: Any, *sources: Any) -> Any:
    """Return the name of ``y``, or else that of a population's response."""
    names = [getattr(y, "name", None)] + [getattr(s, "response", None) for s in sources]
    return next((name for name in names if name not in (None, "")), "y")


def as_labels(y: ArrayLike, n_rows: int) -> pd.Series:
    """Return checked class labels, by position."""
    classes, codes = check_labels(y, n_rows)
    return pd.Series(classes[codes])


def all_classes(labels: pd.Series | None, *sources: Any) -> list[Any]:
    """Return every class in play, sorted, so that each keeps its colour throughout."""
    classes = set() if labels is None else set(labels.unique())
    for source in sources:
        classes.update(getattr(source, "classes_", getattr(source, "classes", [])))
    try:
        return sorted(classes)
    except TypeError:
        raise ValueError(
            "The model, the data and the truth must name their classes alike; "
            f"together they have {sorted(map(str, classes))}."
        ) from None
