"""Write the API reference from the package's docstrings."""

import dataclasses
import doctest
import inspect
import json
import re
import textwrap
from annotationlib import Format
from collections.abc import Iterator
from functools import cached_property
from types import ModuleType
from typing import Any

from numpydoc.docscrape import NumpyDocString
from sklearn.base import RegressorMixin

import statlearn
from scripts import book, exercises, source

LISTS = ("Parameters", "Attributes", "Returns", "Yields", "Raises", "Warns")
SCORE = """Return $R^2$: one minus the squared error, as a share of that of y's mean.

It is 1 for perfect predictions, and negative for worse ones than the mean.
`sample_weight` weights the rows.
"""


def public(module: ModuleType, prefix: str) -> dict[str, Any]:
    """Return what a module exports, under the names that the book uses."""
    return {f"{prefix}.{name}": getattr(module, name) for name in module.__all__}


def topics() -> dict[str, dict[str, Any]]:
    """Sort the public names by subpackage, into the pages under chapters/api/."""
    names = public(statlearn, "sl")
    found: dict[str, dict[str, Any]] = {
        page.stem: {} for page in book.pages() if page.parent == book.API
    }
    for name, item in names.items():
        if inspect.ismodule(item):
            # What the top level offers too goes by its short name.
            inside = public(item, name).items()
            own = {key: one for key, one in inside if one not in names.values()}
            found[name.removeprefix("sl.")] |= own
        else:
            found.get(item.__module__.split(".")[1], found["tools"])[name] = item
    return found


def members(item: Any) -> dict[str, Any]:
    """Return the public methods and properties that statlearn gives a class, and score."""
    if not inspect.isclass(item):
        return {}
    return {
        name: getattr(item, name)
        for base in reversed(item.__mro__)
        for name, member in vars(base).items()
        if (base.__module__.startswith("statlearn") or name == "score")
        and not name.startswith("_")
        and not re.fullmatch(r"set_\w+_request", name)  # added by scikit-learn
        and (callable(member) or isinstance(member, property | cached_property))
    }


def sections(item: Any) -> Any:
    """Parse a NumPy-style docstring."""
    if item is RegressorMixin.score:  # scikit-learn's is not in Markdown.
        return NumpyDocString(SCORE)
    return NumpyDocString(inspect.getdoc(item) or "")


def attributes(item: Any) -> list[str]:
    """Return the names that may follow `item.` in the prose."""
    if inspect.ismodule(item):
        return [name for name in vars(item) if name.isupper()]
    documented = [entry.name for entry in sections(item)["Attributes"]]
    fields = dataclasses.fields(item) if dataclasses.is_dataclass(item) else ()
    inherited = dir(item) if inspect.isclass(item) else []
    names = [*documented, *(field.name for field in fields), *inherited]
    return [name for name in names if not name.startswith("_")]


def signature(item: Any) -> str:
    """Show parameters with their defaults; the types are in the list of parameters."""
    # Evaluating the annotations would fail on a name imported only for type checkers.
    annotated = inspect.signature(item, annotation_format=Format.STRING)
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in annotated.parameters.values()
        if parameter.name != "self" and not parameter.name.startswith("_")
    ]
    return str(inspect.Signature(parameters))


def definition(term: str, kind: str, description: str) -> str:
    """Format a parameter, attribute or result as an entry of a definition list."""
    kind = re.sub(r"([\\*_{}\[\]<>\"'])", r"\\\1", kind) if "`" not in kind else kind
    head = " : ".join(filter(None, [f"`{term}`" if term else "", kind]))
    if not description:
        return head
    return f"{head}\n:   " + description.replace("\n", "\n    ")


def docstring(item: Any) -> Iterator[str]:
    """Yield the Markdown blocks of a docstring."""
    parsed = sections(item)
    yield from ("\n".join(parsed[part]) for part in ("Summary", "Extended Summary"))
    for title in (*LISTS, "See Also", "Notes", "References", "Examples"):
        if parsed[title]:
            yield f"[{title}]{{.api-section}}"
        if title in LISTS:
            for term, kind, description in parsed[title]:
                yield definition(term, kind, "\n".join(description))
        elif title == "See Also":
            for names, description in parsed[title]:
                links = ", ".join(f"`sl.{name}`" for name, _ in names)
                yield ": ".join([links, *description[:1]]) + " ".join(
                    ["", *description[1:]]
                )
        elif title == "Examples":
            yield from examples("\n".join(parsed[title]))
        else:
            yield "\n".join(parsed[title])


def examples(text: str) -> Iterator[str]:
    """Yield the prose, and code that can be pasted, with its output as comments."""
    code = ""
    for part in [*doctest.DocTestParser().parse(text), "\n"]:
        if isinstance(part, doctest.Example):
            code += part.source + textwrap.indent(part.want, "# ")
        elif part:
            yield from [f"```python\n{code}```"] * bool(code) + [part]
            code = ""


def where_to_read(name: str, item: Any) -> str:
    """Link to the source, and to the equations that the book shows beside their code."""
    related = [
        f"sl.{other}" for names, _ in sections(item)["See Also"] for other, _ in names
    ]
    shown = source.equations()
    equations = [f"@{shown[one]}" for one in [name, *related] if one in shown]
    link = f"[[Source]({source.address(item)})]{{.source-link}}"
    return ", ".join(dict.fromkeys(equations)) + f" {link}"


def entry(name: str, item: Any) -> Iterator[str]:
    """Yield the Markdown blocks for one public name."""
    yield f"## {name} {{#{name} .api-entry .unnumbered}}"
    if callable(item) and not (inspect.isclass(item) and issubclass(item, Exception)):
        yield f"```{{.python .signature}}\n{name}{signature(item)}\n```"
    yield where_to_read(name, item)
    yield from docstring(item)
    if inspect.ismodule(item):
        constants = (f"{key} = {getattr(item, key)!r}" for key in attributes(item))
        yield "```python\n{}\n```".format("\n".join(constants))
    for key, member in sorted(members(item).items(), key=lambda m: m[0] != "fit"):
        call = signature(member) if callable(member) else ""
        title = f"{name.rpartition('.')[2]}.{key}{call}"
        yield f"### `{title}` {{#{name}.{key} .unnumbered}}"
        yield from docstring(member)


def addresses(topic: str, items: dict[str, Any]) -> dict[str, list[str]]:
    """Return the page and the anchor for each name that the prose may link."""
    page = f"/{book.API.as_posix()}/{topic}.qmd"
    anchors = {}
    for name, item in items.items():
        anchors[name] = name
        anchors |= {f"{name}.{part}": name for part in attributes(item)}
        anchors |= {f"{name}.{part}": f"{name}.{part}" for part in members(item)}
    found = {name: [page, anchor] for name, anchor in anchors.items()}
    if topic in dir(statlearn):
        found[f"sl.{topic}"] = ["/chapters/reference.qmd", f"api-{topic}"]
    return found


def contents(topic: str, items: dict[str, Any]) -> Iterator[str]:
    """Yield a topic's part of the index, under the title of its page."""
    heading = (book.API / f"{topic}.qmd").read_text("utf-8").partition(" {")[0]
    yield f"## {heading.removeprefix('# API: ')} {{#api-{topic}}}"
    yield "::: {.api-index}"
    for name, item in items.items():
        yield f"`{name}`\n:   {sections(item)['Summary'][0]}"
    yield ":::"


def files() -> dict[str, str]:
    """Return each topic, their index, the address of each name, and the code to print."""
    texts: dict[str, str] = {}
    index: list[str] = []
    links: dict[str, list[str]] = {}
    for topic, items in topics().items():
        blocks = [block for name in items for block in entry(name, items[name])]
        texts[f"{topic}.md"] = "\n\n".join(blocks)
        index += contents(topic, items)
        links |= addresses(topic, items)
    listings = {name: source.listing(f) for name, f in topics()["textbook"].items()}
    return texts | {
        "index.md": "\n\n".join(index),
        "addresses.json": json.dumps(links),
        "listings.json": json.dumps(listings),
        "exercises.json": json.dumps(exercises.listings()),
    }
