"""The docs' commands and code run, page by page. A `bash` block is one that installs or serves."""

import re
import shutil
import subprocess

import pytest

from genconv.profile import Profile
from genconv.rules import RULES
from tests.helpers import EXAMPLES, ROOT

PAGES = {path.name: path.read_text() for path in (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))}
BLOCK = re.compile(r"^```(sh|console|python|toml)\n(.*?)^```", re.M | re.S)


@pytest.mark.external
@pytest.mark.parametrize("name", sorted(name for name, text in PAGES.items() if BLOCK.search(text)))
def test_a_page_runs(name, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)

    def run(command):
        done = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True)
        assert "Traceback" not in done.stderr
        return done

    for language, text in BLOCK.findall(PAGES[name]):
        if language == "toml":
            (tmp_path / "settings.toml").write_text(text)
            assert "[tool.genconv]" not in text or Profile.read(tmp_path / "settings.toml") != Profile()
        elif language == "python":
            (tmp_path / "test_example.py").write_text(text)
            assert run("python test_example.py && pytest test_example.py").returncode in (0, 5)
        elif language == "sh":
            for line in text.splitlines():
                done = run(line)
                assert done.returncode == line.endswith("# exits with 1"), (line, done.stdout, done.stderr)
        else:
            for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n|\n)*)", text, re.M):
                said = re.sub(r"[\d.]+ ?s\b", "", "".join((done := run(command)).stderr + done.stdout))
                for line in re.sub(r"[\d.]+ ?s\b", "", shown).splitlines():
                    assert line.removesuffix("...").strip() in said, (command, said)


def test_every_link_leads_somewhere():
    for name, text in PAGES.items():
        folder = ROOT if name == "README.md" else ROOT / "docs"
        targets = re.findall(r"\]\((?!http)([^)#]+)", text)
        assert [target for target in targets if not (folder / target).exists()] == []


def test_every_rule_and_setting_is_documented():
    rules = [f"| {rule.name} | {rule.meaning}" for each in RULES.values() for rule in each]
    assert [row for row in rules if row not in PAGES["formats.md"]] == []
    assert [name for name in Profile.__annotations__ if f"`{name}`" not in PAGES["kernels.md"]] == []
