"""Writing a cross-checked corpus."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import genconv
from genconv.coverage import Coverage
from genconv.formats import manifest
from genconv.formats.output import write_files
from genconv.formats.rendering import Templates
from genconv.formats.stored import Piece, Stored
from genconv.formats.writing import FORMATS, PART_SIZE, part_folder
from genconv.jobs.corpus import writing_corpus
from genconv.jobs.pool import Pool
from genconv.jobs.tally import Outcome, Tally, cross_check
from genconv.kernels.runner import runner_for
from genconv.kernels.spec import Kernel
from genconv.sampling import Sampler

_UNIT = 50  # cases


@dataclass(frozen=True)
class Recipe:
    """Everything that decides a corpus's bytes."""

    sampler: Sampler
    count: int
    formats: tuple[str, ...]
    kernels: tuple[Kernel, ...] = ()
    templates: Templates = Templates()  # noqa: RUF009

    def header(self, shard: tuple[int, int]) -> dict[str, Any]:
        space = self.sampler.space
        return {
            "genconv": genconv.__version__,
            "seed": self.sampler.seed,
            "count": self.count,
            "formats": self.formats,
            "negatives": space.negatives,
            "profile": space.profile.settings(),
            "like": space.layers,
            "kernels": [kernel.name for kernel in self.kernels],
            "templates": self.templates.overrides,
            "shard": shard,
        }


class _Made(NamedTuple):
    format: str
    outcome: Outcome
    pieces: list[Piece]
    written: str  # the inventory of the files that the worker wrote itself


def generate(
    recipe: Recipe,
    out: Path,
    workers: AbstractContextManager[Pool],
    shard: tuple[int, int] = (1, 1),
    advance: Callable[[int], object] = lambda cases: None,
) -> dict[str, Any]:
    space, (number, shards) = recipe.sampler.space, shard
    indices = range(recipe.count * (number - 1) // shards, recipe.count * number // shards)
    units = [indices[start : start + _UNIT] for start in range(0, len(indices), _UNIT)]
    tally = Tally(Coverage(space.profile, space.negatives))
    with writing_corpus(out, recipe.header(shard), recipe.templates) as corpus, workers as pool:
        work = partial(_make, recipe, corpus.output.root if pool.shares_disk else None)
        for unit, results in zip(units, pool.map(work, units), strict=True):
            for index, made in zip(unit, results, strict=True):
                corpus.add(_record(index, made), made.pieces, made.written)
                tally.add(made.outcome._replace(path=f"{out}/{made.outcome.path}"), index)
            advance(len(unit))
    output = corpus.output
    return tally.json() | {
        "seed": recipe.sampler.seed,
        "out": str(out),
        "bytes": output.size,
        "moved": output.moved,
    }


def _make(recipe: Recipe, root: str | None, indices: range) -> list[_Made]:
    for runner in map(runner_for, recipe.kernels):
        runner.process(runner.settings[0])  # it loads its runtime while the cases are drawn
    provenance = {"source": "genconv", "version": genconv.__version__, "seed": recipe.sampler.seed}
    tests = [Stored(recipe.sampler.case(i), provenance=provenance | {"index": i}) for i in indices]
    # One kind of work at a time keeps the CPU's caches warm.
    for test in tests:
        test.truth.require_defined()
    rendered = [_render(recipe, index, test) for index, test in zip(indices, tests, strict=True)]
    written = [""] * len(tests)
    if root:
        written = ["".join([write_files(root, piece.files) for piece in pieces]) for pieces in rendered]
        rendered = [[piece._replace(files={}) for piece in pieces] for pieces in rendered]
    rulings = cross_check(tests, recipe.kernels, every_path=False)
    return [
        _Made(_formats(recipe, test)[0], Outcome.of(test, ruling, pieces[0].path), pieces, inventory)
        for test, ruling, pieces, inventory in zip(tests, rulings, rendered, written, strict=True)
    ]


def _formats(recipe: Recipe, test: Stored) -> list[str]:
    return [name for name in recipe.formats if test.case.operator.format in FORMATS[name].specs]


def _render(recipe: Recipe, index: int, test: Stored) -> list[Piece]:
    part = part_folder(index // PART_SIZE)
    return [FORMATS[name].render(test, recipe.templates, part) for name in _formats(recipe, test)]


def _record(index: int, made: _Made) -> dict[str, Any]:
    outcome = made.outcome
    return {
        "name": outcome.name,
        "format": made.format,
        "op": outcome.op,
        "dtypes": outcome.dtypes,
        "errorif": outcome.errorif,
        "path": outcome.path,
        "macs": outcome.macs,
        "verdicts": {kernel: ruling.kind for kernel, ruling in outcome.rulings.items()},
        "index": index,
        "features": outcome.features,
        "format_version": manifest.FORMAT_VERSION,
    }
