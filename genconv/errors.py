"""The errors that genconv reports without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class GenconvError(Exception):
    """Base class: the message is all that a user needs to see."""


class UsageError(GenconvError, ValueError):
    """An option, argument or setting that cannot be honoured."""


class BadFile(GenconvError, ValueError):
    """An input that is cut, foreign, contradictory or past a limit."""


class Unpredictable(GenconvError, ValueError):
    """The specification allows any result for this case."""


class Inexpressible(GenconvError, NotImplementedError):
    """A format or runtime has no exact way to state this case."""


class OracleError(GenconvError):
    """genconv contradicts itself, so nothing that it would report can be trusted."""


def choose(what: str, name: str, choices: Iterable[str]) -> str:
    """The choice that `name` spells, in any letter case."""
    folded = {choice.casefold(): choice for choice in choices}
    if (key := name.strip().casefold()) in folded:
        return folded[key]
    hint = "".join(f" Did you mean {folded[close]}?" for close in get_close_matches(key, folded, 1))
    raise UsageError(f"unknown {what} {name!r}.{hint} Choose from: {', '.join(folded.values())}")
