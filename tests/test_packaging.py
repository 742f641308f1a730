import json
import os
import subprocess
import sys
import zipfile

from helpers import ROOT, command_line


def test_a_wheel_built_from_the_sdist_runs_outside_the_checkout(provider, tmp_path):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        names = wheel.namelist()
    assert {f"spine/_data/judges/embedded/{n}" for n in ("heads.npz", "notices.npy")} <= {*names}
    assert all(name.startswith("spine") for name in names)
    flags = {"limit": 1, "turns": 2, "json": True, "out": "run", **provider.roles("says-440")}
    code = "import spine.cli; assert 'site' in spine.__file__; spine.cli.main()"

    def installed(*words):
        environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, "-c", code, *words]
        return subprocess.run(command, env=environment, capture_output=True, check=True).stdout

    group = json.loads(installed(*command_line("run", **flags)))["groups"][0]
    assert group["conversations"]["collapsed"] == 1
    installed("report", "run", "--html", "page.html")
    assert "says-440" in (tmp_path / "page.html").read_text()
