"""What is installed, and what programs may rely on."""

import os
import shutil
import subprocess
import sys
import zipfile

from support import FIXTURES, ROOT

PACKAGES = {"benchlab": "benchlab", "parsers": "benchlab/parsers", "grammars": "benchlab/grammars"}


def test_the_wheel_holds_every_file_and_works_outside_the_checkout(tmp_path):
    ignored = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__", "fixtures")
    copy = shutil.copytree(ROOT, tmp_path / "copy", ignore=ignored)
    build = ["pip", "wheel", "-q", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([sys.executable, "-m", *build, "-w", tmp_path, copy], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert packed == {
        f"{installed}/{path.relative_to(copy / folder).as_posix()}"
        for folder, installed in PACKAGES.items()
        for path in (copy / folder).rglob("*")
        if path.is_file()
    }
    script = (
        "import benchlab, benchlab.grammars; print(benchlab.grammars.__file__); "
        f"print(len(benchlab.read({str(FIXTURES / 'clpeak-csv')!r})))"
    )
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    assert output.decode().split() == [str(tmp_path / "site/benchlab/grammars/__init__.py"), "17"]
