"""Loess as a statistical transform for `seaborn.objects`."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import seaborn.objects as so

from statlearn.plots._smoother import GroupSmoother, name_group


@dataclass
class Smooth(so.Stat):
    """Smooth each group of a `seaborn.objects` plot, for `so.Line` and `so.Band`.

    The curve is fitted on the scale of the axes, so a log axis smooths logarithms.
    Incomplete rows are left out. A group that is too small to fit gets a warning that
    names it, and if no group can be fitted that is an error.

    seaborn reads a polars table as `so.Plot(table.to_dict(), ...)`.

    Parameters
    ----------
    model : estimator, optional
        Each group gets a fitted copy, which sees one column, called `x`. The default
        is `Loess()`, which chooses a span for each group. A classifier's curve and band
        run from the first class's position on the axis to the second's.
    band : {"confidence", "prediction"}, bool or None, default="confidence"
        The interval that `so.Band` draws, from the model's `predict_interval`. For a
        model without that method, pass `None`.
    level : float, default=0.95
        The level of that interval.

    See Also
    --------
    plots.smooth : The points, curves and bands in one call.

    Examples
    --------
    >>> import seaborn.objects as so
    >>> import statlearn as sl
    >>> wage = sl.datasets.load_wage()
    >>> plot = (
    ...     so.Plot(wage, x="age", y="wage", color="jobclass")
    ...     .add(so.Line(), sl.plots.Smooth())
    ...     .add(so.Band(), sl.plots.Smooth())
    ... )
    """

    model: Any = None
    band: str | bool | None = "confidence"
    level: float = 0.95

    def __call__(
        self, data: pd.DataFrame, groupby: Any, orient: str, scales: dict[str, Any]
    ) -> pd.DataFrame:
        """Return each group's curve and limits; seaborn calls this."""
        if "x" not in data or "y" not in data:
            raise ValueError("Smooth needs both x and y.")
        response = "y" if orient == "x" else "x"
        if isinstance(scales[orient], so.Nominal | so.Boolean):
            raise ValueError(
                f"Smooth needs numbers or dates along {orient}, which has categories. "
                f"If {orient} is the response, give add() orient={response!r}."
            )
        smoother = GroupSmoother(self.model, self.band, self.level)
        if smoother.band and not hasattr(smoother.model, "predict_interval"):
            smoother.problems.append(
                f"No band: {smoother.model!r} has no intervals. Pass band=None."
            )
        grouping = [name for name in groupby.order if name in data]

        def smooth_group(rows: pd.DataFrame) -> pd.DataFrame:
            names = [orient, response, f"{response}min", f"{response}max"]
            if rows.empty:  # A category that is not in use.
                return pd.DataFrame(columns=names, dtype=float)
            group = name_group({name: rows[name].iloc[0] for name in grouping})
            x, y = rows[[orient, response]].to_numpy(float).T
            return smoother.curve(x, y, "x", group).set_axis(names, axis="columns")

        curves = groupby.apply(data, smooth_group)
        smoother.report()
        # seaborn would leave out a curve whose limits are missing, so close its band.
        return curves.fillna(
            {response + end: curves[response] for end in ("min", "max")}
        )
