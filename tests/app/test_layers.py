"""The check that keeps the source's folders in layers."""

import re
import subprocess
import sys

import pytest
from conftest import ROOT


def faults(root, files):
    (root / "tools").mkdir()
    (root / "tools/layers.txt").write_text("# Comment\nsim/low  Some words\nsim/high\nio\nviz\n")
    for name, included in (
        {f"{folder}/a.hpp": "" for folder in ("sim/low", "sim/high", "io", "viz")} | files
    ).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f'#include "{included}"\n' if included else "")
    result = subprocess.run(
        [sys.executable, ROOT / "tools/check_layers.py", root], capture_output=True, text=True
    )
    assert (result.returncode == 0) == (result.stderr == "")
    return result.stderr


def test_an_include_of_an_earlier_layer_passes(tmp_path):
    assert faults(tmp_path, {"sim/high/a.cpp": "sim/low/a.hpp", "viz/a.cpp": "sim/high/a.hpp"}) == ""


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"sim/low/a.cpp": "sim/high/a.hpp"}, "in a later layer"),
        ({"viz/a.cpp": "io/a.hpp"}, "must not know each other"),
        ({"sim/new/a.cpp": ""}, "not in tools/layers.txt"),
        ({f"io/file_{k}.cpp": "" for k in range(15)}, "has 16 modules"),
    ],
)
def test_a_breach_is_named(tmp_path, files, words):
    assert words in faults(tmp_path, files)


@pytest.mark.parametrize("page", ["architecture.md", "extending.md"])
def test_the_paths_and_names_that_a_page_gives_are_in_the_source(page):
    folders = ("app", "io", "sim", "kernels", "viz")
    source = "".join(path.read_text() for folder in folders for path in (ROOT / folder).rglob("*.*"))
    quoted = re.findall(r"`([^`\n]+)`", (ROOT / "docs" / page).read_text())
    paths = [
        text for text in quoted if text.startswith(tuple(f"{top}/" for top in (*folders, "tests", "tools")))
    ]
    names = [
        text.removesuffix("()")
        for text in quoted
        if re.fullmatch(r"\w+\(\)|[A-Z]\w+|MOTE_\w+\(\w+\);?", text)
    ]
    assert len(paths) > 10
    assert [path for path in paths if not (ROOT / path).exists()] == []
    assert [name for name in names if name not in source] == []
