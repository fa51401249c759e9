"""Does what the tutorials say, with fewer steps."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT

BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)
LEAVES = {
    "tutorial": ["out/melt/report.html", "pictures/frame_000000.png", "rdf.png"],
    "tutorial-proteins": ["out/helix/report.html", "out/helix/final.pdb", "pictures/frame_000000.png"],
    "tutorial-materials": ["out/copper/results.csv", "out/copper/report.html"],
    "tutorial-gravity": ["out/merger/report.html", "pictures/frame_000000.png", "asteroid.png"],
    "python": [],
}


def shrunk(text):
    if os.environ.get("MOTE_WHOLE_TUTORIALS") == "1":
        return text
    return re.sub(r"(steps[:=] ?)(\d{4,})", lambda found: f"{found[1]}{int(found[2]) // 50}", text)


@pytest.mark.parametrize("page", LEAVES)
def test_a_newcomer_can_follow(mote, viewer, request, page):
    python = os.environ.get("MOTE_TUTORIAL_PYTHON") or (request.getfixturevalue("module") and sys.executable)
    environment = os.environ | {"PATH": f"{Path(PROGRAM).parent}:{os.environ['PATH']}", "MPLBACKEND": "agg"}
    script = ""
    for language, name, text in BLOCK.findall((ROOT / f"docs/{page}.md").read_text()):
        if name:
            Path(name).write_text(shrunk(text))
        elif language == "sh":
            subprocess.run(["bash", "-ec", shrunk(text)], env=environment, check=True, timeout=1000)
        elif language == "python":
            script += shrunk(text)
    assert "import mote" in script
    subprocess.run([python, "-c", script], env=environment, check=True, timeout=300)
    assert [name for name in LEAVES[page] if not Path(name).exists()] == []
