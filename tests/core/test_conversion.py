"""Arrow and polars data give the same answers as the same data in pandas."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose

import statlearn as sl
from statlearn._core.columns import spelling
from statlearn._core.inputs import to_pandas

LARGE = 2**60
DOSES = ["low", "mid", "high"]
TABLE = pd.DataFrame(
    {
        "dose": pd.Categorical(["mid", None, "low", "high"] * 3, DOSES, ordered=True),
        "store": pd.array([LARGE + 1, LARGE + 2, None] * 4, dtype="Int64"),
        "flag": pd.array([True, False, None, True] * 3, dtype="boolean"),
        "time": pd.date_range("2020", periods=12, freq="h", tz="Asia/Tokyo"),
    },
    index=np.arange(12) ** 2,
)


@pytest.fixture(params=["parquet", "chunks", "batch", "ArrowDtype", "polars"])
def foreign_table(request, tmp_path):
    TABLE.to_parquet(path := tmp_path / "table.parquet")
    table = pq.read_table(path)
    return {
        "parquet": table,
        "chunks": pa.concat_tables([table[:5], table[5:]]),
        "batch": table.to_batches()[0],
        "ArrowDtype": pd.read_parquet(path, dtype_backend="pyarrow"),
        "polars": pl.read_parquet(path).cast({"dose": pl.Enum(DOSES)}),
    }[request.param]


def test_nulls_levels_and_zones_are_preserved(foreign_table):
    converted = to_pandas(foreign_table).astype({"flag": "boolean"})
    pd.testing.assert_frame_equal(
        converted.set_axis(TABLE.index), TABLE, check_exact=True
    )


def test_predictions_equal_those_from_pandas(foreign_table):
    y = np.arange(12) // 6
    for model in (
        sl.NaiveBayes({"store": "categorical"}),
        sl.with_preprocessing(sl.LDA()),
    ):
        expected = model.fit(TABLE, y).predict_proba(TABLE)
        assert_allclose(model.predict_proba(foreign_table), expected)
        assert_allclose(model.fit(foreign_table, y).predict_proba(TABLE), expected)


@pytest.mark.parametrize("column", ["dose", "store", "flag"])
def test_a_null_label_is_refused(foreign_table, column):
    with pytest.raises(ValueError, match=r"y has \d missing \(NaN\) labels"):
        sl.LDA().fit(np.arange(12), foreign_table[column])


@pytest.mark.parametrize(
    "column",
    [
        pa.array(["a", None, "b"]).dictionary_encode(null_encoding="encode"),
        pa.chunked_array(
            [pa.array(x).dictionary_encode() for x in (["a", None], ["b"])]
        ),
        pl.Series(["a", None, "b"], dtype=pl.Categorical),
    ],
    ids=["null in the dictionary", "two dictionaries", "polars"],
)
def test_a_null_is_no_level(column):
    pd.testing.assert_series_equal(
        to_pandas(column), pd.Series(["a", None, "b"], dtype="category")
    )


@pytest.mark.parametrize("dtype", ["int64", "uint64", "Int64", object, "category"])
@pytest.mark.parametrize("model", [sl.LDA(), sl.NaiveBayes(), sl.KNNClassifier(1)])
def test_large_integer_labels_stay_distinct(model, dtype):
    labels = [LARGE + 1 + i // 2 for i in range(6)]
    x = [0, 1, 10, 11, 20, 21]
    assert model.fit(x, pd.Series(labels, dtype=dtype)).predict(x).tolist() == labels


@pytest.mark.parametrize("dtype", ["int64", "Int64", object, str])
def test_large_integer_levels_stay_distinct(dtype):
    stores = pd.Series([LARGE + 1, LARGE + 2])
    model = sl.NaiveBayes().fit(stores.repeat(3), [0, 0, 0, 1, 1, 1])
    assert_allclose(model.predict_proba(stores.astype(dtype))[:, 0], [4 / 5, 1 / 5])


def test_large_integers_beside_floats_in_a_list_stay_distinct():
    rows = [[LARGE + i, 0.5] for i in range(3)]
    model = sl.NaiveBayes("categorical").fit(rows, list("abc"))
    assert model.predict(rows).tolist() == list("abc")


@pytest.mark.parametrize(("base", "dtype"), [(LARGE, "float64"), (2**25, "float32")])
def test_levels_that_were_rounded_to_floats_are_refused(base, dtype):
    stores = pd.Series(base + np.arange(3))
    model = sl.NaiveBayes("categorical").fit(stores, list("abc"))
    with pytest.raises(ValueError, match=f"cannot represent its level {base + 1}"):
        model.predict(stores.astype(dtype))


def test_a_whole_float_is_written_as_its_integer():
    assert [spelling(x) for x in (4.0, 1e16, 0.5, "4.0")] == [
        "4",
        str(10**16),
        "0.5",
        "4.0",
    ]
