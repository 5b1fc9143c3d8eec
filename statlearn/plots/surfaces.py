"""Regression on two predictors: a surface over its data, still or rotatable."""

import re
from dataclasses import dataclass
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap, to_hex
from matplotlib.ticker import MaxNLocator
from mpl_toolkits.mplot3d import Axes3D
from numpy.typing import ArrayLike, NDArray
from scipy.interpolate import RegularGridInterpolator
lazy import plotly.graph_objects as go

from statlearn._core.arrays import FloatArray
from statlearn._core.columns import from_numbers, kind_of
from statlearn._core.inputs import check_row_alignment
from statlearn._core.responses import check_response
from statlearn.plots import _inputs, palette
from statlearn.plots._canvas import (
    MAX_VECTOR_POINTS,
    label_axis,
    point_style,
    tint,
)

_GRID_SIZE = 43
_MESH_STEP = 3
_BOX = (1, 1, 0.75)


@dataclass(frozen=True)
class _Scene:
    """The numbers behind both kinds of surface plot."""

    columns: list[pd.Series]  # Empty, with the name and type of each axis.
    xs: FloatArray
    ys: FloatArray
    heights: FloatArray  # (len(ys), len(xs))
    points: FloatArray  # (n_rows, 3); no rows without y
    fitted: FloatArray  # the surface's height at each point
    colour: str

    def drop_lines(self, rows: Any = slice(None)) -> FloatArray:
        """Return x, y and z of one line, broken by NaN, that joins points to surface."""
        tops = self.points[rows]
        feet = np.column_stack([tops[:, :2], self.fitted[rows]])
        return np.stack([tops, feet, np.full_like(tops, np.nan)], 1).reshape(-1, 3).T

    def is_behind_surface(self, eye: FloatArray) -> NDArray[np.bool_]:
        """Say which points' lines of sight to the viewer cross the surface."""
        z = np.r_[self.heights.ravel(), self.points[:, 2]]
        direction = eye * [np.ptp(self.xs), np.ptp(self.ys), np.ptp(z)] / _BOX
        height_at = RegularGridInterpolator(
            (self.xs, self.ys), self.heights.T, bounds_error=False
        )
        gap = self.points[:, 2] - self.fitted
        # A point that the surface passes through, up to rounding, is on neither side.
        is_above, is_below = gap > 1e-6 * np.ptp(z), gap < -1e-6 * np.ptp(z)
        for distance in np.linspace(0.04, 1.6, 40):
            sight = self.points + distance * direction
            gap = sight[:, 2] - height_at(sight[:, :2])
            is_above, is_below = is_above | (gap > 0), is_below | (gap < 0)
        return is_above & is_below

    def shades(self) -> list[str]:
        """Return the colours of the lowest and the highest part of the surface."""
        return [to_hex(tint(self.colour, strength)) for strength in (0.16, 0.6)]


def _eye(elevation: float, azimuth: float) -> FloatArray:
    """Return the unit vector that points at the viewer."""
    up, around = np.radians([elevation, azimuth])
    return np.r_[np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)]


def _scene(model: Any, X: Any, y: Any, bounds: _inputs.Bounds | None) -> _Scene:
    check_row_alignment(X=X, y=y)
    table = _inputs.table_or_corners(X, model)
    _inputs.require_columns(table, 2, "surface")
    columns = list(table.columns)
    xs, ys = (_inputs.axis_values(table, name, bounds, _GRID_SIZE) for name in columns)
    heights = _inputs.heights(model, _inputs.grid_table(table, columns, xs, ys))
    points, fitted = np.empty((0, 3)), np.empty(0)
    if y is not None:
        observed = check_response(y, len(table))
        points = np.column_stack([_inputs.coordinates(table, columns), observed])
        fitted = _inputs.heights(model, table)
    return _Scene(
        columns=[
            *(table[name][:0] for name in columns),
            pd.Series(name=_inputs.response_name(y, model), dtype=float),
        ],
        xs=xs,
        ys=ys,
        heights=heights.reshape(len(ys), len(xs)),
        points=points,
        fitted=fitted,
        colour=palette.TRUTH if _inputs.is_truth(model) else palette.ESTIMATE,
    )


def surface(
    model: Any,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    residuals: bool = True,
    elevation: float = 22,
    azimuth: float = -128,
    bounds: _inputs.Bounds | None = None,
    ax: Axes3D | None = None,
) -> Axes3D:
    """Draw a fitted or true surface over two predictors, in perspective.

    Points on the far side of the surface show faintly through it.

    Parameters
    ----------
    model : fitted regressor or RegressionPopulation
        The surface to draw: blue for an estimate, purple with a dashed mesh for a
        population's true f.
    X : array-like of shape (n_rows, 2), optional
        The predictors. Without them, a population's bounds are used.
    y : array-like of shape (n_rows,), optional
        The response. Without it, no points are drawn.
    residuals : bool, default=True
        Whether to drop a line from each point to the surface.
    elevation, azimuth : float, default=22 and -128
        The viewing angles in degrees. By default both predictors rise away from you.
    bounds : dict, optional
        ``{column: (low, high)}``, to draw over other ranges than the data's.
    ax : Axes3D, optional
        Where to draw, as from ``plt.subplots(subplot_kw={"projection": "3d"})``; a new
        figure by default.

    Returns
    -------
    Axes3D

    Examples
    --------
    >>> import statlearn as sl
    >>> X, y = sl.populations.income2().sample(30, random_state=0)
    >>> sl.plots.surface(sl.LeastSquares().fit(X, y), X, y).get_zlabel()
    'Income'
    """
    if ax is not None and not isinstance(ax, Axes3D):
        raise ValueError(
            "ax must be 3-D: make it with plt.subplots(subplot_kw={'projection': '3d'})."
        )
    scene = _scene(model, X, y, bounds)
    if ax is None:
        ax = plt.figure(figsize=(6, 4.8), layout="constrained").add_subplot(
            projection="3d"
        )
    # matplotlib sorts whole artists by depth, so a surface would hide every point or
    # none. Layer them instead: the far side, the translucent surface, the near side.
    ax.computed_zorder = False
    ax.plot_surface(
        *np.meshgrid(scene.xs, scene.ys),
        scene.heights,
        rstride=_MESH_STEP,
        cstride=_MESH_STEP,
        cmap=LinearSegmentedColormap.from_list("height", scene.shades()),
        edgecolor=scene.colour,
        linestyle=(0, (5, 4)) if _inputs.is_truth(model) else "solid",
        linewidth=0.35,
        alpha=0.62,
        zorder=3,
    )
    is_hidden = scene.is_behind_surface(_eye(elevation, azimuth))
    for rows, layer in ((is_hidden, 1), (~is_hidden, 4)):
        if not rows.any():
            continue
        if residuals:
            lines = scene.drop_lines(rows)
            ax.plot(
                *lines,
                color=palette.RESIDUAL,
                linewidth=1.2,
                zorder=layer,
                rasterized=len(rows) > MAX_VECTOR_POINTS,
            )
        style = point_style(4 * len(rows)) | {"zorder": layer + 1}
        ax.scatter(*scene.points[rows].T, color=palette.INK, depthshade=False, **style)
    _dress_3d_axes(ax, scene.columns)
    ax.view_init(elevation, azimuth)
    return ax


def _dress_3d_axes(ax: Axes3D, columns: list[pd.Series]) -> None:
    for axis, column in zip((ax.xaxis, ax.yaxis, ax.zaxis), columns, strict=True):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 4, 5, 10]))
        label_axis(axis, column)
        axis.set_pane_color(tint(palette.GRID, 0.35))
        axis.line.set_color(palette.MUTED)
        axis.labelpad = 3
    ax.zaxis.set_rotate_label(False)
    ax.zaxis.label.set_rotation(90)
    ax.grid(False)
    ax.tick_params(labelsize="small", pad=0)
    # Zoomed out a little, because layout engines don't leave room for 3-D labels.
    ax.set_box_aspect(_BOX, zoom=0.92)


def rotatable_surface(
    model: Any,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    residuals: bool = True,
    elevation: float = 22,
    azimuth: float = -128,
    bounds: _inputs.Bounds | None = None,
) -> go.Figure:
    """Draw the same picture as `surface`, as a plotly figure that can be turned.

    Parameters
    ----------
    model : fitted regressor or RegressionPopulation
        The surface to draw: blue for an estimate, purple for a population's true f.
    X : array-like of shape (n_rows, 2), optional
        The predictors. Without them, a population's bounds are used.
    y : array-like of shape (n_rows,), optional
        The response. Without it, no points are drawn.
    residuals : bool, default=True
        Whether to drop a line from each point to the surface.
    elevation, azimuth : float, default=22 and -128
        The viewing angles to start from, in degrees.
    bounds : dict, optional
        ``{column: (low, high)}``, to draw over other ranges than the data's.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import statlearn as sl
    >>> figure = sl.plots.rotatable_surface(sl.populations.income2())
    >>> figure.layout.scene.zaxis.title.text
    'Income'
    """
    scene = _scene(model, X, y, bounds)
    hover = _plotly_hover(scene.columns)
    figure = go.Figure(layout=_plotly_layout(scene, elevation, azimuth))
    figure.add_surface(
        x=scene.xs,
        y=scene.ys,
        z=scene.heights,
        name="True f" if _inputs.is_truth(model) else "Estimate",
        hovertemplate=hover,
        colorscale=scene.shades(),
        showscale=False,
        opacity=0.78,
        contours={
            "x": _plotly_mesh(scene.xs, scene.colour),
            "y": _plotly_mesh(scene.ys, scene.colour),
            "z": {"highlight": False},
        },
    )
    if len(scene.points):
        figure.add_scatter3d(
            **dict(zip("xyz", scene.points.T, strict=True)),
            name="Data",
            hovertemplate=hover,
            mode="markers",
            marker={"color": palette.INK, "size": 3.5},
        )
        if residuals:
            figure.add_scatter3d(
                **dict(zip("xyz", scene.drop_lines(), strict=True)),
                name="Errors" if _inputs.is_truth(model) else "Residuals",
                mode="lines",
                line={"color": palette.RESIDUAL, "width": 4},
                hoverinfo="skip",
            )
    return figure


def _plotly_name(column: pd.Series) -> str:
    """Break invisibly whatever plotly would read as an HTML tag or a placeholder."""
    return re.sub(r"<|%(?={)", "\\g<0>\N{ZERO WIDTH SPACE}", str(column.name))


def _plotly_hover(columns: list[pd.Series]) -> str:
    """Name each coordinate after its column. Dates are left to the axis's labels."""
    return "<br>".join(
        f"{_plotly_name(column)}: %{{{axis}:,.5~r}}"
        for axis, column in zip("xyz", columns, strict=True)
        if kind_of(column) != "dates"
    )


def _plotly_mesh(values: FloatArray, colour: str) -> dict[str, Any]:
    return {
        "show": True,
        "start": values[0],
        "end": values[-1],
        "size": values[_MESH_STEP] - values[0],
        "color": to_hex(tint(colour, 0.7)),
        "highlight": False,
    }


def _plotly_layout(scene: _Scene, elevation: float, azimuth: float) -> dict[str, Any]:
    axes: dict[str, dict[str, Any]] = {
        f"{axis}axis": {
            "title": {"text": _plotly_name(column)},
            "gridcolor": palette.GRID,
            "nticks": 6,
            "showspikes": False,
            "zeroline": False,
        }
        for axis, column in zip("xyz", scene.columns, strict=True)
    }
    for axis, column, values in zip(
        "xy", scene.columns, (scene.xs, scene.ys), strict=False
    ):
        if kind_of(column) == "dates":
            ticks = values[3::12]
            dates = from_numbers(ticks, column).dt.strftime(
                "%Y-%m-%d" if np.ptp(ticks) > 3 else "%d %b %H:%M"
            )
            axes[f"{axis}axis"] |= {"tickvals": ticks, "ticktext": dates.tolist()}
    return {
        "template": "none",
        "height": 460,
        "showlegend": False,
        "font": {"color": palette.INK},
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        "scene": {
            **axes,
            "aspectratio": dict(zip("xyz", _BOX, strict=True)),
            "camera": {
                "eye": dict(zip("xyz", 1.95 * _eye(elevation, azimuth), strict=True)),
                "center": {"z": -0.15},
            },
        },
    }
