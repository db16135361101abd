import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "genconv", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("genconv")

collect_ignore = ["stored"]  # samples of released formats, which test_stored_formats.py reads
# Commands in the docs and in fixtures say `python` and `genconv`, whether or not the environment is active.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of many commands would compile genconv again


@pytest.fixture
def genconv(tmp_path):
    """Runs the command in an empty folder, checks its exit status, and returns its JSON or its text."""

    def run(*words, status=0, text=False, cwd=tmp_path, env=(), **options):
        command = ["genconv", *map(str, words), *([] if text else ["--json"])]
        env = os.environ | dict(env)
        done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert status is None or done.returncode == status, done.stdout[:3000] + done.stderr
        return done.stdout + done.stderr if text else json.loads(done.stdout)

    return run


@pytest.fixture
def shared():
    """Other people's test files, which are not part of this repository."""
    folder = Path(os.environ.get("GENCONV_SHARED", Path(__file__).parents[2] / "shared"))
    assert folder.is_dir(), f"{folder} is missing: set GENCONV_SHARED"
    return folder
