"""Hypothesis strategies for convolution cases."""

from pathlib import Path
from typing import Any

from hypothesis.strategies import SearchStrategy

from genconv.case import Case
from genconv.profile import Profile
from genconv.strategies.space import Space
from genconv.strategies.strategy import CaseStrategy

__all__ = ["cases"]

_DRAWS = 72  # more than any small case takes


def cases(
    *,
    negatives: float = 0.0,
    errorif: str | None = None,
    like: str | Path | None = None,
    profile: Profile | str | Path | None = None,
    **limits: Any,
) -> SearchStrategy[Case]:
    """Convolution cases, which shrink towards small shapes and plain attributes.

    `limits` are the settings of a profile: `ops`, `dtypes`, `formats`, `tosa_version`, `ranks`, `kernel`,
    `stride` and so on. They override `profile`, which is a `Profile` or the path of a TOML file.
    `negatives` is the share of invalid cases; with `errorif`, every case breaks the rule of that name.
    `like` is an ONNX model to draw shapes from.
    """
    if profile is None or isinstance(profile, Profile):
        chosen = Profile.of(**(profile or Profile()).settings() | limits)
    else:
        chosen = Profile.read(profile, **limits)
    space = Space.of(chosen, 1.0 if errorif else negatives, like, errorif)
    return CaseStrategy(space.draw, _DRAWS)
