"""The pytest plugin's hooks. Every pytest run loads them, so they import nothing until there is a test."""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    text = "run the convolution tests in test.json files on this kernel"
    parser.getgroup("genconv").addoption(
        "--genconv-kernel", action="append", default=[], metavar="K", help=f"{text} (repeatable)"
    )
    parser.addini("genconv_kernels", f"{text} (one to a line)", type="linelist")
    parser.addini("genconv_timeout", "seconds for one case on one kernel", type="string")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.name not in ("test.json", "errorif.json"):
        return None
    kernels = parent.config.getoption("genconv_kernel") or parent.config.getini("genconv_kernels")
    if not (kernels or (file_path.parent / "finding.json").exists()):
        return None
    from genconv.pytest_items import CaseFile

    return CaseFile.from_parent(parent, path=file_path, kernels=kernels)
