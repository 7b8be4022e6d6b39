"""Recovery studies and plans, as the document holds them."""

from irtdesk_engine.simulation.design import SETTINGS

FLAGS = {name: "--" + {"missing": "share_missing"}.get(name, name).replace("_", "-") for name in SETTINGS}
"""The option of `irtdesk recover` for each setting of a design."""
