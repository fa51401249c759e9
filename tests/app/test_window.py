"""The real window, on a private X server, driven by key and mouse events."""

import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import yaml
from pictures import BLUE, CENTERS, GREEN, RED, middle, project, read, where_is, write_balls
from PIL import ImageGrab

pytestmark = pytest.mark.usefixtures("viewer")
PANEL = 300
ENDLESS = ("run.measure.steps=1e9", "output.snapshots=null", "output.log.every=1000")
# For tests that wait for rows, which come slowly under ThreadSanitizer.
CHATTY = (*ENDLESS[:2], "output.log.every=100")


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def xdotool(*words):
    return subprocess.run(["xdotool", *map(str, words)], capture_output=True, text=True).stdout.strip()


class Desktop:
    def __init__(self, mote):
        self.mote = mote
        command = "Xvfb -displayfd 1 -screen 0 1280x800x24 -nolisten tcp -noreset"
        self.server = subprocess.Popen(command.split(), stdout=subprocess.PIPE, text=True)
        self.display = ":" + self.server.stdout.readline().strip()
        self.processes = []

    def start(self, *arguments, sets=()):
        self.processes.append(self.mote.start(*arguments, sets=sets))
        return self.processes[-1]

    def open(self, *arguments, sets=()):
        self.shown = self.start(*arguments, sets=sets)
        eventually(lambda: self.title() and "waiting" not in self.title())
        xdotool("mousemove", 800, 400)
        return self.shown

    def title(self):
        return xdotool("search", "--name", "^mote: ", "getwindowname")

    def step(self):
        return int(re.search(r"step (\d+)", self.title())[1])

    def pause(self):
        """Returns the step at which the picture comes to rest."""
        xdotool("key", "space")
        eventually(lambda: "paused" in self.title())
        steps = []
        eventually(lambda: steps.append(self.step()) or steps[-12:] == steps[-1:] * 12)
        return steps[-1]

    def screen(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.display).convert("RGB")).astype(float)

    def picture(self):
        return self.screen()[:, PANEL:]

    def drag(self, button, start, end):
        xdotool("mousemove", *start, "mousedown", button, "mousemove", *end, "mouseup", button)

    def settings(self):
        """Takes a screenshot, and returns the view that is printed with it."""
        xdotool("key", "p")
        lines = [self.shown.stdout.readline()]
        while "camera" not in "".join(lines) or "spin" not in lines[-1]:
            lines.append(self.shown.stdout.readline())
            assert lines[-1], self.shown.stderr.read()
        return yaml.safe_load("".join(lines[[line[:1] for line in lines].index("#") :]))["view"]


@pytest.fixture
def desktop(mote, monkeypatch):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        assert os.environ.get("MOTE_REQUIRE_VIEWER") != "1", "Xvfb and xdotool are not installed"
        pytest.skip("Xvfb and xdotool are not installed")
    desktop = Desktop(mote)
    monkeypatch.setenv("DISPLAY", desktop.display)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    yield desktop
    for process in desktop.processes:
        process.kill()
        process.communicate()
    desktop.server.terminate()
    desktop.server.communicate()


def assert_ball_is_placed(desktop, ball):
    camera = desktop.settings()["camera"]
    pixel, _ = project(CENTERS[ball], camera, (800, 1280 - PANEL))
    eventually(lambda: np.abs(middle(where_is(desktop.picture(), ball)) - pixel).max() < 1)
    return camera


def test_the_mouse_and_keys_move_the_camera(mote, desktop):
    window = desktop.open("view", *write_balls(mote.folder))
    first = assert_ball_is_placed(desktop, RED)
    assert not where_is(desktop.picture(), GREEN).any()

    desktop.drag(1, (400, 400), (1200, 400))
    assert abs(assert_ball_is_placed(desktop, GREEN)["azimuth"]) == pytest.approx(180)
    assert where_is(desktop.picture(), GREEN)[400, 490]

    before = middle(where_is(desktop.picture(), BLUE))
    desktop.drag(3, (800, 400), (880, 450))
    assert_ball_is_placed(desktop, BLUE)
    assert middle(where_is(desktop.picture(), BLUE)) - before == pytest.approx([80, 50], abs=1)

    xdotool("click", "--repeat", 4, 5)
    assert assert_ball_is_placed(desktop, BLUE)["span"] == pytest.approx(20)
    xdotool("key", "z", "o")
    assert desktop.settings()["camera"].items() >= {"elevation": 90, "field_of_view": 0}.items()
    xdotool("key", "r")
    assert assert_ball_is_placed(desktop, RED) == first

    xdotool("key", "s")
    eventually(lambda: where_is(desktop.picture(), GREEN).any())
    assert not where_is(desktop.picture(), RED).any()
    xdotool("key", "q")
    assert window.wait(30) == 0


def test_a_screenshot_is_the_window_and_render_draws_it_again(mote, desktop):
    mote("run", "melt.yaml", "--out", "run")
    desktop.open("view", "run/checkpoint.h5")
    spheres = desktop.picture()
    xdotool("key", "l", "c", "c", "plus")
    view = desktop.settings()
    assert (view["look"], view["color"], view["exposure"]) == ("glow", "speed", 0.5)
    screenshot = read("screenshot_0001.png")
    eventually(lambda: (desktop.picture() == screenshot).all())
    assert np.abs(screenshot - spheres).mean() > 10
    Path("again.yaml").write_text(yaml.dump({"view": view}))
    mote("render", "run/checkpoint.h5", "--settings", "again.yaml", "--size", "980x800", "--out", "again")
    assert np.abs(read("again/frame_000000.png") - screenshot).mean() < 0.1


def test_a_trajectory_is_replayed_with_keys_and_the_slider(mote, desktop):
    mote("run", "melt.yaml", "--out", "run")
    files = set(Path("run").iterdir())
    desktop.open("view", "run")
    panel = desktop.screen()[:, :PANEL]
    for curve in ([0x58, 0xA6, 0xF0], [0xF5, 0x91, 0x40]):
        assert (np.abs(panel - curve).max(axis=2) < 50).any(axis=0).sum() > 100
    for key, step in (("Right", 50), ("End", 300), ("Left", 250), ("Home", 0)):
        xdotool("key", key)
        eventually(lambda step=step: desktop.step() == step)
    xdotool("mousemove", PANEL // 2, 18, "click", 1)
    eventually(lambda: desktop.step() == 150)
    xdotool("key", "space")
    eventually(lambda: desktop.step() > 150)
    assert set(Path("run").iterdir()) == files


def test_a_watched_run_pauses_steps_outlives_its_window_and_keeps_its_bits(mote, desktop, device):
    arguments = ("run", "melt.yaml", "--device", device, "--threads", 1)
    run = desktop.open(*arguments, "--out", "watched", "--view", sets=ENDLESS)
    step = desktop.pause()
    for _ in range(3):
        xdotool("key", "Right")
        step += 1
        eventually(lambda step=step: desktop.step() == step)
    still = desktop.picture()
    xdotool("key", "c")
    eventually(lambda: np.abs(desktop.picture() - still).mean() > 3)
    assert desktop.step() == step

    xdotool("key", "q")
    eventually(lambda: not desktop.title())
    log = Path("watched/log.csv")
    rows = len(log.read_text().splitlines())
    eventually(lambda: len(log.read_text().splitlines()) > rows + 1)
    run.terminate()
    assert run.wait(30) == 75
    reached = int(re.search(r"at step (\d+)", run.stderr.read())[1])
    finite = (*ENDLESS, f"run.measure.steps={reached}")
    mote(*arguments, "--out", "watched", "--resume", sets=finite)
    mote(*arguments, "--out", "alone", sets=finite)
    assert mote.results("watched") == mote.results("alone")


def test_a_finished_run_stays_in_its_window(mote, desktop, device):
    run = desktop.open("run", "melt.yaml", "--device", device, "--out", "watched", "--view")
    eventually(lambda: desktop.step() == 300 and Path("watched/summary.json").exists())
    last = desktop.picture()
    xdotool("key", "c")
    eventually(lambda: np.abs(desktop.picture() - last).mean() > 3)
    xdotool("key", "Escape")
    assert run.wait(30) == 0
    mote("run", "melt.yaml", "--device", device, "--out", "alone")
    assert mote.results("watched") == mote.results("alone")


def test_a_paused_run_obeys_a_signal(desktop):
    run = desktop.open("run", "melt.yaml", "--view", "--threads", 1, sets=ENDLESS)
    desktop.pause()
    run.terminate()
    assert run.wait(30) == 75


@pytest.mark.parametrize("mishap", [signal.SIGSTOP, signal.SIGTERM])
def test_a_run_goes_on_when_the_display_hangs_or_dies(desktop, mishap):
    run = desktop.open("run", "melt.yaml", "--out", "run", "--view", "--threads", 1, sets=CHATTY)
    desktop.server.send_signal(mishap)
    try:
        log = Path("run/log.csv")
        rows = len(log.read_text().splitlines())
        eventually(lambda: len(log.read_text().splitlines()) > rows + 10)
    finally:
        desktop.server.send_signal(signal.SIGCONT)
    run.terminate()
    assert run.wait(30) == 75


def test_a_viewer_follows_a_job_through_its_folder(mote, desktop, device):
    arguments = ("run", "melt.yaml", "--device", device, "--threads", 1)
    job = desktop.start(*arguments, "--out", "job", sets=CHATTY)
    eventually(lambda: Path("job/log.csv").exists() and len(Path("job/log.csv").read_text().splitlines()) > 8)
    assert Path("job/.live").stat().st_size == 0

    desktop.open("view", "job", "--color", "energy")
    first = desktop.step()
    eventually(lambda: desktop.step() > first)
    held = desktop.pause()
    xdotool("key", "Right")
    eventually(lambda: desktop.step() > held + 1)
    xdotool("key", "space")

    job.terminate()
    assert job.wait(30) == 75
    reached = int(re.search(r"at step (\d+)", job.stderr.read())[1])
    eventually(lambda: desktop.step() == reached)
    assert not any(Path("job", name).exists() for name in (".live", ".watch"))

    finite = (*CHATTY, f"run.measure.steps={reached}")
    mote(*arguments, "--out", "job", "--resume", sets=finite)
    mote(*arguments, "--out", "alone", sets=finite)
    assert mote.results("job") == mote.results("alone")


@pytest.mark.parametrize("display", [None, "not a display"])
def test_with_no_display_the_message_points_to_render(mote, monkeypatch, display):
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.delenv("DISPLAY", raising=False)
    if display:
        monkeypatch.setenv("DISPLAY", display)
    for arguments in (("run", "melt.yaml", "--view"), ("view", "melt.yaml")):
        message = mote(*arguments, status=2).stderr
        assert "cannot open a window" in message and "mote render" in message
    assert not Path("out").exists()
