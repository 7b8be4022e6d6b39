"""The information that is missing because θ is unknown: the sum over people of Cov(gradient | answers).

Over one person's posterior the gradient is nearly a polynomial in θ. On polynomials that are orthonormal under that
posterior, its coefficients c give the covariance as Σ ccᵀ, and four or eight of them do the work of twenty nodes.
"""

import numpy as np

from irtdesk_engine.arrays import Floats, Ints
from irtdesk_engine.compiled import kernel
from irtdesk_engine.mml.lanes import WIDTH, aligned, lane_sum, load, spread, store

_LEAST_WEIGHT = 1e-8
_LEFT_OUT = 1e-6
"""The share of a person's variance that the polynomials may miss."""
_AT_ONCE = 4
# The kernel's lists: a person's likely nodes, the first column of each lane that they touch, the columns that they
# touch, and where each of those is kept.
_NODES, _LANES, _COLUMNS, _PLACES = range(4)


class MissingInformation:
    """Item i owns the columns `first_column[i]:first_column[i + 1]`. Two for each group follow the last item's.

    `gradients` are [node, category row, parameter], and `by_moments` [group, mean or log SD, node].
    """

    def __init__(self, gradients: Floats, by_moments: Floats, first_row: Ints, first_column: Ints) -> None:
        nodes, rows, widest = gradients.shape
        # A group is taken as one more item, whose only answer all its people give.
        self._table = np.zeros((rows + len(by_moments) + WIDTH, nodes, max(2, widest)))
        self._table[:rows, :, :widest] = gradients.swapaxes(0, 1)
        self._table[rows:-WIDTH, :, :2] = by_moments.swapaxes(1, 2)
        groups = np.arange(1, len(by_moments) + 1)
        self._first_row = np.append(first_row, rows + groups).astype(np.int64)
        self._first_column = np.append(first_column, first_column[-1] + 2 * groups)
        self._n_items = first_row.size - 1

    def add(
        self,
        answers: tuple[Ints, Ints, Ints],
        group: Ints,
        weight: Floats,
        posterior: Floats,
        total: Floats,
        means: Floats,
        banded: bool = False,
    ) -> None:
        """Add these people to the upper triangle of `total`, whose rows have a spare lane at the end.

        `answers` are their starts, items and scores. `group`, `weight` and `means` may be empty; if it is not, `means`
        gets each person's weighted gradient. If `banded`, `total` is [column, columns further on], within an item.
        """
        nodes, size = posterior.shape[1], int(self._first_column[-1])
        pitch = (size // WIDTH + 3) * WIDTH
        _add(
            *answers,
            self._n_items + (group if group.size else np.zeros(len(posterior))).astype(np.int64),
            weight if weight.size else np.ones(len(posterior)),
            posterior,
            self._table,
            self._first_row,
            self._first_column,
            banded,
            np.repeat([1.0, 0.0], WIDTH),
            np.empty((4, max(size, nodes)), np.int64),
            np.empty((nodes + _AT_ONCE + 1, nodes)),
            aligned(nodes, pitch),
            aligned(_AT_ONCE, pitch, cleared=True),
            total,
            means,
        )


@kernel
def _add(
    starts: Ints,
    item: Ints,
    score: Ints,
    group_item: Ints,
    weight: Floats,
    posterior: Floats,
    table: Floats,
    first_row: Ints,
    first_column: Ints,
    banded: bool,
    mask: Floats,
    lists: Ints,
    basis: Floats,
    values: Floats,
    terms: Floats,
    total: Floats,
    means: Floats,
) -> None:
    """`values` gets a person's gradient at each likely node, in just those lanes of columns that the person touches.

    `basis` gets the polynomials at those nodes, after a first row that holds the posterior there.
    """
    nodes, widest, pitch, stride = table.shape[1], table.shape[2], values.shape[1], total.shape[1]
    for person in range(len(posterior)):
        likely = lanes = touched = 0
        mass = centre = 0.0
        for node in range(nodes):
            share = posterior[person, node]
            if share > _LEAST_WEIGHT:
                lists[_NODES, likely], basis[0, likely], basis[1, likely] = node, share, 1.0
                likely, mass, centre = likely + 1, mass + share, centre + node * share
        if likely == 0:
            continue

        stop, covered, listed = starts[person + 1], 0, 0
        for answer in range(starts[person], stop + 1):
            i = np.int64(item[answer]) if answer < stop else group_item[person]
            row = first_row[i] + (score[answer] if answer < stop else 0)
            first, end = first_column[i], first_column[i + 1]
            covered = covered if covered > first else first // WIDTH * WIDTH
            while covered < end:
                for r in range(likely):
                    store(values, r * pitch + lanes * WIDTH, spread(0.0))
                lists[_LANES, lanes], lanes, covered = covered, lanes + 1, covered + WIDTH
            shift = lanes * WIDTH - covered
            for column in range(first if first > listed else listed, end):  # none, for a repeated attempt
                lists[_COLUMNS, touched], lists[_PLACES, touched], touched = column, column + shift, touched + 1
            listed = end
            for column in range(first, end, WIDTH):
                own = load(mask, WIDTH - (end - column if end - column < WIDTH else WIDTH))
                for r in range(likely):
                    cell, source = (
                        r * pitch + column + shift,
                        (row * nodes + lists[_NODES, r]) * widest + column - first,
                    )
                    store(values, cell, load(values, cell) + own * load(table, source))

        running = spread(0.0)
        for lane in range(0, lanes * WIDTH, WIDTH):
            less = spread(0.0)
            for r in range(likely):
                less = less + load(values, r * pitch + lane) * spread(basis[0, r])
            less = less * spread(-1 / mass)
            store(terms, lane, less)
            for r in range(likely):
                centred = load(values, r * pitch + lane) + less
                weighted = centred * spread(basis[0, r])
                store(values, r * pitch + lane, weighted)
                running = running + centred * weighted
        for one in range(touched if means.size else 0):
            means[person, lists[_COLUMNS, one]] = -weight[person] * terms[0, lists[_PLACES, one]]

        variance = left = lane_sum(running)
        m = 2
        while m <= likely and left > _LEFT_OUT * variance:
            for degree in range(m, m + _AT_ONCE):
                _next_polynomial(basis, degree, lists, centre, likely)
            running = spread(0.0)
            for lane in range(0, lanes * WIDTH, WIDTH):
                a = b = c = d = spread(0.0)
                for r in range(likely):
                    value = load(values, r * pitch + lane)
                    a, b = a + value * spread(basis[m, r]), b + value * spread(basis[m + 1, r])
                    c, d = c + value * spread(basis[m + 2, r]), d + value * spread(basis[m + 3, r])
                store(terms, lane, a)
                store(terms, pitch + lane, b)
                store(terms, 2 * pitch + lane, c)
                store(terms, 3 * pitch + lane, d)
                running = running + a * a + b * b + c * c + d * d
            m, left = m + _AT_ONCE, left - lane_sum(running)

            for one in range(touched):
                here, place, share = lists[_COLUMNS, one] * stride, np.uint64(lists[_PLACES, one]), weight[person]
                a, b = spread(share * terms[0, place]), spread(share * terms[1, place])
                c, d = spread(share * terms[2, place]), spread(share * terms[3, place])
                first = np.int64(place) if banded else np.int64(place) // WIDTH * WIDTH
                for lane in range(first, first + widest if banded else lanes * WIDTH, WIDTH):
                    cell = here + (lane - first if banded else lists[_LANES, np.uint64(lane // WIDTH)])
                    product = a * load(terms, lane) + b * load(terms, pitch + lane)
                    product = product + c * load(terms, 2 * pitch + lane) + d * load(terms, 3 * pitch + lane)
                    store(total, cell, load(total, cell) + product)


@kernel
def _next_polynomial(basis: Floats, m: int, lists: Ints, centre: float, likely: int) -> None:
    """Multiply the last by θ, take out its part along each earlier one, and scale it. Past the last, give 0."""
    for r in range(likely):
        basis[m, r] = (lists[_NODES, r] - centre) * basis[m - 1, r] if m <= likely else 0.0
    for earlier in range(1, m + 1):
        product = 0.0
        for r in range(likely):
            product += basis[0, r] * basis[m, r] * basis[earlier, r]
        factor = product if earlier < m else 1 - 1 / np.sqrt(product + 1e-300)
        for r in range(likely):
            basis[m, r] -= factor * basis[earlier, r]
