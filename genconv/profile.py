"""What a kernel supports. One profile steers generation, fuzzing and shrinking."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from genconv.conv import Conv
from genconv.dtypes import DTYPES, INT8
from genconv.errors import UsageError, choose
from genconv.operators import OPERATORS, Signature
from genconv.versions import LATEST, LEVEL_8K, VERSIONS, allowed_types

FORMATS = ("tosa", "onnx")
OPERAND_DTYPES = tuple(
    name
    for name, dtype in DTYPES.items()
    if any(dtype in row[:2] for op in OPERATORS.values() for row in allowed_types(op, LATEST))
)
_UNLIMITED = 1 << 31
_MOST_WEIGHTS = 1 << 26  # in the smallest case that a profile allows
_RANGES = ("kernel", "stride", "dilation", "pad", "channels", "groups", "batch")

Measures = dict[str, tuple[int, int]]


class Range(NamedTuple):
    low: int
    high: int

    def holds(self, *values: int) -> bool:
        return self.low <= min(values) and max(values) <= self.high

    def fold(self, value: int) -> int:
        """`value` if it is in range, else a value in range: often the limit itself, where kernels break."""
        low, high = self
        if value < low:
            return min(low + value % 2, high)
        if value <= high:
            return value
        return high if value % 3 else low + value % (high - low + 1)


@dataclass(frozen=True)
class Profile:
    """Build one with `Profile.of(**settings)` or `Profile.read(path)`, which check their input."""

    ops: tuple[str, ...] = tuple(OPERATORS)
    dtypes: tuple[str, ...] = OPERAND_DTYPES
    formats: tuple[str, ...] = FORMATS
    tosa_version: str = LATEST
    ranks: tuple[int, ...] = (1, 2, 3)
    kernel: Range = Range(1, LEVEL_8K)  # noqa: RUF009
    stride: Range = Range(1, LEVEL_8K)  # noqa: RUF009
    dilation: Range = Range(1, LEVEL_8K)  # noqa: RUF009
    pad: Range = Range(0, LEVEL_8K)  # noqa: RUF009
    channels: Range = Range(1, _UNLIMITED)  # noqa: RUF009
    groups: Range = Range(1, _UNLIMITED)  # noqa: RUF009
    batch: Range = Range(0, _UNLIMITED)  # noqa: RUF009
    symmetric_weights: bool = False
    narrow_weights: bool = False
    narrow_inputs: bool = False
    finite: bool = False
    rounding_slack: int = 0

    @classmethod
    def of(cls, **settings: Any) -> "Profile":
        """A checked profile. A setting of None keeps its default."""
        profile = cls(**{key: _parse(key, value) for key, value in _named(settings).items()})
        if not profile.signatures:
            raise UsageError(profile._why_empty())
        rank = max(rank for s in profile.signatures for rank in s.op.ranks if rank in profile.ranks)
        if (weights := profile.kernel.low**rank * profile.channels.low**2) > _MOST_WEIGHTS:
            raise UsageError(
                f"with {rank} spatial axes, the least kernel and channels make {weights:,} weights, "
                f"which is past the limit of {_MOST_WEIGHTS:,}"
            )
        return profile

    @classmethod
    def read(cls, path: str | Path | None = None, **overrides: Any) -> "Profile":
        """The profile in a TOML file, by default `[tool.genconv]` of the nearest pyproject.toml."""
        if path is None:
            candidates = (folder / "pyproject.toml" for folder in (Path.cwd(), *Path.cwd().parents))
            path = next(filter(Path.is_file, candidates), None)
        stored = {} if path is None else _read_table(Path(path))
        return cls.of(**stored | _named(overrides))

    def settings(self) -> dict[str, Any]:
        """The settings that differ from their default."""
        return {f.name: getattr(self, f.name) for f in fields(self) if getattr(self, f.name) != f.default}

    @cached_property
    def fewest_groups(self) -> int | None:
        """The smallest allowed group count that divides an allowed channel count."""
        low, high = self.channels
        counts = range(self.groups.low, min(self.groups.high, high) + 1)
        return next((groups for groups in counts if high // groups * groups >= low), None)

    @cached_property
    def signatures(self) -> tuple[Signature, ...]:
        """Every operator and type combination inside the limits."""
        found = []
        for op in (op for op in OPERATORS.values() if op.name in self.ops and op.format in self.formats):
            version = self.tosa_version if op.tosa else None
            if op.tosa and (
                (op.transposed and (self.dilation.low > 1)) or (not op.depthwise and self.groups.low > 1)
            ):
                continue
            if set(op.ranks) & set(self.ranks) and (op.tosa or self.fewest_groups):
                rows = allowed_types(op, version)
                found += [Signature(op, t, version) for t in rows if {t.x.name, t.w.name} & set(self.dtypes)]
        return tuple(found)

    def admits(self, conv: Conv) -> bool:
        """Whether a valid case is inside the limits."""
        found = measures(conv)
        return (
            conv.signature._replace(version=self.tosa_version if conv.op.tosa else None) in self.signatures
            and (len(conv.axes) in self.ranks or self.ranks == Profile.ranks)
            and all(getattr(self, name).holds(*found[name]) for name in _RANGES if name != "groups")
            and (conv.op.depthwise or self.groups.holds(conv.groups))
            and not (self.symmetric_weights and conv.w_offsets.any())
            and not (self.narrow_weights and conv.types.w is INT8 and (conv.w == INT8.low).any())
            and not (self.narrow_inputs and conv.types.x is INT8 and (conv.x == INT8.low).any())
        )

    def narrowed(self, limits: Mapping[tuple[str, int], int]) -> "Profile":
        """With tighter limits, each for one of `measures` and the low (0) or high (1) end of its range."""
        changes: dict[str, Any] = {}
        for name in _RANGES:
            low, high = getattr(self, name)
            high = max(min(high, limits.get((name, 1), high)), low, 1)
            changes[name] = Range(min(max(low, limits.get((name, 0), low)), high), high)
        ranks = Range(limits.get(("ranks", 0), 1), limits.get(("ranks", 1), 3))
        changes["ranks"] = tuple(filter(ranks.holds, self.ranks))
        changes["symmetric_weights"] = self.symmetric_weights or limits.get(("weight zero point", 1)) == 0
        return replace(self, **changes) if limits else self

    def _why_empty(self) -> str:
        lines = ["no operator fits these filters. The choices are:"]
        for op in map(OPERATORS.__getitem__, self.ops):
            dtypes = dict.fromkeys(d.name for row in allowed_types(op, self.tosa_version) for d in row[:2])
            ranks = ", ".join(map(str, op.ranks))
            lines.append(f"  {op}: format {op.format}; ranks {ranks}; dtypes {', '.join(dtypes)}")
        return "\n".join(lines)


def measures(conv: Conv) -> Measures:
    """The least and the greatest value in a case of each thing that a kernel may limit."""
    _, kernel, stride, dilation, before, after, _, _ = zip(*conv.axes, strict=True)
    values = {
        "kernel": kernel,
        "stride": stride,
        "dilation": dilation,
        "pad": [abs(pad) for pad in before + after],
        "channels": (conv.x.shape[1], len(conv.w)),
        "groups": (1 if conv.op.depthwise else conv.groups,),
        "batch": (conv.batch,),
        "ranks": (len(conv.axes),),
        "weight zero point": (int(conv.w_zp is not None and conv.w_zp.any()),),
    }
    return {name: (min(each), max(each)) for name, each in values.items()}


def _named(settings: Mapping[str, Any]) -> dict[str, Any]:
    names = [field.name for field in fields(Profile)]
    return {choose("setting", k.replace("-", "_"), names): v for k, v in settings.items() if v is not None}


def split_names(value: Any) -> list[str]:
    """The names in a string or a list of strings, each of which may hold several between commas."""
    parts = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return [name.strip() for part in parts for name in str(part).split(",") if name.strip()]


def _parse(key: str, value: Any) -> Any:
    default = getattr(Profile, key)
    if isinstance(default, Range):
        pair = (default.low, value) if isinstance(value, int) else value
        if not (isinstance(pair, list | tuple) and [type(n) for n in pair] == [int, int]):
            raise UsageError(f"{key} must be a maximum or a [minimum, maximum] pair, not {value!r}")
        if not (default.low <= pair[0] <= min(pair[1], 64 if default.high == LEVEL_8K else 4096)):
            raise UsageError(
                f"{key} = {value!r} is not a usable range: the minimum is too small or too large"
            )
        if key == "batch" and pair[1] < 1:
            raise UsageError("batch must allow at least 1")
        return Range(pair[0], min(pair[1], default.high))
    if isinstance(default, tuple):
        chosen = {choose(key[:-1], name, map(str, default)) for name in split_names(value)}
        if not chosen:
            raise UsageError(f"{key} is empty. Choose from: {', '.join(map(str, default))}")
        return tuple(option for option in default if str(option) in chosen)
    if key == "tosa_version":
        return parse_version(value)
    if type(value) is not type(default) or value not in (0, 1):
        raise UsageError(f"{key} must be {'true or false' if default is False else '0 or 1'}, not {value!r}")
    return value


def parse_version(value: object) -> str:
    """A TOSA version, also as a number loses its last zero (0.6) or as files spell it (0.60.0)."""
    spellings = {
        s: v.name for v in VERSIONS.values() for s in (v.name.rstrip("0").rstrip("."), f"{v.name}.0")
    }
    return choose("TOSA version", spellings.get(str(value), str(value)), VERSIONS)


def _read_table(path: Path) -> dict[str, Any]:
    try:
        document = tomllib.loads(path.read_text("utf-8-sig"))
        nested = "tool" in document or path.name == "pyproject.toml"
        table = _named(document.get("tool", {}).get("genconv", {}) if nested else document)
        return {key: _parse(key, value) for key, value in table.items()}
    except (OSError, ValueError) as error:
        raise UsageError(f"{path}: {error}") from None
