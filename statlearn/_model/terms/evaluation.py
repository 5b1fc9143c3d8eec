"""Evaluate an expression's syntax tree on the columns of a table."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from statlearn._model.terms.expressions import Expression, Node
from statlearn._model.terms.functions import (
    FUNCTIONS,
    STATEFUL_FUNCTIONS,
    make_evaluation_error,
)


def evaluate_expression(
    expression: Expression, columns: Mapping[str, Any], state: dict[str, Any]
) -> Any:
    """Return an expression's value by row, as an array or a Series.

    The first call fills ``state``, which has an entry for each stateful node's index.
    """
    stack: list[Any] = []
    try:
        with np.errstate(all="ignore"):
            for index, node in enumerate(expression.code or ()):
                children = [stack.pop() for _ in range(node.child_count)][::-1]
                match node.kind:
                    case "column":
                        stack.append(columns[node.value])
                    case "literal":
                        stack.append(node.value)
                    case "list":
                        stack.append(children)
                    case "call":
                        if node.value in STATEFUL_FUNCTIONS:
                            children.insert(0, state.setdefault(str(index), {}))
                        stack.append(_call_function(node, children))
    except (ArithmeticError, TypeError, ValueError) as error:
        raise make_evaluation_error(expression.label, str(error)) from None
    (result,) = stack
    if not isinstance(result, np.ndarray | pd.Series):
        raise make_evaluation_error(
            expression.label, "it must give a value for each row"
        )
    return result


def _call_function(node: Node, arguments: list[Any]) -> Any:
    split = len(arguments) - len(node.keywords)
    options = dict(zip(node.keywords, arguments[split:], strict=True))
    result = FUNCTIONS[node.value](*arguments[:split], **options)
    if isinstance(result, np.ndarray | np.generic) and result.ndim == 0:
        result = result.item()
    if _is_infinite_constant(result) and not any(map(_is_infinite_constant, arguments)):
        raise ValueError("a constant in it is above float64's limit of 1.8e308")
    return result


def _is_infinite_constant(value: Any) -> bool:
    return isinstance(value, float) and math.isinf(value)
