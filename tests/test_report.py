"""The HTML report, in a real browser."""

import json
import shutil

import pytest

from tests.helpers import EXAMPLES

pytestmark = pytest.mark.external


@pytest.fixture
def open_report(genconv, tmp_path):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))

        def show(folder):
            url = (tmp_path / genconv("report", folder)["path"]).as_uri()
            page.goto(url)
            assert requests == [url]
            return page

        yield show


def test_a_corpus_shows_totals_sizes_and_coverage(genconv, open_report):
    result = genconv("--count", 200)
    page = open_report("generated/corpus")
    assert page.inner_text("#cases") == "200"
    assert page.locator(".bars i").count() > 8
    pairs = result["coverage"]["pairs"]
    assert page.locator(".map td.missed").count() == 2 * (pairs["feasible"] - pairs["reached"])


def test_a_finding_shows_its_diagnosis_and_picture_and_text_stays_text(genconv, open_report, tmp_path):
    search = ("--kernel", f"{EXAMPLES}/my_kernel.py:conv", "--negatives", 0, "--op", "CONV2D", "--seed", 0)
    (failure,) = genconv("fuzz", *search, "--count", 30, status=1)["failures"]
    record = tmp_path / failure["path"] / "finding.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"symptom": "<script>bad()</script>"}))
    page = open_report("generated/regressions")
    assert "padding with 0 instead of the zero point" in page.inner_text("article")
    assert page.locator("td.actual").count() == page.locator("td.expected").count() > 0
    assert page.locator("script").count() == 0
