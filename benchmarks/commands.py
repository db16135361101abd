"""The time of each command as a whole process, and the peak memory of its largest process.

python -m benchmarks.commands [COUNT...]
"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EXAMPLE = Path(__file__).parents[1] / "docs/examples/my_kernel.py"
ONCE = ("genconv --help", "genconv kernels")
FOR_EACH_COUNT = (
    "genconv --count {count} --out corpus",
    "genconv check corpus",
    "genconv check corpus --kernel onnxruntime",
    "genconv convert corpus --out copy",
    "genconv convert corpus --format c --out c",
    "genconv report corpus",
    "pytest corpus --genconv-kernel onnxruntime --collect-only",
    "python -c 'import genconv; genconv.load(\"corpus\")'",
    "genconv fuzz --kernel fixed.py:conv --negatives 0 --seed 0 --count {count}",
    "genconv fuzz --kernel genconv:expected --seed 0 --count {count}",
)


def measure(command, folder):
    start = time.perf_counter()
    process = subprocess.Popen(
        shlex.split(command), cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 1), command
    print(f"{time.perf_counter() - start:7.2f} s {usage.ru_maxrss / 1024:5.0f} MB  {command}", flush=True)


def main():
    for command in ONCE:
        measure(command, ".")
    for count in sys.argv[1:] or (1000, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "fixed.py").write_text(EXAMPLE.read_text().replace("padding = 0", "padding = x_zp"))
            for command in FOR_EACH_COUNT:
                measure(command.format(count=count), folder)


if __name__ == "__main__":
    main()
