"""A file of convolution tests as pytest items: one for each case and kernel."""

from collections.abc import Iterator
from contextlib import chdir, suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import pytest

from genconv.errors import GenconvError, UsageError
from genconv.findings import fixtures
from genconv.formats.reading import read
from genconv.formats.stored import Stored, Unread
from genconv.jobs.replay import rule_on
from genconv.kernels.runner import close_runners
from genconv.kernels.spec import BUILT_IN, Kernel, catalogue
from genconv.profile import Profile
from genconv.verdict import SKIP


@cache
def _kernel(text: str, config: pytest.Config, fixtures_folder: Path | None) -> Kernel:
    """A fixture names its kernel's file from where it was found, which is likely a folder above it."""
    config.add_cleanup(close_runners)
    timeout = float(config.getini("genconv_timeout") or 0) or None
    parse = partial(Kernel.parse, text, timeout=timeout, slack=Profile.read().rounding_slack)
    for folder in (Path.cwd(), *fixtures_folder.parents) if fixtures_folder else ():
        with chdir(folder), suppress(UsageError):
            return parse(folder=str(folder))
    return parse()


@cache
def _missing() -> dict[str, str]:
    return {row["name"]: row["install"] for row in catalogue() if not row["installed"]}


class CaseFile(pytest.File):
    def __init__(self, *, kernels: list[str], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.kernels = kernels

    def collect(self) -> Iterator[pytest.Item]:
        try:
            fixture = (
                fixtures.read(self.path.parent) if (self.path.parent / fixtures.RECORD).exists() else None
            )
            reason = fixture and fixture.reason
        except GenconvError as error:
            raise self.CollectError(str(error)) from None
        recorded = fixture.record["kernel"] if fixture else ""
        for name, test in self._tests():
            for kernel in self.kernels or [recorded]:
                mine = fixture if kernel == recorded else None
                item = CaseItem.from_parent(
                    self, name=f"{name}[{kernel}]", test=test, kernel=kernel, fixture=mine
                )
                if not self.kernels and kernel in BUILT_IN and kernel in _missing():
                    item.add_marker(pytest.mark.skip(f"{kernel} is not installed: {_missing()[kernel]}"))
                elif mine and reason:  # not strict, since it may need another version or CPU
                    item.add_marker(pytest.mark.xfail(reason=reason, raises=KernelFailure, strict=False))
                yield item

    def _tests(self) -> Iterator[tuple[str, Stored | Unread | None]]:
        """A TOSA convolution is named for its folder, so it is not read until it runs."""
        if "conv" in self.path.parent.name and self.path.with_name("desc.json").exists():
            yield self.path.parent.name, None
            return
        for number, test in enumerate(read(self.path)):
            if isinstance(test, Stored):
                yield test.case.name, replace(test, source=None)
            elif test.why not in ("other", "foreign"):
                yield f"unread-{number}", test


class KernelFailure(AssertionError):
    pass


class CaseItem(pytest.Item):
    def __init__(
        self, *, test: Stored | Unread | None, kernel: str, fixture: fixtures.Fixture | None, **arguments: Any
    ) -> None:
        super().__init__(**arguments)
        self.test, self.kernel, self.fixture = test, kernel, fixture

    def runtest(self) -> None:
        test = self.test or next(read(self.path))
        if isinstance(test, Unread):
            if test.bad:
                raise GenconvError(test.message)
            pytest.skip(test.message)
        test = replace(test)  # a copy, so that the oracle's arrays do not stay for the whole session
        kernel = _kernel(self.kernel, self.config, self.path.parent.parent if self.fixture else None)
        ruling = rule_on(test, kernel, self.fixture.setting if self.fixture else None)
        if ruling.kind == SKIP:
            pytest.skip(ruling.message)
        if ruling.kind == "bad-test":
            raise GenconvError(f"bad-test: {ruling.message}")
        if ruling.failed:
            raise KernelFailure(f"{ruling.kind} on {self.kernel} ({ruling.setting}): {ruling.message}")

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, KernelFailure | GenconvError):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
