"""Whatever is past a limit is refused before it costs memory. `beamroom bench limits` has the times."""

import json
import subprocess
import sys

import pytest

from beamroom.benchmarks.limits import oversized

CAPPED = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
from beamroom_gui.launcher import main
for arguments in json.loads(sys.argv[1]):
    try:
        main(arguments)
    except SystemExit as ending:
        print(ending.code)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory")
def test_every_limit_is_refused_by_name_under_a_cap_of_4_gib(tmp_path):
    cases = list(oversized(tmp_path))
    command = [sys.executable, "-c", CAPPED, json.dumps([case.arguments for case in cases])]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=300)
    assert done.stdout.split() == ["2"] * len(cases), done.stderr
    for case, line in zip(cases, done.stderr.splitlines(), strict=True):
        assert f"{case.most:,}" in line or str(case.most) in line, line
