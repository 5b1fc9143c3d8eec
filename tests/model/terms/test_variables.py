"""What `Values` learns about each variable from the training rows."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from statlearn._core.inputs import Table
from statlearn._model.terms.formula import Expression, parse
from statlearn._model.terms.variables import Values


def make_values(**columns):
    return Values(Table.of(pd.DataFrame(columns)))


def learn_variables(terms, values):
    return [values.learn(e) for (e,) in parse(terms, values.table.names).products]


def test_dot_omits_excluded_columns_but_they_can_be_named():
    assert parse(".", ["x", "y", "z"], excluded=["y"]).names == {"x", "z"}
    assert parse(". + y", ["x", "y"], excluded=["y"]).names == {"x", "y"}


@pytest.mark.parametrize(
    ("terms", "is_data_dependent", "outer_function"),
    [
        ("x", False, None),
        ("log(x)", False, None),
        ("center(x)", True, "center"),
        ("poly(log(x), 2)", True, "poly"),
        ("poly(scale(x), 2)", True, None),
        ("I(center(x)**2)", True, None),
    ],
)
def test_fitted_transforms_are_reported(terms, is_data_dependent, outer_function):
    (variable,) = learn_variables(terms, make_values(x=[1.0, 2, 3, 5]))
    assert variable.is_data_dependent is is_data_dependent
    assert variable.outer_function == outer_function


def test_default_variable_pools_infrequent_and_unseen_levels():
    values = make_values(name=["b"] * 10 + ["a"] * 20 + [f"n{i}" for i in range(70)])
    with pytest.warns(UserWarning, match="'name' keeps only its 2 .* name it in terms"):
        variable = values.learn_default("name")
    assert values.learn(Expression.of_column("name")) is variable
    assert variable.levels == ["(other)", "a", "b"]
    assert_allclose(variable.shares, [0.7, 0.2, 0.1])
    assert_array_equal(values[variable], np.repeat([2, 1, 0], [10, 20, 70]))
    assert_array_equal(make_values(name=["b", "n3", "new"])[variable], [2, 0, 0])
    with pytest.raises(ValueError, match="missing value"):
        make_values(name=["b", None])[variable]


def test_default_variable_is_none_if_every_level_is_distinct():
    values = make_values(name=list("abcd"))
    with pytest.warns(UserWarning, match="'name' is left out.*convert it"):
        assert values.learn_default("name") is None
    with pytest.raises(ValueError, match="different level in each of its 4 rows"):
        learn_variables(".", values)


def test_unseen_levels_warn_once_per_column_at_the_caller():
    variables = learn_variables("g + C(g, 'b')", make_values(g=list("aabb")))
    new_values = make_values(g=["b", "c"])
    with pytest.warns(UserWarning, match="'g' has levels .* 'c'") as records:
        codes = [new_values[variable].tolist() for variable in variables]
    assert codes == [[1, -1], [0, -1]]
    assert [record.filename for record in records] == [__file__]
