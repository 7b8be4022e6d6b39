"""An analysis in one line, and its findings."""

import math
from dataclasses import dataclass

from irtdesk.content.table import number
from irtdesk.project.spec import Spec
from irtdesk_engine.analysis.reliability import marginal_reliability
from irtdesk_engine.findings import Finding, counted, most_serious_first
from irtdesk_engine.progress import Progress
from irtdesk_engine.result import Fit

SIGNS = {"error": "✖", "warning": "⚠", "info": "ⓘ"}
SUMMARY_TIP = (
    "Reliability (marginal) is the share of the spread in scores that is not error. Under 0.7 is too low to "
    "judge individuals.\nLog-likelihood, AIC and BIC compare models of the same items: the lower AIC or BIC is better."
)


@dataclass(frozen=True)
class Summary:
    line: str
    findings: tuple[Finding, ...]


def fit_findings(fit: Fit, progress: Progress) -> tuple[Finding, ...]:
    return most_serious_first((*fit.findings, *fit.uncertainty(progress).findings))


def data_summary(spec: Spec) -> Summary:
    """What can be said before there is a fit."""
    responses = spec.data.responses
    return Summary(_size(spec, len(spec.kept)), most_serious_first(responses.findings))


def fit_summary(spec: Spec, fit: Fit, progress: Progress) -> Summary:
    reliability = marginal_reliability(fit)
    parts = [
        _size(spec, fit.fitted.n_items),
        "converged" if fit.converged else f"{SIGNS['warning']} not converged",
        f"reliability {number(reliability)}" if math.isfinite(reliability) else "",
        f"log-likelihood {number(fit.loglik, ',.1f')}",
        f"AIC {number(fit.aic, ',.0f')}",
        f"BIC {number(fit.bic, ',.0f')}",
    ]
    return Summary("  ·  ".join(filter(None, parts)), fit_findings(fit, progress))


def _size(spec: Spec, items: int) -> str:
    responses = spec.data.responses
    some = "" if items == responses.n_items else f"{items:,} of "
    return f"{counted(responses.n_persons, 'person', 'people')}  ·  {some}{counted(responses.n_items, 'item')}"
