"""How close estimates are to the truth, and the Monte Carlo error of that (Morris, White and Crowther 2019)."""

import numpy as np

from irtdesk_engine.arrays import Floats

MEASURES = ("bias", "mse", "coverage", "correlation", "estimated", "lost")


def measure(true: Floats, found: Floats) -> Floats:
    """[…, one of `MEASURES`] from true[…, value] and found[…, value, (estimate, low, high)].

    An estimate with no interval counts as not covering. A value with no estimate is lost.
    """
    estimate, low, high = np.moveaxis(found, -1, 0)
    there = np.isfinite(estimate)
    count = there.sum(axis=-1, keepdims=True)
    size = np.where(count, count, np.nan)

    def mean(values: np.ndarray) -> Floats:
        return np.where(there, values, 0.0).sum(axis=-1, keepdims=True) / size

    x, y = true - mean(true), estimate - mean(estimate)
    variances = mean(x * x), mean(y * y)
    varies = (count > 2) & (np.minimum(*variances) > 1e-18)
    correlation = mean(x * y) / np.sqrt(np.where(varies, variances[0] * variances[1], np.nan))
    error, covered = estimate - true, (low <= true) & (true <= high)
    return np.concatenate(
        [mean(error), mean(error * error), mean(covered), correlation, count, there.shape[-1] - count], axis=-1
    )


def over_replications(measures: Floats) -> dict[str, Floats]:
    """Columns for each row of [replication, row, one of `MEASURES`]. Each replication counts alike."""
    bias, mse, coverage, correlation, estimated, lost = np.moveaxis(measures, -1, 0)
    (mean_bias, bias_error), (mean_square, square_error) = _mean(bias), _mean(mse)
    rmse = np.sqrt(mean_square)
    return {
        "bias": mean_bias,
        "mcse_bias": bias_error,
        "median_bias": quantile(bias, 0.5),
        "rmse": rmse,
        "mcse_rmse": square_error / np.maximum(2 * rmse, 1e-300),
        "median_rmse": quantile(np.sqrt(mse), 0.5),
        **dict(zip(("coverage", "mcse_coverage"), _mean(coverage), strict=True)),
        **dict(zip(("correlation", "mcse_correlation"), _mean(correlation), strict=True)),
        "median_correlation": quantile(correlation, 0.5),
        "estimated": np.nansum(estimated, axis=0).astype(np.int64),
        "lost": np.nansum(lost, axis=0).astype(np.int64),
    }


def quantile(values: Floats, share: float) -> Floats:
    """Of each column, NaN aside, by linear interpolation. `np.nanquantile` loops in Python and warns of empty ones."""
    ordered = np.sort(np.concatenate([values, np.full((1, *values.shape[1:]), np.nan)]), axis=0)
    place = share * np.maximum((~np.isnan(values)).sum(axis=0, keepdims=True) - 1, 0)
    low, high = (np.take_along_axis(ordered, near(place).astype(np.intp), axis=0) for near in (np.floor, np.ceil))
    return (low + (high - low) * (place % 1))[0]


def _mean(values: Floats) -> tuple[Floats, Floats]:
    """The mean of each column, NaN aside, and its standard error."""
    count = (~np.isnan(values)).sum(axis=0)
    mean = np.nansum(values, axis=0) / np.where(count, count, np.nan)
    return mean, np.sqrt(np.nansum((values - mean) ** 2, axis=0) / np.where(count > 1, count * (count - 1), np.nan))
