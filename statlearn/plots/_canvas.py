"""What every static plot shares: axes, text, legends and the look of a class."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgb
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.lines import Line2D

from statlearn._core.arrays import FloatArray
from statlearn._core.columns import get_time_zone, kind_of
from statlearn.plots import palette

TRUTH_LINE: dict[str, Any] = {
    "color": palette.TRUTH,
    "linestyle": (0, (4, 2)),
    "linewidth": 1.8,
    "zorder": 4,
}

CURVE: dict[str, Any] = {"linewidth": 2, "zorder": 5}
BAND: dict[str, Any] = {"alpha": 0.2, "linewidth": 0}

#: Marks the lowest point of an error curve.
RING: dict[str, Any] = {
    "marker": "o",
    "markersize": 10,
    "markerfacecolor": "none",
    "markeredgewidth": 1.3,
    "zorder": 5,
}

#: Thousands of vector marks would make an SVG slow and large.
MAX_VECTOR_POINTS = 1500

#: Corrections that make markers of different shapes look equally large.
_MARKER_AREAS = {"^": 1.4, "v": 1.4, "P": 1.4, "s": 0.85, "D": 0.75}


def axes_or_new(ax: Axes | None, size: tuple[float, float] = (6, 4)) -> Axes:
    """Return ``ax``, or the axes of a new figure."""
    if ax is None:
        _, ax = plt.subplots(figsize=size, layout="constrained")
        ax.spines[["top", "right"]].set_visible(False)
    return ax


def label_axis(axis: Axis, column: pd.Series) -> None:
    """Name an axis after its column. Days since 1970 are matplotlib's dates too."""
    kind = kind_of(column)
    axis.set_label_text(literal(column.name) + " (days)" * (kind == "durations"))
    if kind == "dates":
        zone = get_time_zone(column)
        axis.axis_date(zone)
        axis.set_major_locator(locator := AutoDateLocator(zone, minticks=3, maxticks=7))
        axis.set_major_formatter(ConciseDateFormatter(locator, zone))


def literal(name: Any) -> str:
    """Escape a name so that matplotlib draws it as typed."""
    text = str(name).replace("$", r"\$")
    # A legend would drop a label that starts with an underscore.
    return f" {text}" if text.startswith("_") else text


def tick_text(value: Any) -> str:
    """Write a value briefly, and as typed if it is text."""
    return f"{value:.4g}" if isinstance(value, float) else literal(value)


def capitalised(text: str) -> str:
    """Raise the first letter and leave the rest alone, unless it is a name in code."""
    return text if "_" in text else text[:1].upper() + text[1:]


def show_legend(ax: Axes, wanted: bool, *, below: bool = False) -> None:
    """List each label on the axes once, including those of earlier calls.

    Among scattered points a legend hides data and is mistaken for it, so ``below``
    puts it under the axes, provided that a layout engine will make room there.
    """
    handles, labels = ax.get_legend_handles_labels()
    entries = dict(zip(labels, handles, strict=True))
    if not wanted or not entries:
        return
    style: dict[str, Any] = {"frameon": True, "framealpha": 0.85, "edgecolor": "none"}
    if below and ax.figure.figure.get_layout_engine():
        style = {
            "frameon": False,
            "loc": "upper center",
            "bbox_to_anchor": (0.5, 0),
            "borderaxespad": 4.1 + 1.7 * ax.get_xlabel().count("\n"),
            "ncols": 2 if len(entries) == 4 else 3,
            "columnspacing": 0.8,
            "handletextpad": 0.3,
        }
    elif below:
        style["edgecolor"] = palette.MUTED
    order = sorted(entries, key=lambda label: _is_truth_line(entries[label]))
    keys = [entries[label] for label in order]
    for key in ax.legend(keys, order, fontsize="small", **style).legend_handles:
        # However small and faint the points are, their key must be legible.
        if isinstance(key, PathCollection):
            key.set(sizes=[36], alpha=1)


def _is_truth_line(handle: Any) -> bool:
    return isinstance(handle, Line2D) and handle.get_color() == palette.TRUTH


def tint(colour: str, strength: float) -> tuple[float, float, float]:
    """Mix a colour with white; a strength of 1 leaves it as it is."""
    red, green, blue = 1 - strength * (1 - np.array(to_rgb(colour)))
    return red, green, blue


def series_style(position: int) -> dict[str, Any]:
    """Return the colour and marker of a class or method; the first 36 all differ."""
    lap, step = divmod(position, len(palette.SERIES))
    marker = palette.MARKERS[(step + lap) % len(palette.MARKERS)]
    return {"color": palette.SERIES[step], "marker": marker}


def point_style(n_rows: int) -> dict[str, Any]:
    """Make points smaller as they get more crowded."""
    return {
        "s": float(np.clip(280 / np.sqrt(n_rows), 5, 60)),
        "alpha": 0.9 if n_rows <= 500 else 0.55,
        "edgecolors": "white",
        "linewidths": 0.4 if n_rows <= 500 else 0,
        "rasterized": n_rows > MAX_VECTOR_POINTS,
        "zorder": 3,
    }


def scatter_classes(
    ax: Axes, points: FloatArray, labels: pd.Series, classes: Sequence[Any]
) -> None:
    """Draw each class in its own colour and marker, with rarer classes on top."""
    for position, name in enumerate(classes):
        members = (labels == name).to_numpy()
        crowd = np.clip(4 * members.sum(), min(100, len(points)), len(points))
        style = point_style(crowd) | series_style(position)
        style["s"] *= _MARKER_AREAS.get(style["marker"], 1)
        style["zorder"] -= members.mean() / 2
        ax.scatter(*points[members].T, label=literal(name), **style)
