"""What to analyse, and how. Immutable, so that it keys caches, undo and stale results."""

import os
import shlex
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import irtdesk_engine as irt
from irtdesk_engine.data.responses import Responses
from irtdesk_engine.findings import counted, listing
from irtdesk_engine.progress import Progress
from irtdesk_engine.result import Fit

PRIORS = {
    "default": ("Default", "A prior on guessing, and a weak one on slopes when there are under 200 people."),
    "slopes": ("Tame slopes", "A prior on slopes at any sample size, which stops them from running away."),
    "none": ("None", "Plain maximum likelihood."),
}


@dataclass(frozen=True, eq=False)
class Dataset:
    """One reading of one file. Two readings are never equal, since the file may have changed between them."""

    name: str
    responses: Responses
    path: Path | None = None
    arguments: tuple[str, ...] = ()
    """The data options that make the command line read the file in the same way."""
    models: tuple[str, ...] = field(init=False)
    """The models that suit the answers. Finding them reads every answer, so make a data set in a job."""

    def __post_init__(self) -> None:
        suited = tuple(name for name, model in irt.MODELS.items() if model.suits(self.responses))
        object.__setattr__(self, "models", suited)


@dataclass(frozen=True)
class Spec:
    data: Dataset
    model: str
    dropped: tuple[str, ...] = ()
    """In file order, so that equal sets make equal specifications. Set it through `dropping`."""
    priors: str = "default"

    @classmethod
    def suggested(cls, data: Dataset) -> Self:
        return cls(data, irt.suggest_model(data.responses))

    def dropping(self, names: Iterable[str]) -> Self:
        """The same analysis with exactly these items left out."""
        chosen = set(names)
        return replace(self, dropped=tuple(name for name in self.data.responses.names if name in chosen))

    @property
    def kept(self) -> tuple[str, ...]:
        dropped = set(self.dropped)
        return tuple(name for name in self.data.responses.names if name not in dropped)

    def run(self, progress: Progress, start: Fit | None = None) -> Fit:
        options: dict[str, Any] = {"model": self.model, "priors": self.priors}
        return irt.fit(self.data.responses.without(self.dropped), start=start, progress=progress, **options)

    def describe(self) -> str:
        """A short name, such as '2PL, 16 items'."""
        dropped = listing(self.dropped)
        if not self.dropped:
            items = f", {counted(len(self.kept), 'item')}"
        else:
            items = f" without {dropped if len(dropped) <= 20 else counted(len(self.dropped), 'item')}"
        priors = {"slopes": ", tamed slopes", "none": ", no priors"}.get(self.priors, "")
        return f"{irt.MODELS[self.model].title}{items}{priors}"

    def arguments(self) -> list[str]:
        """What to pass to `irtdesk` to repeat this analysis."""
        words = ["fit", str(self.data.path or self.data.name), *self.data.arguments]
        if self.dropped:
            words.append(f"--items={','.join(self.kept)}")
        words += ["--model", self.model]
        if self.priors != "default":
            words += ["--priors", self.priors]
        return words

    def command(self) -> str:
        quote = subprocess.list2cmdline if os.name == "nt" else shlex.join
        return quote(["irtdesk", *self.arguments()])
