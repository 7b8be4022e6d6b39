"""Which columns of a wide file are items. Each rule sets some columns aside; what is left are the items."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import takewhile
from statistics import median_high, median_low

import numpy as np

from irtdesk_engine.data.plan import ColumnPlan, Role
from irtdesk_engine.data.rules import names
from irtdesk_engine.data.rules.codes import usual_range
from irtdesk_engine.data.rules.kinds import DATES, EMPTY, LETTERS, NUMBERS, ORDERED, TEXT, VARIED, is_word_scale
from irtdesk_engine.data.rules.totals import totals_among
from irtdesk_engine.data.table import Field

UNKNOWN_ORDER = "its answers are text whose order is not known"
NO_KEY = "its answers are letters, and there is no key"
NAMED_UNLIKE = "its values would suit an item, but it is not named like the items"
OFF_SCALE = "it stands at the edge of the items, on another scale than theirs"

_NAMED_ROLES: dict[str, tuple[Role, str]] = {
    "weight": ("weight", "its name says it is a weight"),
    "total": ("total", "its name says it is a total or a grade"),
    "rater": ("rater", "its name says who gave the grades"),
    "background": ("background", "its name says it describes the person"),
    "date": ("date", "its name says it is a date or a time"),
    "name": ("name", "its name says it is a name or an address"),
    "person": ("background", "its name says it describes the person"),
    "id": ("background", "its name says it is a reference number"),
    "count": ("background", "its name says it is a count"),
}
_NEVER_AN_ITEM = re.compile(r"sex|gender|age|group|class|country|edu|year|grade|total|mean|average|booklet|ses\b|id\b")
Verdicts = Iterator[tuple[int, Role, str]]


@dataclass(frozen=True, eq=False)
class Candidate:
    index: int
    field: Field
    kind: str

    @cached_property
    def span(self) -> tuple[float, float]:
        return usual_range(self.field.numbers)

    @cached_property
    def is_numbered(self) -> bool:
        has_number = bool(re.search(r"\d", self.field.name)) and self.field.name.count(" ") < 4
        starts_so = bool(re.match(r"\w{0,9} ?\d", self.field.name))
        return self.field.is_named and (has_number or starts_so or self.field.maximum is not None)

    @cached_property
    def meaning(self) -> str | None:
        texts = (self.field.name, self.field.description) if self.field.is_named else ()
        if any(map(names.asks_about_the_person, texts)):
            return "background"
        found = next((meaning for meaning in _NAMED_ROLES if texts and names.says(texts[0], meaning)), None)
        # A description such as "Item 3 score" may well be an item's, so only the plainest count.
        return found or next((m for m in ("background", "name") if texts and names.is_only(texts[1], m)), None)


class Bulk:
    """The usual answers among some columns."""

    def __init__(self, columns: Sequence[Candidate]) -> None:
        self.kinds = Counter(column.kind for column in columns)
        spans = [column.span for column in columns if column.kind == NUMBERS] or [(0.0, 0.0)]
        self.low, self.high = median_low(low for low, _ in spans), median_high(high for _, high in spans)

    def is_like(self, column: Candidate) -> bool:
        if column.kind != NUMBERS or not self.kinds[NUMBERS]:
            return self.kinds[column.kind] > 0
        width, answers = self.high - self.low, column.field.numbers
        if width >= 3 and answers.total() >= 20 and len(answers) <= 2:
            return False
        slack = 0 if width < 2 else width / 2 if answers.total() < 30 else width // 3
        return abs(column.span[0] - self.low) <= slack and abs(column.span[1] - self.high) <= slack


def guess_roles(
    fields: Sequence[Field],
    kinds: Sequence[str],
    taken: Collection[int],
    keyed: bool,
    known_items: Collection[int] = (),
) -> dict[int, ColumnPlan]:
    """A role for each column that is not `taken`. `keyed` says that a key awaits its items."""
    left = [Candidate(index, field, kinds[index]) for index, field in enumerate(fields) if index not in taken]
    rules: list[Callable[[list[Candidate]], Verdicts]] = [
        empty_columns,
        unlike_any_answer,
        answers_beside_their_points,
        by_name,
        row_numbers,
        sums,
        lambda columns: outside_the_key(columns, [fields[index].name for index in known_items]),
        lambda columns: other_kinds(columns, keyed),
        named_unlike_the_items,
        off_the_scale,
    ]
    plans: dict[int, ColumnPlan] = {}
    for rule in rules:
        plans |= {index: ColumnPlan(fields[index].name, role, reason) for index, role, reason in rule(left)}
        left = [column for column in left if column.index not in plans]
    plans |= {column.index: ColumnPlan(column.field.name, "item", _holds(column.kind)) for column in left}
    return plans | _unanswered_items(fields, kinds, plans)


def can_be_keyed(field: Field, kind: str) -> bool:
    """A key's own row may have something in the ID, class or total column too."""
    column = Candidate(0, field, kind)
    return column.is_numbered or not (column.meaning or any(unlike_any_answer([column])))


def _holds(kind: str) -> str:
    if is_word_scale(kind):
        return f"it holds words of {kind}"
    return {NUMBERS: "it holds a few different scores", ORDERED: "it holds the answers that you ordered"}.get(
        kind, "it holds a few different options"
    )


def _unanswered_items(
    fields: Sequence[Field], kinds: Sequence[str], plans: dict[int, ColumnPlan]
) -> dict[int, ColumnPlan]:
    shapes = Counter(re.sub(r"\d+", "0", plan.name) for plan in plans.values() if plan.role == "item")
    return {
        index: ColumnPlan(plan.name, "item", "it is named like the items, though nobody answered it")
        for index, plan in plans.items()
        if kinds[index] == EMPTY and fields[index].is_named and shapes[re.sub(r"\d+", "0", plan.name)] > 1
    }


def empty_columns(columns: list[Candidate]) -> Verdicts:
    return ((column.index, "ignored", "it is empty") for column in columns if column.kind == EMPTY)


def unlike_any_answer(columns: list[Candidate]) -> Verdicts:
    for column in columns:
        if column.kind == DATES:
            reason = "it holds dates or times"
        elif column.kind == VARIED:
            reason = "it has too many different values for an item"
        elif column.kind == NUMBERS and _is_measurement(column):
            reason = "it holds measurements or reference numbers, not scores"
        elif column.kind == TEXT and column.field.n_distinct >= max(0.8 * column.field.n_filled, 7):
            reason = "nearly every row has its own text"
        else:
            continue
        named: Role = _NAMED_ROLES[column.meaning][0] if column.meaning else "background"
        yield column.index, "date" if column.kind == DATES else named, reason


def _is_measurement(column: Candidate) -> bool:
    numbers = column.field.numbers
    uneven = [value for value in numbers if abs(12 * value - round(12 * value)) > 0.05]
    is_spread = len(uneven) >= 5 and sum(numbers[value] for value in uneven) > 0.5 * numbers.total()
    cells = column.field.column.cells(slice(50))
    has_zeros = sum(bool(re.match(r"0\d\d", cell)) for cell in cells) > 0.2 * len(cells)
    return (is_spread and column.span[1] > 1) or column.span[0] > 100 or has_zeros


def answers_beside_their_points(columns: list[Candidate]) -> Verdicts:
    """Quiz forms export each question twice: what was answered, and "Points - …" or "… [Score]"."""
    pattern = re.compile(r"points - .+|.+ \[score\]", re.IGNORECASE)
    scored = {column.index for column in columns if pattern.fullmatch(column.field.name) and column.kind == NUMBERS}
    if len(scored) > 1:
        for column in columns:
            if column.index in scored:
                yield column.index, "item", "it holds the points for a question"
            else:
                role = _NAMED_ROLES[column.meaning][0] if column.meaning else "background"
                yield column.index, role, "the points are in other columns"


def by_name(columns: list[Candidate]) -> Verdicts:
    """Names such as sex, total or ID, unless the column plainly belongs with the items ("Weight" among symptoms)."""
    plain = [column for column in columns if not column.meaning and column.kind != TEXT]
    bulk, numbered = Bulk(plain), sum(column.is_numbered for column in plain)
    alike = Counter(column.meaning for column in columns if column.is_numbered)
    for column in columns:
        if not column.meaning:
            continue
        fits, is_rating = bulk.is_like(column), column.field.n_distinct > 2 and column.kind != TEXT
        may_be_item = not _NEVER_AN_ITEM.search(names.words_of(column.field.name))
        in_series = column.is_numbered and alike[column.meaning] > 2 and (fits or bulk.kinds[column.kind] < 3)
        among_words = fits and len(plain) > 1 and numbered < len(plain) / 2
        between = among_words and plain[0].index < column.index < plain[-1].index
        all_are_scores = column.meaning == "total" and may_be_item and len(plain) < 2
        if not (
            in_series
            or all_are_scores
            or (between and (is_rating or may_be_item))
            or (among_words and is_rating and may_be_item)
        ):
            yield column.index, *_NAMED_ROLES[column.meaning]


def row_numbers(columns: list[Candidate]) -> Verdicts:
    for column in columns[:2]:
        numbers = column.field.numbers
        if column.kind == NUMBERS and len(numbers) == column.field.column.codes.size > 4:
            counts_up = (np.diff(column.field.as_numbers()) > 0).all()
            others = [other.span[1] for other in columns if other is not column and other.kind == NUMBERS]
            if counts_up or (len(numbers) > 7 and not column.is_numbered and max(numbers) > max(others, default=0)):
                yield column.index, "background", "it numbers the rows"


def sums(columns: list[Candidate]) -> Verdicts:
    numeric = [column for column in columns if column.kind == NUMBERS]
    for position, reason in totals_among([column.field for column in numeric]).items():
        yield numeric[position].index, "total", reason


def outside_the_key(columns: list[Candidate], keyed: Sequence[str]) -> Verdicts:
    """Beside the items that a key names, the only others are those already marked in the same series."""
    series = {names.stem(name) for name in keyed} - {None}
    for column in columns if keyed else ():
        if column.kind == NUMBERS and names.stem(column.field.name) in series:
            yield column.index, "item", "it is named like the keyed items, and holds marks"
        else:
            yield column.index, "background", NO_KEY if column.kind == LETTERS else "the key has no answer for it"


def other_kinds(columns: list[Candidate], keyed: bool) -> Verdicts:
    """The items are of the commonest kind, and of any other that is common too or named in the same series."""
    sizes = Counter(column.kind for column in columns)
    sizes[TEXT] = _sharing_answers([column for column in columns if column.kind == TEXT], keyed)
    scorable = {kind: size for kind, size in sizes.items() if kind not in (TEXT, LETTERS)}
    if sizes[ORDERED]:
        main = ORDERED
    elif not keyed and sum(column.kind == NUMBERS and column.meaning == "total" for column in columns) > 2:
        main = NUMBERS
    elif sizes[LETTERS] > max(sum(scorable.values()), sizes[TEXT] - 1) or (keyed and sizes[LETTERS] > 1):
        main = LETTERS
    elif sizes[TEXT] > sum(scorable.values()) and (keyed or sum(scorable.values()) < 3):
        main = TEXT
    else:
        main = max(scorable, key=scorable.__getitem__, default=NUMBERS)
    series = {names.stem(column.field.name) for column in columns if column.kind == main and column.field.is_named}
    for column in columns:
        in_series = names.stem(column.field.name) in series - {None}
        if column.kind == main and (main != TEXT or in_series or keyed or _shares(column, columns)):
            continue
        if column.kind in (TEXT, LETTERS):
            if not (in_series and main in (TEXT, LETTERS) and keyed):
                yield column.index, "background", NO_KEY if column.kind == LETTERS else UNKNOWN_ORDER
        elif not in_series and sizes[column.kind] < max(3, sizes[main] / 4):
            yield column.index, "background", "its answers are of another kind than the items'"


def _sharing_answers(columns: list[Candidate], keyed: bool) -> int:
    return len(columns) if keyed else sum(_shares(column, columns) for column in columns)


def _shares(column: Candidate, columns: list[Candidate]) -> bool:
    """Whether another column has the same answers, or is numbered in the same series."""
    own, series = column.field.answers.keys(), names.stem(column.field.name)
    return any(
        len(own & other.field.answers.keys()) > 1 or (column.is_numbered and names.stem(other.field.name) == series)
        for other in columns
        if other is not column and other.kind == TEXT
    )


def named_unlike_the_items(columns: list[Candidate]) -> Verdicts:
    """Beside Q1 to Q20, a column called "lunch" is no item, whatever it holds."""
    numbered = [column for column in columns if column.is_numbered]
    if len(numbered) < 3:
        return
    bulk = Bulk(numbered)
    others = [column for column in columns if not column.is_numbered]
    alike = sum(map(bulk.is_like, others))
    if alike >= max(4, 0.8 * len(numbered)) or (not alike and len(others) > max(4, 2 * len(numbered))):
        return
    series = Counter(names.stem(column.field.name) for column in numbered)
    for column in columns:
        if not column.is_numbered and not bulk.is_like(column):
            yield column.index, "background", "neither its name nor its values are like the items'"
        elif column.is_numbered:
            is_alone = series[names.stem(column.field.name)] == 1 < max(series.values()) and not column.field.maximum
            if is_alone and column.kind == NUMBERS and not bulk.is_like(column) and not _may_be_marks(column, bulk):
                yield column.index, "background", OFF_SCALE
        elif not numbered[0].index < column.index < numbered[-1].index and not _reads_like_an_item(column):
            yield column.index, "background", NAMED_UNLIKE


def _reads_like_an_item(column: Candidate) -> bool:
    """A blank name next to the items, or a whole question with their scale of words."""
    return not column.field.is_named or (is_word_scale(column.kind) and column.field.n_distinct > 2)


def off_the_scale(columns: list[Candidate]) -> Verdicts:
    """A column at either end of a run of items, on another scale than theirs: 1/2 beside 0/1, or ages."""
    numeric = [column for column in columns if column.kind == NUMBERS]
    series = names.families([column.field.name if column.is_numbered else "" for column in numeric]).values()
    runs = [[numeric[position] for position in members] for members in series]
    for run in runs if sum(map(len, runs)) > len(numeric) / 2 else [numeric]:
        bulk = Bulk(run)
        if len(run) < 4 or sum(map(bulk.is_like, run)) < 0.6 * len(run):
            continue
        off = {column for end in (run, run[::-1]) for column in takewhile(partial(_is_off, bulk=bulk), end)}
        for column in run:
            if column.span[0] > bulk.high + 9 and not _may_be_marks(column, bulk):
                yield column.index, "background", "its values are far above the items'"
            elif column in off:
                yield column.index, "background", OFF_SCALE


def _is_off(column: Candidate, bulk: Bulk) -> bool:
    (low, high), is_large = column.span, column.field.n_filled >= 20
    if bulk.is_like(column) or column.field.maximum is not None or (low == high and bulk.low <= low <= bulk.high):
        return False
    if (low, high) == (1, 2) and (bulk.low, bulk.high) == (0, 1):
        return is_large or not column.is_numbered
    if (low, high) == (1, 2) and bulk.high > 3:
        return is_large
    is_narrower = bulk.low <= low and high <= bulk.high and (len(column.field.numbers) > 2 or not is_large)
    is_apart = not column.is_numbered or low > bulk.high + 4
    return is_apart and not is_narrower and not _may_be_marks(column, bulk)


def _may_be_marks(column: Candidate, bulk: Bulk) -> bool:
    """Marks out of another total start near 0, or in a small class, not far above it."""
    low, high = column.span
    nearness = 2 if column.field.n_filled < 30 else 3 if high > 7 else 100
    return bulk.low <= max(1, bulk.high / 3) and 0 <= low <= high / nearness and high <= max(20, 2 * bulk.high)
