"""Names of analyses, for places too narrow for the whole of them."""

import re
from collections.abc import Collection

from irtdesk_engine import ALL_MODELS

_ROOMY = 30
_BETWEEN_PHRASES = re.compile(r"(?<=:) | (?=without |\()|, (?![^(]*\))")
_MODEL_TITLES = tuple(model.title for model in ALL_MODELS.values())


def told_apart(names: Collection[str]) -> dict[str, str]:
    """Each name without the phrases that all of them have, the model aside. Short names stay as they are."""
    phrases = [_BETWEEN_PHRASES.split(name) for name in names]
    if len(names) > 1 and max(map(len, names)) > _ROOMY:
        shared = {one for one in phrases[0] if all(one in other for other in phrases)}
        own = [[one for one in each if one not in shared or one.endswith(_MODEL_TITLES)] for each in phrases]
        short = [_joined(each) for each in own]
        if own != phrases and all(short) and len(set(short)) == len(short):
            return dict(zip(names, short, strict=True))
    return {name: name for name in names}


def _joined(phrases: list[str]) -> str:
    return re.sub(r"(?<=:),|,(?= without | \()", "", ", ".join(phrases))
