"""Draw data, fitted models and results.

Functions that draw a model take it first, then the data. Static plots take `ax=` and
return the axes. The truth is always purple and dashed, and classes take their colours
and markers from `palette` in sorted order.
"""

from statlearn.plots import palette
from statlearn.plots.curves import fit, many_fits
from statlearn.plots.decomposition import bias_variance
from statlearn.plots.densities import class_densities, ellipses
from statlearn.plots.errors import error_curves
from statlearn.plots.explore import Button, Explorable, Slider, explore
from statlearn.plots.learning import learning_curves
from statlearn.plots.projection import discriminants
from statlearn.plots.ranking import comparison
from statlearn.plots.regions import decision_regions, neighborhood
from statlearn.plots.residuals import diagnostics
from statlearn.plots.smoothing import smooth
from statlearn.plots.style import use_book_style
from statlearn.plots.surfaces import rotatable_surface, surface
from statlearn.plots.terms import effects

# Smooth extends a class of seaborn, which other plots should not have to import.
lazy from statlearn.plots.smooth_stat import Smooth

__all__ = [
    "Button",
    "Explorable",
    "Slider",
    "Smooth",
    "bias_variance",
    "class_densities",
    "comparison",
    "decision_regions",
    "diagnostics",
    "discriminants",
    "effects",
    "ellipses",
    "error_curves",
    "explore",
    "fit",
    "learning_curves",
    "many_fits",
    "neighborhood",
    "palette",
    "rotatable_surface",
    "smooth",
    "surface",
    "use_book_style",
]


def __dir__() -> list[str]:
    return __all__
