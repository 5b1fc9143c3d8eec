"""Parse the expression of one variable, such as ``log(x + 1)``, into a syntax tree."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, Literal, NamedTuple

from statlearn._core.messages import first_few
from statlearn._model.terms.functions import check_call
from statlearn._model.terms.tokens import Token, TokenStream, truncate_text

#: The most calls and operators, and the most column references, in one expression.
MAX_EXPRESSION_SIZE = 300

_COMPARISON, _UNARY, _POWER = 4, 7, 8
#: Each operator's precedence, which is R's, and its function.
_BINARY_OPERATORS = {
    "|": (1, "logical_or"),
    "&": (2, "logical_and"),
    "==": (_COMPARISON, "equal"),
    "!=": (_COMPARISON, "not_equal"),
    "<": (_COMPARISON, "less"),
    "<=": (_COMPARISON, "less_equal"),
    ">": (_COMPARISON, "greater"),
    ">=": (_COMPARISON, "greater_equal"),
    "+": (5, "add"),
    "-": (5, "subtract"),
    "*": (6, "multiply"),
    "/": (6, "divide"),
    "//": (6, "floor_divide"),
    "%": (6, "remainder"),
    "**": (_POWER, "power"),
}
_UNARY_OPERATORS = {
    "!": (3, "logical_not"),
    "~": (_UNARY, "logical_not"),
    "-": (_UNARY, "negative"),
    "+": (_UNARY, "positive"),
}
_CONSTANTS = {
    **dict.fromkeys(["pi", "np.pi"], math.pi),
    **{"np.e": math.e, "np.inf": math.inf, "np.nan": math.nan},
    **{"True": True, "False": False, "None": None},
}
_OPERATOR_ADVICE = {
    "^": "Write a power with ** instead of ^.",
    "%%": "Write a remainder with % instead of %%.",
    "=": "Test equality with ==.",
    **dict.fromkeys(["%in%", "in"], "Test membership with isin(x, ['a', 'b'])."),
    **dict.fromkeys(["and", "or", "not"], "Write &, | and ~ for and, or and not."),
    "if": "Write where(condition, a, b).",
    **dict.fromkeys(["[", "."], "terms has no subscripts or attributes."),
}


class Node(NamedTuple):
    """A node of a syntax tree that is stored in postfix order, after its children."""

    kind: Literal["column", "literal", "list", "call"]
    #: A column's key in `Expression.columns`, a literal's value, or a function's name.
    value: Any
    child_count: int = 0
    #: The names of a call's last children, which are passed by keyword.
    keywords: tuple[str, ...] = ()


@dataclass(frozen=True)
class Expression:
    """A column, or a computation of one variable from some columns."""

    label: str
    #: The names of the columns, each after the key that stands for it in ``code``.
    columns: tuple[tuple[str, Any], ...]
    #: The syntax tree, or None for a plain column. It is flat, so that evaluating,
    #: hashing and pickling it need no recursion.
    code: tuple[Node, ...] | None = None
    #: Whether it is a column of a model without terms. This only selects error advice.
    is_default: bool = field(default=False, compare=False)

    @classmethod
    def of_column(cls, name: Any, *, is_default: bool = True) -> Expression:
        """Return the expression that is this column as it stands."""
        return cls(str(name), (("", name),), is_default=is_default)

    @property
    def names(self) -> list[Any]:
        """The names of the columns that it uses."""
        return [name for _, name in self.columns]


class ExpressionParser:
    """Parses the expressions in a token stream by precedence climbing."""

    def __init__(self, tokens: TokenStream, columns: Mapping[str, Any]) -> None:
        self._tokens, self._columns = tokens, columns
        #: Expressions that differ only in spacing are one variable, with one label.
        self._expressions: dict[tuple[Node, ...], Expression] = {}
        self.operation_count = 0

    def parse_variable(self) -> Expression:
        """Parse a column or a call, and leave the operators after it to the formula."""
        return self._build_expression(self._parse_operand)

    def parse_argument(self) -> Expression:
        """Parse an expression up to the next comma or closing parenthesis."""
        return self._build_expression(self._parse_operators)

    def parse_literal(self) -> Any:
        """Parse an option's value, such as ``8`` in ``k=8``."""
        start = self._tokens.index
        match self._parse_operators():
            case [Node("literal", value)]:
                return value
        source = truncate_text(self._tokens.format_source(start))
        raise ValueError(f"An option in terms must be a plain value; got {source}.")

    def parse_arguments[T](
        self, parse_value: Callable[[str | None], T], closing: str = ")"
    ) -> tuple[list[T], dict[str, T]]:
        """Parse up to ``closing``, giving ``parse_value`` each keyword, or None."""
        tokens, positional, keywords = self._tokens, list[T](), dict[str, T]()
        while not tokens.accept(closing):
            name = tokens.peek()
            if closing == ")" and name.kind == "name" and tokens.peek(1).text == "=":
                if name.text in keywords:
                    raise tokens.make_syntax_error("Give each option once.")
                tokens.index += 2
                keywords[name.text] = parse_value(name.text)
            elif keywords:
                raise tokens.make_syntax_error("Put the named arguments last.")
            else:
                positional.append(parse_value(None))
            if tokens.peek().text != closing:
                tokens.expect(",")
        return positional, keywords

    def _build_expression(self, parse: Callable[[], list[Node]]) -> Expression:
        start = self._tokens.index
        code = tuple(parse())
        if code in self._expressions:
            return self._expressions[code]
        label = self._tokens.format_source(start)
        keys = [node.value for node in code if node.kind == "column"]
        calls = [node for node in code if node.kind == "call"]
        if keys and len(code) == 1:
            return Expression.of_column(self._columns[keys[0]], is_default=False)
        # maximum(a, b, c) does the work of two operations.
        operation_count = sum(max(call.child_count - 1, 1) for call in calls)
        if (size := max(len(keys), operation_count)) > MAX_EXPRESSION_SIZE:
            raise ValueError(
                f"{truncate_text(label)} has {size:,} operations or columns; the limit "
                f"for one expression is {MAX_EXPRESSION_SIZE}. Compute it as a column of X."
            )
        for call in calls:
            positional_count = call.child_count - len(call.keywords)
            check_call(label, call.value, positional_count, call.keywords)
        if not keys:
            advice = "A constant belongs in an expression, as in I(2 * x)."
            if (name := label.strip("'\"")) in self._columns:
                advice = f"For the column, write it in backquotes: `{name}`."
            raise ValueError(
                f"{truncate_text(label)} in terms uses no column of X. {advice}"
            )
        self.operation_count += operation_count
        columns = tuple((key, self._columns[key]) for key in dict.fromkeys(keys))
        return self._expressions.setdefault(code, Expression(label, columns, code))

    def _parse_operators(self, min_precedence: int = 0) -> list[Node]:
        tokens = self._tokens
        with tokens.limit_depth():
            code, previous_precedence = self._parse_unary(), None
            while (symbol := tokens.peek().text) in _BINARY_OPERATORS:
                precedence, function = _BINARY_OPERATORS[symbol]
                if precedence < min_precedence:
                    break
                if precedence == previous_precedence == _COMPARISON:
                    raise tokens.make_syntax_error("Write a < x < b as a < x & x < b.")
                tokens.advance()
                # A power is right-associative, and the rest are left-associative.
                code += self._parse_operators(precedence + (precedence != _POWER))
                code.append(Node("call", function, 2))
                previous_precedence = precedence
        if symbol in _OPERATOR_ADVICE:
            raise tokens.make_syntax_error(_OPERATOR_ADVICE[symbol])
        return code

    def _parse_unary(self) -> list[Node]:
        if not (symbol := self._tokens.accept(*_UNARY_OPERATORS)):
            return self._parse_operand()
        precedence, function = _UNARY_OPERATORS[symbol]
        match code := self._parse_operators(precedence):
            case [Node("literal", int() | float() as number)] if symbol == "-":
                return [Node("literal", -number)]
        return [*code, Node("call", function, 1)]

    def _parse_operand(self) -> list[Node]:
        tokens = self._tokens
        if opening := tokens.accept("(", "["):
            items, keywords = self.parse_arguments(
                lambda _: self._parse_operators(), ")" if opening == "(" else "]"
            )
            if keywords:
                raise ValueError(f"In terms, {_OPERATOR_ADVICE['='].lower()}")
            if opening == "(" and len(items) == 1 and tokens.peek(-2).text != ",":
                return items[0]
            return [
                *(n for item in items for n in item),
                Node("list", None, len(items)),
            ]
        if tokens.peek().kind in ("symbol", "end"):
            raise tokens.make_syntax_error()
        token = tokens.advance()
        if token.kind != "name" or not tokens.accept("("):
            return [self._resolve_token(token)]
        items, keywords = self.parse_arguments(lambda _: self._parse_operators())
        items += keywords.values()
        call = Node("call", token.text.removeprefix("np."), len(items), tuple(keywords))
        return [*(node for item in items for node in item), call]

    def _resolve_token(self, token: Token) -> Node:
        text = token.unquoted
        if token.kind == "string":
            return Node("literal", text)
        if token.kind == "number":
            return Node("literal", parse_number(text))
        if text in self._columns:
            return Node("column", text)
        if token.kind == "name" and text in _CONSTANTS:
            return Node("literal", _CONSTANTS[text])
        raise ValueError(
            f"terms uses {truncate_text(text)!r}, which is not a column of X. "
            f"{self._suggest_column(text)}"
        )

    def _suggest_column(self, name: str) -> str:
        if name in _OPERATOR_ADVICE:
            return _OPERATOR_ADVICE[name]
        if name in ("TRUE", "FALSE"):
            return f"Write {name.title()}."
        known = self._columns
        containing = [other for other in known if name in re.split(r"\W", other)]
        by_case = {other.lower(): other for other in known}
        similar = [by_case[m] for m in get_close_matches(name.lower(), by_case, n=1)]
        if nearest := containing or similar:
            return f"Did you mean {_quote_name(nearest[0])}?"
        return f"X has {first_few(map(_quote_name, known), 30)}."


def parse_number(text: str) -> int | float:
    """Return a number token's value: exact if it is an integer of up to 64 bits."""
    value = float(text)
    if math.isinf(value):
        raise ValueError(
            f"{truncate_text(text)} in terms is above float64's limit of 1.8e308."
        )
    digits = text.replace("_", "")
    return (
        int(digits.lstrip("0") or 0) if digits.isdigit() and value <= 2**64 else value
    )


def _quote_name(name: str) -> str:
    is_plain = re.fullmatch(r"[^\W\d][\w.]*", name)
    return name if is_plain else "`" + name.replace("`", "\\`") + "`"
