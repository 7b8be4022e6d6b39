"""Libraries that take up to a second to import. A thread does that, so that a job can work or stop meanwhile."""

import importlib
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from types import ModuleType

from irtdesk_engine.progress import Progress

STAN_FILES, CHAIN_STATISTICS = "cmdstanpy", "arviz_stats.base"
_IMPORTER = ThreadPoolExecutor(1, "irtdesk-import")


@cache
def start_importing(name: str) -> Future[ModuleType]:
    return _IMPORTER.submit(importlib.import_module, name)


def wait_for(name: str, progress: Progress) -> None:
    """The caller's own `import` then takes no time, or raises whatever went wrong."""
    while wait([start_importing(name)], 0.05).not_done:
        progress.check()
