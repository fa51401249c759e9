import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT
from outputs import vectors


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def test_an_installed_program_can_be_moved(mote):
    build = Path(PROGRAM).parent
    if not (build / "cmake_install.cmake").exists():
        pytest.skip("this mote is not in its build folder")
    output_of(os.environ.get("MOTE_CMAKE", "cmake"), "--install", build, "--prefix", Path("first").absolute())
    home = Path("first").rename("moved here")
    examples = home / "share/mote/examples"
    assert {path.name for path in examples.iterdir()} == {path.name for path in (ROOT / "inputs").iterdir()}
    assert (home / "share/mote/deck.schema.json").read_text() == mote("schema").stdout
    assert (home / "share/bash-completion/completions/mote").read_text() == mote("completion", "bash").stdout
    output_of(
        home / "bin/mote",
        "run",
        examples / "nist_lj_liquid.yaml",
        "--set",
        "run.measure.steps=10",
        "--threads",
        "1",
    )
    assert json.loads(Path("out/nist_lj_liquid/summary.json").read_text())["status"] == "done"


def test_another_project_links_to_the_installed_library(mote, plain_memory):
    build = Path(PROGRAM).parent
    if not (build / "cmake_install.cmake").exists():
        pytest.skip("this mote is not in its build folder")
    cmake = os.environ.get("MOTE_CMAKE", "cmake")
    output_of(cmake, "--install", build, "--prefix", Path("first").absolute(), "--component", "library")
    home = Path("first").rename("moved").absolute()
    output_of(cmake, "-S", ROOT / "tests/outside", "-B", "outside", f"-DCMAKE_PREFIX_PATH={home}")
    output_of(cmake, "--build", "outside")
    mote("run", "melt.yaml", "--out", "a")
    printed = output_of("outside/outside", "melt.yaml")
    assert [float(word) for word in printed.split()] == vectors("a/final.csv")[0].tolist()


# Each prints what the script offers for the last word of $LINE.
ASKING = {
    "bash": 'source ./script; read -ra COMP_WORDS <<<"$LINE"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _mote; '
    'printf "%s\\n" "${COMPREPLY[@]}"',
    "zsh": "compdef() { :; }; _files() { :; }; compadd() { shift; print -l -- ${(M)@:#$words[-1]*}; }; "
    "source ./script; words=(${=LINE}); CURRENT=$#words; _mote",
    "fish": "function mote; end; source script; complete --do-complete $LINE | cut -f1",
}


@pytest.mark.parametrize("shell", ASKING)
def test_a_shell_completes_commands_options_and_names(mote, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    Path("script").write_text(mote("completion", shell).stdout)
    for line, offers in {
        "mote re": {"render"},
        "mote run melt.yaml --pr": {"--precision", "--profile"},
        "mote run --device g": {"gpu"},
        "mote new glass_s": {"glass_sweep"},
        "mote bench melt-2m water-9": {"water-98k"},
    }.items():
        assert set(output_of("env", f"LINE={line}", shell, "-c", ASKING[shell]).split()) == offers
