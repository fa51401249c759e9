"""Our H5MD files in the readers that users have."""

from pathlib import Path

import h5py
import numpy as np
import pytest

ARGON = (
    "types={Ar: {mass: 39.948}}",
    "box.tilt=[2, 0, 1]",
    "system={lattice: {kind: sc, cells: [6, 6, 6], constant: 7}, type: Ar, velocities: {temperature: 900}}",
    "forces.lj={cutoff: 8, coefficients: [{types: [Ar, Ar], epsilon: 0.0103 eV, sigma: 3.4}]}",
    "run={steps: 300, dt: 5 fs}",
)


def final_state():
    columns = np.loadtxt("out/melt/final.csv", delimiter=",", skiprows=1, usecols=range(3, 9))
    return columns[:, :3], columns[:, 3:]


def open_in_mdanalysis(**options):
    mda = pytest.importorskip("MDAnalysis")
    universe = mda.Universe.empty(len(final_state()[0]))
    return universe.load_new("out/melt/trajectory.h5md", **options).trajectory


def test_h5py_finds_the_h5md_layout(mote, device):
    mote("run", "melt.yaml", "--device", device)
    positions, velocities = final_state()
    with h5py.File("out/melt/trajectory.h5md") as file:
        assert list(file["h5md"].attrs["version"]) == [1, 1]
        assert file["h5md/creator"].attrs["version"].decode() in mote("--version").stdout
        assert file["parameters/mote/deck"].asstr()[()] == Path("out/melt/deck.resolved.yaml").read_text()
        group = file["particles/trajectory"]
        assert list(group["position/step"]) == list(range(0, 301, 50))
        assert group["image/step"] == group["position/step"]
        assert group["box/edges/time"] == group["position/time"]
        assert list(group["id"]) == list(range(1, 601))
        edges = group["box/edges/value"][-1]
        wrapped = group["position/value"][-1]
        assert ((wrapped >= 0) & (wrapped <= np.diag(edges))).all()
        assert group["image/value"][-1].any()
        np.testing.assert_allclose(wrapped + group["image/value"][-1] @ edges, positions, atol=1e-13)
        np.testing.assert_array_equal(group["velocity/value"][-1], velocities)


@pytest.mark.parametrize(("units", "per_ps"), [("metal", 1), ("real", 1000)])
def test_mdanalysis_converts_physical_units(mote, units, per_ps):
    mote("run", "melt.yaml", sets=(f"units={units}", *ARGON))
    trajectory = open_in_mdanalysis()
    assert len(trajectory) == 7
    frame = trajectory[-1]
    assert frame.time == pytest.approx(1.5)
    edges = np.array([[42, 0, 0], [2, 42, 0], [0, 1, 42]])
    np.testing.assert_allclose(frame.triclinic_dimensions, edges, atol=1e-4)
    positions, velocities = final_state()
    np.testing.assert_allclose(frame.velocities, velocities * per_ps, rtol=1e-5)
    images = (positions - frame.positions) @ np.linalg.inv(edges)
    np.testing.assert_allclose(images, images.round(), atol=1e-5)


@pytest.mark.parametrize(
    "changes",
    [
        (),
        (
            "units=nbody",
            "system={plummer: {count: 50}}",
            "forces={gravity: {softening: 0.1}}",
            "run.0.thermostat=null",
        ),
    ],
)
def test_mdanalysis_opens_reduced_units(mote, changes):
    mote("run", "melt.yaml", sets=(*changes, "output.snapshots.format=h5md"))
    np.testing.assert_allclose(
        open_in_mdanalysis(convert_units=False)[-1].velocities, final_state()[1], rtol=1e-6
    )


def test_info_fails_on_a_damaged_trajectory(mote):
    mote("run", "melt.yaml", sets=("output.final=end.h5md",))
    assert "steps       300 to 300" in mote("info", "out/melt/end.h5md").stdout
    whole = Path("out/melt/trajectory.h5md").read_bytes()
    Path("cut.h5md").write_bytes(whole[: len(whole) * 3 // 4])
    assert "damaged" in mote("info", "cut.h5md", status=2).stderr


@pytest.mark.parametrize(("units", "in_kilojoules"), [("metal", 96.485332), ("real", 4.184)])
def test_frames_hold_the_fields_and_precision_asked_for(mote, device, units, in_kilojoules):
    deck = (f"units={units}", *ARGON)
    frames = "output.snapshots={every: 150, fields: [force, energy], precision: float32}"
    mote("run", "melt.yaml", "--device", device, sets=(*deck, frames, "output.log.every=7"))
    mote("forces", "melt.yaml", "--csv", "f.csv", sets=(*deck, "system={file: out/melt/checkpoint.h5}"))
    expected = np.loadtxt("f.csv", delimiter=",", skiprows=1)
    with h5py.File("out/melt/trajectory.h5md") as file:
        group = file["particles/trajectory"]
        assert "velocity" not in group
        assert group["position/value"].dtype == np.float32
        assert not np.array_equal(group["energy/value"][0], group["energy/value"][1])
        np.testing.assert_allclose(group["energy/value"][-1], expected[:, 4], atol=1e-5)
    np.testing.assert_allclose(open_in_mdanalysis()[-1].forces, expected[:, 1:4] * in_kilojoules, atol=1e-3)
