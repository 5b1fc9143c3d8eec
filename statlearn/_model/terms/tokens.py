"""The tokens of a formula, and the cursor through which its parsers read them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple

#: Enough to list 5,000 columns by name.
MAX_LENGTH, MAX_TOKEN_COUNT = 100_000, 20_000
#: Keeps the recursive parsers far below Python's recursion limit.
MAX_DEPTH = 50
FORMULA_EXAMPLE = 'Write the right-hand side of a formula, such as "a * b + log(c)".'

_TOKEN = re.compile(
    r"""
    (?P<string> '(?:\\.|[^'\\])*+' | "(?:\\.|[^"\\])*+" )
    | (?P<quoted> `(?:\\`|[^`])+` )
    | (?P<number> (?> (?:[0-9](?:_?[0-9])*\.?[0-9]* | \.[0-9]+) (?:[eE][+-]?[0-9]+)? )
        (?![\w.]) )
    | (?P<name> [\w.]+ )
    | (?P<symbol> %in% | %% | \*\* | // | [<>=!]= | \S )
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(
    r"""\\(?:[\\'"nrt]|x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5})""",
)


class Token(NamedTuple):
    """A string, a backquoted name, a number, a name, a symbol, or the end."""

    kind: str
    text: str
    start: int

    @property
    def unquoted(self) -> str:
        """The text without its quotes, and with its escape sequences decoded."""
        if self.kind == "quoted":
            return self.text[1:-1].replace("\\`", "`")
        if self.kind == "string":
            return _ESCAPE.sub(
                lambda match: match[0].encode().decode("unicode_escape"),
                self.text[1:-1],
            )
        return self.text


class TokenStream:
    """A cursor over the tokens of one formula."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise ValueError(
                f"terms has {len(text):,} characters; the limit is {MAX_LENGTH:,}. "
                "Write '.' for all the columns of X."
            )
        self.text, self.index, self._depth = text, 0, 0
        self._tokens = [
            Token(match.lastgroup or "", match[0], match.start())
            for match in _TOKEN.finditer(text)
        ]
        if len(self._tokens) > MAX_TOKEN_COUNT:
            raise ValueError(
                f"terms has {len(self._tokens):,} names, values and symbols; the limit "
                f"is {MAX_TOKEN_COUNT:,}."
            )
        self._tokens.append(Token("end", "", len(text)))

    def peek(self, offset: int = 0) -> Token:
        """Return the token ``offset`` after the cursor, without consuming it."""
        return self._tokens[min(self.index + offset, len(self._tokens) - 1)]

    def advance(self) -> Token:
        """Consume the current token, and return it."""
        token = self.peek()
        self.index += 1
        return token

    def accept(self, *symbols: str) -> str | None:
        """Consume and return the current token if it is one of ``symbols``."""
        return self.advance().text if self.peek().text in symbols else None

    def expect(self, symbol: str) -> None:
        """Consume ``symbol``, or raise if the current token is another."""
        if self.accept(symbol) is None:
            raise self.make_syntax_error()

    def has_response(self) -> bool:
        """Tell if a "~" stands outside all parentheses, as in ``y ~ x``."""
        depth = 0
        for _, text, _ in self._tokens:
            depth += (text == "(") - (text == ")")
            if text == "~" and depth == 0:
                return True
        return False

    def list_functions(self) -> set[str]:
        """Return the names of the functions that the formula calls."""
        pairs = pairwise(self._tokens)
        return {a.text for a, b in pairs if a.kind == "name" and b.text == "("}

    def format_source(self, start: int) -> str:
        """Return the text from token ``start`` up to the cursor, without backquotes."""
        pieces, end = [], self._tokens[start].start
        for token in self._tokens[start : self.index]:
            text = token.unquoted if token.kind == "quoted" else token.text
            pieces += [self.text[end : token.start], text]
            end = token.start + len(token.text)
        return "".join(pieces)

    @contextmanager
    def limit_depth(self) -> Iterator[None]:
        """Count one level of nesting for the duration of the block."""
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise ValueError(
                f"terms is nested too deeply; the limit is {MAX_DEPTH} levels. "
                "Compute part of it as a column of X."
            )
        yield
        self._depth -= 1

    def make_syntax_error(self, advice: str = FORMULA_EXAMPLE) -> ValueError:
        """Return the error for an unexpected token at the cursor."""
        token = self.peek()
        cause = (
            f"unexpected {truncate_text(token.text)!r} at character {token.start + 1}"
        )
        if token.kind == "end":
            cause = "it ends before a term or a bracket is complete"
        elif token.text in ("'", '"', "`"):
            cause = f"the quote at character {token.start + 1} is not closed"
        return ValueError(
            f"terms={truncate_text(self.text)!r} is not a formula: {cause}. {advice}"
        )


def truncate_text(text: str, limit: int = 120) -> str:
    """Shorten part of a formula for an error message."""
    return text if len(text) <= limit else f"{text[:limit]}..."
