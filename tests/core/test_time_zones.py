"""Times in a zone are instants, and are not comparable with times in none."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from matplotlib.dates import date2num
from numpy.testing import assert_allclose
from sklearn.base import clone, is_classifier

import statlearn as sl

HOURS = np.arange(48)
NAIVE = pd.Series(pd.date_range("2020", periods=48, freq="h"), name="time")
TOKYO = NAIVE.dt.tz_localize("Asia/Tokyo")
CONTAINERS = {
    "pandas": lambda times: times,
    "objects": lambda times: pd.Series(times.dt.to_pydatetime(), dtype=object),
    "list": lambda times: list(times.dt.to_pydatetime()),
    "arrow": pa.array,
    "ArrowDtype": lambda times: times.convert_dtypes(dtype_backend="pyarrow"),
    "polars": pl.from_pandas,
}
MODELS = [
    *(sl.LeastSquares(), sl.Loess(span=0.75), sl.SmoothingSpline(), sl.KNNRegressor()),
    *(sl.LDA(), sl.NaiveBayes(), sl.with_preprocessing(sl.KNNRegressor())),
]


@pytest.mark.parametrize(
    ("model", "container"),
    [(model, "pandas") for model in MODELS]
    + [(sl.KNNRegressor(), c) for c in CONTAINERS],
)
def test_zones_are_required_on_both_sides_or_neither(model, container):
    convert = CONTAINERS[container]
    y = HOURS // 24 if is_classifier(model) else HOURS + np.sin(HOURS)
    expected = clone(model).fit(HOURS, y).predict(HOURS)
    aware, naive = (clone(model).fit(convert(times), y) for times in (TOKYO, NAIVE))
    in_new_york = TOKYO.dt.tz_convert("America/New_York")
    assert_allclose(aware.predict(convert(in_new_york)), expected, atol=1e-4)
    with pytest.raises(ValueError, match=r"tz_localize\('Asia/Tokyo'\)"):
        aware.predict(convert(NAIVE))
    with pytest.raises(ValueError, match=r"no time zone when.*now has .* Asia/Tokyo"):
        naive.predict(convert(TOKYO))
    advised = pd.to_datetime(TOKYO, utc=True).dt.tz_convert("Asia/Tokyo")
    assert_allclose(naive.predict(advised.dt.tz_localize(None)), expected, atol=1e-4)


def test_a_column_of_times_with_and_without_zones_is_refused():
    with pytest.raises(ValueError, match="mixes times that have a time zone"):
        sl.KNNRegressor(1).fit([TOKYO[0], NAIVE[1]], [0, 1])


def test_missing_times_need_no_zone():
    model = sl.NaiveBayes().fit(TOKYO, HOURS // 36)
    assert_allclose(model.predict_proba(pd.Series([pd.NaT])), [[0.75, 0.25]])
    with pytest.raises(ValueError, match="Asia/Tokyo"):
        model.feature_density("time", NAIVE)


@pytest.mark.parametrize("container", ["pandas", "objects", "polars"])
def test_a_plot_reads_its_bounds_in_the_zone_of_the_column(container):
    times = CONTAINERS[container](TOKYO)
    model = sl.LeastSquares().fit(times, HOURS)
    ax = sl.plots.fit(model, times, bounds={0: ("2020-01-01 03:00", "2020-01-02")})
    x, y = ax.lines[0].get_data()
    assert_allclose(x[[0, -1]], date2num(TOKYO[[3, 24]]), rtol=1e-12)
    assert_allclose(y[[0, -1]], [3, 24], atol=1e-6)
