"""Item parameters as people quote them, with standard errors by the delta method."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from irtdesk_engine.arrays import Floats
from irtdesk_engine.mml.uncertainty import Uncertainty
from irtdesk_engine.models.calibration import Block, Calibration


def item_table(names: Sequence[str], calibration: Calibration, uncertainty: Uncertainty) -> pd.DataFrame:
    """Columns such as a, se_a, b, se_b. A parameter that some item has several of is numbered: b1, se_b1, b2, …."""
    widths: dict[str, int] = {}
    reports = [block.family.report(block.x) for block in calibration.blocks]
    for report in reports:
        for name, values in report.items():
            widths[name] = max(widths.get(name, 0), values[0].size)
    cells = {name: np.full((len(names), width, 2), np.nan) for name, width in widths.items()}
    for block, report, covariance in zip(calibration.blocks, reports, uncertainty.blocks, strict=True):
        for name, errors in _standard_errors(block, covariance).items():
            values = report[name].reshape(errors.shape)
            cells[name][block.items, : errors.shape[1]] = np.stack([values, errors], axis=2)
    columns = [
        f"{prefix}{name}{step + 1 if width > 1 else ''}"
        for name, width in widths.items()
        for step in range(width)
        for prefix in ("", "se_")
    ]
    table = np.hstack([values.reshape(len(names), -1) for values in cells.values()])
    return pd.DataFrame(table, pd.Index(names, name="item"), columns)


def _standard_errors(block: Block, covariance: Floats) -> dict[str, Floats]:
    """[item, step] for each reported parameter. NaN for one that is fixed, or that rests on an unknown variance."""
    (items, width), step = block.x.shape, 1e-6
    nudged = block.x + step * np.concatenate([np.eye(width), -np.eye(width)])[:, None]
    unknown, known = np.isnan(covariance.diagonal(axis1=1, axis2=2)), np.nan_to_num(covariance)
    errors = {}
    for name, values in block.family.report(nudged.reshape(-1, width)).items():
        up, down = values.reshape(2, width, items, -1)
        jacobian = ((up - down) / (2 * step)).transpose(1, 2, 0)
        variance = ((jacobian @ known) * jacobian).sum(axis=2)
        blank = ((np.abs(jacobian) > 1e-8) & unknown[:, None]).any(axis=2) | ~(variance > 0)
        errors[name] = np.sqrt(np.where(blank, np.nan, variance))
    return errors
