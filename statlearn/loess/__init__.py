"""Local regression, from the estimator down to its sums.

``loess``
    The public class: scaling, the robust iterations and the noise.
``_span``, ``_binning``
    Which spans the data allow, and the choice among them.
``_extrapolation``
    The fallback to a local line beyond the data.
``_surface_choice``, ``_sampling``
    Which interpolated surface is used, and with how many vertices.
``_surfaces``, ``_interpolated``
    The direct surface and the base of the interpolated ones, with their standard errors.
``_tree_surface``, ``_tree``, ``_blending``, ``_patches``
    R's interpolated surface: where it is fitted, and how it is filled in between.
``_shepard_surface``
    The interpolated surface whose vertices are rows.
``_local``
    One weighted polynomial fit around each query point.
``_moments``
    The weighted sums behind those fits, for many query points at once.
"""

from statlearn.loess.loess import Loess

__all__ = ["Loess"]
