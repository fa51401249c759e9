"""Cosmological initial conditions: growth factors, perturbation theory and spectra."""

from pathlib import Path

import numpy as np
import pytest
from cosmic_decks import FIT, MEAN_DENSITY, field, growth_by_ode, lattice, run_box, write_box
from outputs import summary, table, vectors

WAVES = [([1, 0, 0], 0.3, 0), ([1, 2, 0], 0.2, 1), ([0, -1, 2], 0.25, 2)]


def displaced(mote, device, grid, size=1, **more):
    cosmology = more.pop("cosmology", {})
    _, position, velocity = run_box(mote, device, field(grid, size, **more), cosmology=cosmology)
    return position - lattice(grid, size), velocity


def contrast(mote, device, grid, size, **more):
    """The modes of the linear density contrast at the start, with their phases at the box's corner."""
    shifts, _ = displaced(mote, device, grid, size, order=1, **more)
    turns = np.stack(np.meshgrid(*[np.fft.fftfreq(grid, 1 / grid)] * 3, indexing="ij"))
    modes = np.fft.fftn(shifts.T.reshape(3, grid, grid, grid).transpose(0, 3, 2, 1), axes=(1, 2, 3)) / grid**3
    return -2j * np.pi / size * (turns * modes).sum(axis=0) * np.exp(
        -1j * np.pi * turns.sum(axis=0) / grid
    ), turns


def power_today(mote, device, grid, size, **more):
    """Each mode's wave number and power, by the reference's growth since redshift 49."""
    modes, turns = contrast(mote, device, grid, size, **more)
    is_drawn = (np.abs(turns).max(axis=0) < grid / 2) & np.abs(turns).any(axis=0)
    return 2 * np.pi / size * np.linalg.norm(turns, axis=0)[is_drawn], size**3 * np.abs(
        modes[is_drawn] / 0.0254804367
    ) ** 2


def test_both_orders_and_their_growth_match_the_reference(mote, device, reference):
    # The reference's points are half a cell before the bodies, and have z running fastest.
    waves = [
        {"turns": n, "amplitude": size, "phase": float(np.degrees(at - np.pi * sum(n) / 8))}
        for n, size, at in WAVES
    ]
    first, second = (
        vectors(reference / "gravity2/lpt_waves.csv", order)
        .reshape(8, 8, 8, 3)
        .transpose(2, 1, 0, 3)
        .reshape(-1, 3)
        for order in ("psi1", "psi2")
    )
    for row in table(reference / "gravity2/growth.csv")[::3]:
        shifts, velocity = displaced(mote, device, 8, waves=waves, cosmology={"redshift": float(row["z"])})
        one, two = row["D1"] * first, row["D2"] * second
        assert shifts == pytest.approx(one + two, abs=1e-10 * row["D1"])
        speed = row["a"] * row["E"]
        assert velocity == pytest.approx(
            speed * (row["f1"] * one + row["f2"] * two), abs=1e-10 * speed * row["D1"]
        )
        assert summary()["time"] == pytest.approx(row["t"], rel=1e-10)
    assert table("a/final.csv")["m"].sum() == pytest.approx(MEAN_DENSITY)


@pytest.mark.parametrize(
    "universe",
    [
        {"omega_m": 1, "omega_lambda": 0},
        {"omega_m": 0.3, "omega_lambda": 0},
        {"omega_m": 0.5, "omega_lambda": 0.8},
        {"omega_m": 0.3, "omega_lambda": 0.7, "w0": -0.8, "wa": -0.6},
    ],
    ids=["matter", "open", "closed", "w0-wa"],
)
def test_a_long_wave_grows_as_linear_theory_says_in_any_universe(mote, device, universe):
    wave = {"turns": [1, 0, 0], "amplitude": 0.05}
    growth = growth_by_ode(universe, [0.1, 1])
    along = -0.05 * np.sin(2 * np.pi * lattice(16)[:, 0]) / (2 * np.pi)
    cosmology = universe | {"redshift": 9}
    shifts, _ = displaced(mote, device, 16, waves=wave, cosmology=cosmology)
    assert shifts[:, 0] == pytest.approx(along * growth[0] / growth[1], abs=1e-9)
    # A lattice of 16 pulls a wave along its axis a little harder than a fluid does.
    _, position, _ = run_box(
        mote, device, field(16, waves=wave), {"redshift": 0}, cosmology=cosmology, gravity={"accuracy": 2e-4}
    )
    grown = (position - lattice(16))[:, 0] @ along / (along @ along)
    assert np.log(grown) / np.log(growth[1] / growth[0]) == pytest.approx(0.0018, abs=0.0003)


def test_fixed_modes_have_the_tables_power(mote, device, reference):
    path = reference / "gravity2/power_linear.csv"
    k, power = power_today(mote, device, 16, 100, spectrum=str(path), fixed=True)
    exact = np.exp(np.interp(np.log(k), np.log(table(path)["k"]), np.log(table(path)["P"])))
    assert power == pytest.approx(exact, rel=1e-5)
    assert power_today(mote, device, 16, 100, spectrum=str(path), fixed=True, sigma8=0.82577)[
        1
    ] == pytest.approx(exact, rel=1e-4)
    fitted = power_today(mote, device, 16, 100, **FIT | {"sigma8": 0.82577}, fixed=True)[1]
    assert fitted == pytest.approx(exact, rel=0.04)


def test_random_modes_are_gaussian_and_a_pair_is_opposite(mote, device):
    fixed = power_today(mote, device, 24, 200, fixed=True, **FIT)[1]
    ratios = power_today(mote, device, 24, 200, **FIT)[1] / fixed
    assert ratios.mean() == pytest.approx(1, abs=0.04) and np.mean(ratios > 1) == pytest.approx(
        1 / np.e, abs=0.02
    )
    modes = contrast(mote, device, 8, 200, **FIT)[0]
    assert contrast(mote, device, 8, 200, paired=True, **FIT)[0] == pytest.approx(-modes, abs=1e-14)


def test_a_finer_grid_has_the_same_long_waves(mote, device):
    shared = np.ix_(*[[0, 1, 2, 3, -3, -2, -1]] * 3)
    coarse, fine = (contrast(mote, device, grid, 100, **FIT)[0][shared] for grid in (8, 22))
    assert np.abs(coarse).max() > 1e-3 and fine == pytest.approx(coarse, abs=1e-12)


K = np.geomspace(1e-4, 50, 60)
P = 3e6 * K / (1 + (K / 0.025) ** 1.5) ** 2


def rows(mark, k=K, power=P):
    return "".join(f"{one:.12E}{mark}{other:.12E}\n" for one, other in zip(k, power, strict=True))


CLASS = "# Matter power spectrum P(k) at redshift z={}\n# for k=0.0001 to 50 h/Mpc,\n"
CLASS += "#  1:k (h/Mpc)  2:P (Mpc/h)^3\n"
TABLES = {
    "Mpc in braces": "# k(Mpc^{-1}) P(Mpc^3)\n" + rows(" ", K * 0.68, P / 0.68**3),
    "Mpc in names": "k_Mpc,Pk_Mpc3\n" + rows(",", K * 0.68, P / 0.68**3),
    "Mpc elsewhere": "# H0 = 68 km/s/Mpc\n# pivot 0.05 Mpc^-1\n" + rows(" "),
    "title with a year": "Planck 2018\n" + rows(",\t"),
    "camb": "#           k/h    P\n" + rows("    "),
    "class": CLASS.format(0) + rows("   "),
    "class at the start": CLASS.format(49) + rows(" ", power=P * 0.0254804367**2),
    "no h": "k [1/Mpc],P [Mpc^3]\n" + rows(",", K * 0.68, P / 0.68**3),
    "spreadsheet": "\ufeffMy Spectrum;\r\n\r\nK;P\r\n"
    + rows(";").replace(".", ",").replace("\n", "\r\n")
    + ";\r\n",
    "tabs": rows("\t").replace("E", "D"),
}


@pytest.mark.parametrize("kind", TABLES)
def test_tables_as_people_have_them_give_the_same_bodies(mote, kind):
    found = []
    for text in (rows(" "), TABLES[kind]):
        Path("power.dat").write_bytes(text.encode())
        found.append(displaced(mote, "cpu", 8, 100, spectrum="power.dat")[0])
    assert found[1] == pytest.approx(found[0], abs=1e-6 * np.abs(found[0]).max())


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        (rows(" 1 2 3 "), {}, "transfer functions"),
        (rows(" ", np.log10(K), np.log10(P)), {}, "not logarithms"),
        (rows(" ", K[::-1], P[::-1]), {}, "k must rise"),
        (rows(" ", K[:30], P[:30]), {}, "this grid needs"),
        (rows(" ", power=P / 1000), {}, "Give spectrum_redshift or sigma8"),
        (CLASS.format(3) + rows(" "), {"spectrum_redshift": 0}, "for redshift 3"),
        ("# redshift: 0.3\n" + rows(" "), {"spectrum_redshift": 0}, "for redshift 0.3"),
        ("# k P(k,a=0.5)\n" + rows(" "), {"spectrum_redshift": 0}, "for redshift 1"),
        ("# Non-linear power\n" + rows(" "), {}, "need the linear spectrum"),
        ("k T(k)\n" + rows(" "), {"sigma8": 0.8}, "is not P(k)"),
        ("k [1/Mpc] P [(Mpc/h)^3]\n" + rows(" "), {}, "has both"),
        (rows(" ") + "60 nan\n", {}, "power.dat:61"),
        (rows(" "), {"sigma8": 50}, "raise cosmology.redshift"),
        (rows(" "), {"grid": 7}, "must be even"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_spectrum_that_cannot_be_right_is_refused(mote, text, keys, message):
    Path("power.dat").write_text(text)
    write_box(field(**{"grid": 8, "size": 100, "spectrum": "power.dat"} | keys))
    assert message in mote("check", "deck.yaml", status=2).stderr
