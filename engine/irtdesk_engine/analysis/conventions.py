"""The ways of showing one fit: a convention for its parameters, and a reporting scale for its scores."""

import math
import re
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from irtdesk_engine.analysis.item_table import standard_errors, tabulate
from irtdesk_engine.analysis.linking import SAME, Linear
from irtdesk_engine.arrays import Floats
from irtdesk_engine.bayes.draws import Draws, item_parameters
from irtdesk_engine.errors import InputError
from irtdesk_engine.findings import listing
from irtdesk_engine.mml.m_step import scale_variances
from irtdesk_engine.mml.parameters import Parameters
from irtdesk_engine.models.calibration import Calibration
from irtdesk_engine.models.family import Family
from irtdesk_engine.models.nominal import LinearLogits
from irtdesk_engine.progress import SILENT, Progress
from irtdesk_engine.result import Fit

D = 1.702
CONVENTIONS = {
    "ab": ("a and b", "Slope and difficulty, as in a(θ − b)."),
    "intercept": ("Slope and intercept", "As in aθ + d, the form that R's mirt prints."),
    "normal": ("D = 1.702", "As in 1.702·a(θ − b), which puts slopes close to those of the normal ogive."),
    "centred": ("Logits centred on the items", "The average item has difficulty 0 and slope 1, as in Rasch programs."),
}
Report = dict[str, Floats]


@dataclass(frozen=True)
class Reporting:
    """The user's choices. None of them changes a fit."""

    convention: str = "ab"
    scale: tuple[float, float] | None = None
    """The mean and SD of the reporting scale."""
    pass_mark: float | None = None
    """In the units in which scores are shown."""
    probability: float = 0.5
    """The response probability at which the Wright map places an item."""

    def __post_init__(self) -> None:
        if self.convention not in CONVENTIONS:
            raise InputError(f"There is no convention {self.convention!r}. There are {listing(list(CONVENTIONS))}.")
        if self.scale and not (math.isfinite(sum(self.scale)) and self.scale[1] > 0):
            raise InputError("A reporting scale needs a mean, and an SD above 0, such as 500/100.")
        if self.pass_mark is not None and not math.isfinite(self.pass_mark):
            raise InputError("The pass mark must be a finite number.")
        if not 0.01 <= self.probability <= 0.99:
            raise InputError("The response probability must lie between 0.01 and 0.99, such as 0.67.")

    @property
    def scale_name(self) -> str:
        return "/".join(f"{part:.10g}" for part in self.scale or ())

    def words(self) -> list[str]:
        """The command-line words that repeat these choices."""
        options = {
            "convention": self.convention * (self.convention != "ab"),
            "scale": self.scale_name,
            "pass-mark": "" if self.pass_mark is None else f"{self.pass_mark:.10g}",
            "response-probability": f"{self.probability:g}" * (self.probability != 0.5),
        }
        return [f"--{name}={value}" for name, value in options.items() if value]


def parse_scale(text: str) -> tuple[float, float]:
    if not (parts := re.fullmatch(r"\s*([-+]?\d+(?:\.\d+)?)\s*/\s*(\d+(?:\.\d+)?)\s*", text)):
        raise InputError(f"A reporting scale is written MEAN/SD, such as 500/100, not {text}.")
    return float(parts[1]), float(parts[2])


@dataclass(frozen=True)
class Metric:
    """Those choices worked out for one fit. Every shown ability and parameter passes through here."""

    reporting: Reporting
    convention: str
    """The one asked for, unless the model has no difficulties to centre on."""
    theta: Linear
    """From the fit's θ to the convention's."""
    score: Linear
    """From the fit's θ to the reporting scale or, without one, to the convention's θ."""

    @classmethod
    def of(cls, fit: Fit, reporting: Reporting) -> Self:
        convention, theta, blocks = reporting.convention, SAME, fit.calibration.blocks
        if convention == "centred" and not blocks[0].family.ordered:
            convention = "ab"
        elif convention == "centred":
            origin, unit = _centring(_average_item(fit.calibration, [block.x for block in blocks]))
            theta = Linear(float(origin), float(unit))
        if reporting.scale is None:
            return cls(reporting, convention, theta, theta)
        # Anchors carry a scale from earlier people, which these people must not move.
        mean, sd = fit.anchors.standard if fit.anchors else fit.overall_moments
        return cls(reporting, convention, theta, Linear(*reporting.scale).after(Linear(-mean / sd, 1 / sd)))

    @property
    def cut(self) -> float | None:
        """The pass mark on the fit's θ."""
        return None if self.reporting.pass_mark is None else self.score.back(self.reporting.pass_mark)

    @property
    def name(self) -> str:
        """Of the scale on which scores are shown."""
        if self.reporting.scale:
            return f"{self.reporting.scale_name} scale"
        return "item-centred θ" if self.convention == "centred" else "θ"

    def scores(self, theta: Any, se: Any) -> dict[str, Any]:
        """`theta` and `se` in the convention and, if there is a reporting scale, `scale` and `scale_se`."""
        scaled = {"scale": self.score(theta), "scale_se": self.score.spread(se)} if self.reporting.scale else {}
        return {"theta": self.theta(theta), "se": self.theta.spread(se), **scaled}

    def information(self, information: Floats) -> Floats:
        """About the convention's θ, whatever the reporting scale."""
        return information / self.theta.unit**2

    def items(self, fit: Fit, progress: Progress = SILENT) -> pd.DataFrame:
        """`Fit.items` in this convention, with standard errors to match."""
        fit.uncertainty(progress)
        if self.convention == "ab":
            return fit.items
        return fit.once(("items", self.convention), lambda: _quoted_items(fit, self.convention)).copy()

    def estimates(self, fit: Fit, link: Linear = SAME) -> dict[str, Floats]:
        """[item, step] for each parameter, padded with NaN, of a fit that `link` puts on this one's θ."""
        change, calibration, tables = self.theta.after(link), fit.calibration, {}
        for block in calibration.blocks:
            for name, values in _quote(block.family, self.convention, block.x, change.origin, change.unit).items():
                values = values.reshape(block.items.size, -1)
                width = (
                    1 if name == "c" or (name == "a" and block.family.ordered) else fit.fitted.n_categories.max() - 1
                )
                if name not in tables:
                    tables[name] = np.full((calibration.n_items, width), np.nan)
                tables[name][block.items, : values.shape[1]] = values
        return tables


def item_locations(fit: Fit) -> Floats:
    """The mean of each item's thresholds, on the fit's θ. NaN for a nominal item."""
    return fit.calibration.per_item(
        lambda family, x: _place(family, x)["location"] if family.ordered else np.nan * x[:, 0]
    )


def _quote(family: Family, convention: str, x: Floats, origin: Any = 0.0, unit: Any = 1.0) -> Report:
    """The parameters on origin + unit·θ. Both may be given for each row of `x`."""
    origin, unit = np.reshape(origin, (-1, 1)), np.reshape(unit, (-1, 1))
    moved = x - origin / unit * family.shift(x)
    report = dict(family.report(moved))
    slope_unit = unit * (D if convention == "normal" else 1)
    report["a"] = report["a"] / (slope_unit if report["a"].ndim == 2 else slope_unit[:, 0])
    if "b" in report and convention == "intercept":
        linear = isinstance(family, LinearLogits) and family
        intercepts = linear.category_intercepts(moved)[:, 1:] if linear else -family.slope(x)[:, None] * report["b"]
        return {"d" if name == "b" else name: intercepts if name == "b" else part for name, part in report.items()}
    return {name: part * unit if name == "b" else part for name, part in report.items()}


def _place(family: Family, x: Floats) -> Report:
    report = family.report(x)
    return {"location": report["b"].mean(axis=1), "log_slope": np.log(np.abs(report["a"]) + 1e-300)}


def _average_item(calibration: Calibration, parts: list[Floats]) -> Floats:
    """[…, (mean location, mean log slope)], from each block's […, item, parameter]."""
    places = [
        np.column_stack([*_place(block.family, x.reshape(-1, x.shape[-1])).values()]).reshape(*x.shape[:-1], 2)
        for block, x in zip(calibration.blocks, parts, strict=True)
    ]
    return np.nanmean(np.concatenate(places, axis=-2), axis=-2)


def _centring(average: Floats) -> tuple[Floats, Floats]:
    unit = np.exp(average[..., 1])
    return -average[..., 0] * unit, unit


def _quote_centred(family: Family, widened: Floats) -> Report:
    """Each row is an item's parameters, and then the average item."""
    return _quote(family, "centred", widened[:, :-2], *_centring(widened[:, -2:]))


def _widened(x: Floats, average: Floats) -> Floats:
    return np.concatenate([x, np.broadcast_to(average[..., None, :], (*x.shape[:-1], 2))], axis=-1)


def _quoted_items(fit: Fit, convention: str) -> pd.DataFrame:
    calibration, centred = fit.calibration, convention == "centred"
    parts = item_parameters(fit.draws.take(), calibration) if fit.draws else [block.x for block in calibration.blocks]
    quotes = [partial(_quote, block.family, convention) for block in calibration.blocks]
    if centred:
        average = _average_item(calibration, parts)
        parts = [_widened(x, average) for x in parts]
        quotes = [partial(_quote_centred, block.family) for block in calibration.blocks]
    if fit.draws:
        summaries = [
            _summarise(fit.draws, quote(x.reshape(-1, x.shape[2]))) for quote, x in zip(quotes, parts, strict=True)
        ]
    else:
        covariances = _covariances_with_average(fit) if centred else fit.uncertainty().blocks
        summaries = [
            (quote(x), standard_errors(quote, x, covariance))
            for quote, x, covariance in zip(quotes, parts, covariances, strict=True)
        ]
    return tabulate(fit.fitted.names, calibration, [one for one, _ in summaries], [other for _, other in summaries])


def _summarise(draws: Draws, report: Report) -> tuple[Report, Report]:
    """Posterior means and SDs. What is the same in every draw has no SD."""
    by_draw = {name: values.reshape(draws.size, -1, *values.shape[1:]) for name, values in report.items()}
    sds = {name: values.std(axis=0, ddof=1) for name, values in by_draw.items()}
    means = {name: values.mean(axis=0) for name, values in by_draw.items()}
    return means, {name: np.where(sd > 1e-9, sd, np.nan) for name, sd in sds.items()}


def _covariances_with_average(fit: Fit) -> list[Floats]:
    """For each block, the covariance of each item's parameters and of the average item, which depends on them all.

    A parameter without a standard error counts as known in the average.
    """
    calibration, uncertainty = fit.calibration, fit.uncertainty()
    parameters = Parameters(calibration, fit.priors, fit.fitted.n_answering)
    gradient = np.zeros((parameters.size, 2))
    for block, index, own in zip(calibration.blocks, parameters.index, uncertainty.blocks, strict=True):
        for column, nudge in enumerate(1e-6 * np.eye(block.x.shape[1])):
            up, down = (np.column_stack([*_place(block.family, block.x + n).values()]) for n in (nudge, -nudge))
            known = np.isfinite(own[:, column, column, None] + up - down)
            np.add.at(gradient, index[:, column], np.where(known, up - down, 0) / (2e-6 * calibration.n_items))
    if uncertainty.covariance is None:
        shared = _item_by_item_product(fit, parameters, gradient)
    else:
        shared = np.nan_to_num(uncertainty.covariance) @ gradient
    whole = gradient.T @ shared
    return [
        np.block([[own, shared[index]], [shared[index].swapaxes(1, 2), np.broadcast_to(whole, (len(own), 2, 2))]])
        for own, index in zip(uncertainty.blocks, parameters.index, strict=True)
    ]


def _item_by_item_product(fit: Fit, parameters: Parameters, gradient: Floats) -> Floats:
    """The covariance matrix times `gradient`, when items covary only through the origin and unit of the scale."""
    calibration, weights = fit.calibration, fit.fitted.weights
    curvature = parameters.log_prior(parameters.vector(calibration), calibration)[2]
    directions = parameters.scale_directions(calibration)
    variances = scale_variances(directions, curvature, fit.group_shares[0] * fit.fitted.n_answering)
    directions *= np.sqrt(variances * (1 if weights is None else np.mean(weights**2)))[:, None]
    product = directions.T @ (directions @ gradient)
    for own, index in zip(fit.uncertainty().blocks, parameters.index, strict=True):
        alone = own - np.einsum("dij,dik->ijk", directions[:, index], directions[:, index])
        np.add.at(product, index, np.nan_to_num(alone) @ gradient[index])
    return product
