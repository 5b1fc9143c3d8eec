"""Validate X and y for some models, and refuse to let the response leak into them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from statlearn._core.precision import ROUNDING
from statlearn.assessment._data import Data
from statlearn.assessment._fitting import FitError, Request, fit_and_predict
from statlearn.assessment._splits import Split
from statlearn.assessment._sweep import Sweep


def validate_data(sweeps: Sequence[Sweep], X: Any, y: Any, groups: Any) -> Data:
    """Return the data, unless a model predicts from y's own column in X.

    A model may leave that column out, by its ``terms`` or a column transformer. The test
    is whether permuting the column changes a prediction.
    """
    data = Data.from_input(X, y, sweeps[0].is_classifier, groups)
    if (name := data.response_column) is None:
        return data
    permuted = replace(data, X=_permute_column(data.X, name))
    for sweep in sweeps:
        if _has_different_predictions(
            sweep, Split(data, [data, permuted], 0, "all rows")
        ):
            raise ValueError(
                f"Column {name!r} of X is the response y, and {sweep.name} predicts from "
                "it, so its test error would be meaningless. Remove that column from X."
            )
    return data


def _permute_column(X: Any, name: Any) -> Any:
    order = np.random.default_rng(0).permutation(len(X))
    if isinstance(X, pd.DataFrame):
        X = X.copy()
        X[name] = X[name].array[order]
        return X
    table = nw.from_native(X, eager_only=True)
    return table.with_columns(table[name][order]).to_native()


def _has_different_predictions(sweep: Sweep, split: Split) -> bool:
    try:
        results = fit_and_predict(sweep, split, Request())
    except FitError:  # The assessment itself reports the values that fail.
        singles = sweep.split_values() if len(sweep.values) > 1 else []
        return any(_has_different_predictions(one, split) for one in singles)
    before, after = (result.predicted for result in results)
    if sweep.is_classifier:
        return not np.array_equal(before, after)
    # Threads may sum a prediction's terms in another order each time.
    return bool(np.abs(before - after).max() > ROUNDING * np.abs(before).max())
