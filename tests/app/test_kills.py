"""A run that is killed at random moments, and resumed each time, gives what an unbroken run gives."""

import os
import random
import shutil
import signal
import subprocess
import time

# Raise these for a longer campaign.
KILLS = int(os.environ.get("MOTE_KILLS", "12"))
SEED = int(os.environ.get("MOTE_KILL_SEED", "1"))


def expect_kills_to_change_nothing(mote, device, deck, changes, wanted):
    command = ("run", deck, "--device", device, "--threads", 1, "--resume")
    started = time.monotonic()
    mote(*command, "--out", "whole", sets=changes)
    duration = time.monotonic() - started
    expected = mote.results("whole")
    moments = random.Random(f"{SEED} {os.path.basename(deck)}")
    kills = 0
    while kills < wanted:
        shutil.rmtree("killed", ignore_errors=True)
        status = None
        while status != 0:
            run = mote.start(*command, "--out", "killed", sets=changes)
            try:
                run.wait(moments.uniform(0, duration) if kills < wanted else None)
            except subprocess.TimeoutExpired:
                run.kill()
            messages = run.communicate()[1]
            status = run.returncode
            assert status in (0, -signal.SIGKILL), messages
            assert "damaged" not in messages
            kills += status != 0
        assert mote.results("killed") == expected


def test_kills_in_the_middle_of_writes_lose_and_double_nothing(mote, device):
    # Output takes most of this run's time.
    steps = 600 if device == "cpu" else 3000
    changes = (
        f"run.warm.steps={steps}",
        f"run.measure.steps={steps}",
        "output.log.every=1",
        "output.snapshots={every: 2, fields: [velocity, force, energy]}",
        "output.checkpoint={every: 37, every_wall: 0.05 s}",
    )
    expect_kills_to_change_nothing(mote, device, "melt.yaml", changes, KILLS)


def test_every_example_outlasts_kills(mote, device, example):
    deck, changes = example
    expect_kills_to_change_nothing(mote, device, deck, (*changes, "output.checkpoint.every=7"), KILLS // 4)
