"""Reads pictures, and works out independently where a camera puts a point."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

# Red is nearer to an eye on +x than green, and blue is off to one side.
BALLS = "type,x,y,z\nred,2,0,0\ngreen,-2,0,0\nblue,0,3,1\n"
BALL_VIEW = """\
view:
  legend: false
  background: black
  types:
    red: {color: '#ff0000', radius: 0.7}
    green: {color: '#00ff00', radius: 0.5}
    blue: {color: '#0000ff', radius: 0.5}
  camera: {center: [0, 0, 0], span: 10, azimuth: 0, elevation: 0, field_of_view: 30}
"""
CENTERS = np.array([[2.0, 0, 0], [-2, 0, 0], [0, 3, 1]])
RED, GREEN, BLUE = range(3)


def write_balls(folder: Path) -> tuple[str, ...]:
    (folder / "balls.csv").write_text(BALLS)
    (folder / "view.yaml").write_text(BALL_VIEW)
    return "balls.csv", "--settings", "view.yaml"


def read(path: Path | str) -> np.ndarray:
    return np.asarray(Image.open(path).convert("RGB")).astype(float)


def where_is(picture: np.ndarray, channel: int) -> np.ndarray:
    """The pixels of the ball of this pure colour."""
    return np.asarray(picture[..., channel] - np.delete(picture, channel, axis=2).max(axis=2) > 8)


def middle(mask: np.ndarray) -> np.ndarray:
    rows, columns = np.nonzero(mask)
    return np.array([columns.mean(), rows.mean()]) + 0.5 if len(rows) else np.full(2, np.nan)


def project(point: np.ndarray, camera: dict[str, Any], shape: tuple[int, ...]) -> tuple[np.ndarray, float]:
    """Through a pinhole: the pixel, and how many pixels a unit of length covers there."""
    azimuth, elevation = np.radians([camera["azimuth"], camera["elevation"]])
    back = np.array([np.cos(azimuth), np.sin(azimuth), np.tan(elevation)]) * np.cos(elevation)
    right = np.cross([0, 0, 1], back) / np.cos(elevation)
    distance = camera["span"] / 2 / np.tan(np.radians(max(camera["field_of_view"], 1e-6)) / 2)
    from_eye = point - np.array(camera["center"]) - distance * back
    pixels = min(shape[:2]) / camera["span"] * distance / -(from_eye @ back)
    offset = np.array([from_eye @ right, -from_eye @ np.cross(back, right)])
    return np.array([shape[1], shape[0]]) / 2 + pixels * offset, pixels
