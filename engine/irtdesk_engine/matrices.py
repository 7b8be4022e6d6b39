"""Work on large matrices, a band of rows at a time, so that it can be cancelled and needs few copies."""

from collections.abc import Iterator

import numpy as np

from irtdesk_engine.arrays import Floats
from irtdesk_engine.progress import SILENT, Progress

_ROWS_AT_ONCE = 256


def bands(size: int, progress: Progress, rows: int = _ROWS_AT_ONCE) -> Iterator[slice]:
    for start in range(0, size, rows):
        progress.check()
        yield slice(start, min(start + rows, size))


def summed(parts: Iterator[Floats], progress: Progress) -> Floats:
    """The rest are added to the first, in place."""
    total = next(parts)
    for part in parts:
        for band in bands(len(total), progress):
            total[band] += part[band]
    return total


def mirror(matrix: Floats, progress: Progress = SILENT) -> Floats:
    """Copy the upper triangle over the lower, in place."""
    for band in bands(len(matrix), progress):
        square = matrix[band, band]
        square[:] = np.triu(square) + np.triu(square, 1).T
        matrix[band.stop :, band] = matrix[band, band.stop :].T
    return matrix


def invert(matrix: Floats, progress: Progress) -> Floats:
    """In place, by the sweep operator on the upper triangle. Raises `LinAlgError` unless it is positive definite."""
    for band in bands(len(matrix), progress):
        root = np.linalg.inv(np.linalg.cholesky(matrix[band, band]))
        white = root @ np.hstack([matrix[: band.start, band].T, matrix[band, band.start :]])
        for rows in bands(len(matrix), progress):
            matrix[rows, rows.start :] -= white[:, rows].T @ white[:, rows.start :]
        solved = root.T @ white
        matrix[: band.start, band], matrix[band, band.stop :] = solved[:, : band.start].T, solved[:, band.stop :]
        matrix[band, band] = -root.T @ root
    return np.negative(mirror(matrix, progress), out=matrix)


def whiten(covariance: Floats, values: Floats, progress: Progress) -> Floats:
    """L⁻¹·values, where LLᵀ is the covariance, which is overwritten. Raises `LinAlgError` unless positive definite."""
    white = np.empty(values.shape)
    for band in bands(len(white), progress, _ROWS_AT_ONCE // 4):
        earlier = covariance[: band.start, band].T
        rest = covariance[band, band.start :] - earlier @ covariance[: band.start, band.start :]
        root = np.linalg.inv(np.linalg.cholesky(rest[:, : len(rest)]))
        white[band], covariance[band, band.start :] = root @ (values[band] - earlier @ white[: band.start]), root @ rest
    return white
