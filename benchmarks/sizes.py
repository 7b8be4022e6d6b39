"""The sizes at which every feature is timed, and their files.

python benchmarks/sizes.py FOLDER [--pisa FILE] [--seed N]
"""

import argparse
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import xlsxwriter
from workloads import Workload

SIMULATED = {
    "small": Workload("2pl", 200, 10),
    "usual": Workload("2pl", 5_000, 50),
    "tenfold": Workload("2pl", 50_000, 50),
    "bank": Workload("2pl", 20_000, 600, missing=0.9),
}
TITLES = {"small": "200 × 10", "usual": "5,000 × 50", "tenfold": "50,000 × 50", "pisa": "PISA", "bank": "Bank"}
_XLS_COLUMNS = 256


@dataclass(frozen=True)
class Size:
    """A folder of files with a column `id`, a column `group` and then the items."""

    folder: Path

    def file(self, name: str) -> Path:
        return self.folder / name

    @property
    def items(self) -> list[str]:
        return list(pd.read_csv(self.file("binary.csv"), nrows=0).columns[2:])

    @property
    def halves(self) -> tuple[str, str]:
        """As ranges of items."""
        names = self.items
        middle = (len(names) + 1) // 2
        return f"{names[0]}:{names[middle - 1]}", f"{names[middle]}:{names[-1]}"


def _table(scores: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame(scores, columns=[f"Q{number + 1}" for number in range(scores.shape[1])]).astype("Int8")
    people = {"id": [f"S{number:06}" for number in range(len(table))], "group": np.resize(["A", "B"], len(table))}
    return pd.concat([pd.DataFrame(people), table], axis=1)


def _simulated(workload: Workload, seed: int) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "binary", _table(workload.simulate(seed))
    yield "guessing", _table(replace(workload, model="3pl").simulate(seed))
    yield "ratings", _table(replace(workload, model="grm", categories=5).simulate(seed))
    yield "factors", _table(replace(workload, correlation=0.6).simulate(seed))


def _pisa(path: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    """Its items are all binary, and every model gets the same answers."""
    table = pd.read_csv(path).drop(columns=["BOOKID", "wgt"]).rename(columns={"IDSTUD": "id", "cnt": "group"})
    for name in ("binary", "guessing", "ratings", "factors"):
        yield name, table.astype(dict.fromkeys(table.columns[2:], "Int8"))


def _other_formats(table: pd.DataFrame, folder: Path) -> None:
    table.to_csv(folder / "binary.csv.gz", index=False, compression={"method": "gzip", "compresslevel": 1})
    long = table.drop(columns="group").melt("id", var_name="item", value_name="response").dropna()
    long.to_csv(folder / "long.csv", index=False)
    numbers = table.astype(dict.fromkeys(table.columns[2:], float))
    pyreadstat.write_sav(numbers, folder / "binary.sav")
    pyreadstat.write_dta(numbers, folder / "binary.dta")
    with xlsxwriter.Workbook(folder / "binary.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([list(table), *numbers.to_numpy().tolist()]):
            for column, cell in enumerate(cells):
                if cell == cell:
                    sheet.write(row, column, cell)
    if office := shutil.which("soffice"):
        for kind in ("ods", *["xls"] * (table.shape[1] <= _XLS_COLUMNS and len(table) < 2**16)):
            command = [office, "--headless", "--convert-to", kind, "--outdir", folder, folder / "binary.xlsx"]
            subprocess.run(command, check=True, capture_output=True)


def write_sizes(root: Path, pisa: Path | None, seed: int) -> dict[str, Size]:
    """Folders that are already there are kept. The ods and xls files need LibreOffice."""
    sources = {name: _simulated(workload, seed) for name, workload in SIMULATED.items()}
    if pisa:
        sources["pisa"] = _pisa(pisa)
    for name, tables in sources.items():
        if not (folder := root / name).exists():
            folder.mkdir(parents=True)
            for kind, table in tables:
                table.to_csv(folder / f"{kind}.csv", index=False)
                if kind == "binary":
                    _other_formats(table, folder)
    return {name: Size(root / name) for name in TITLES if name in sources}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pisa", type=Path, help="the PISA 2006 reading data of R's sirt, as CSV")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    write_sizes(options.folder, options.pisa, options.seed)
