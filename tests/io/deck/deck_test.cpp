#include <fmt/format.h>

#include "io/deck/sections/reference.hpp"
#include "io/job/set_up.hpp"
#include "sim/text/quantity.hpp"
#include "sim/text/text_input.hpp"
#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

const std::string melt = R"(units: metal
types: {Ar: {mass: 39.948}}
system:
  lattice: {kind: fcc, cells: [3, 3, 3], constant: 5.3}
  type: Ar
forces:
  lj:
    cutoff: 8.5
    coefficients:
      - {types: [Ar, Ar], epsilon: 0.0103, sigma: 3.405}
run:
  - {name: warm, steps: 10, dt: 2 fs}
  - {time: 1e-1, dt: 0.004}
)";

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string error_of(const std::string& text, const std::vector<std::string>& changes = {}) {
  try {
    set_up(parse_deck(text, changes));
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace

TEST_CASE("quantities convert to each unit system") {
  const auto value = [](const char* text, UnitSystem units, Dimension dimension) {
    return parse_quantity(text).in(units_of(units), dimension);
  };
  CHECK(value("2 fs", UnitSystem::metal, dimensions::time) == 0.002);
  CHECK(value("0.3ps", UnitSystem::real, dimensions::time) == 300);
  CHECK(value("50 pc", UnitSystem::galactic, dimensions::length) == 0.05);
  CHECK(value("220 km/s", UnitSystem::galactic, dimensions::velocity) == 220);
  CHECK(value("1e-3", UnitSystem::lj, dimensions::time) == 0.001);
  CHECK_THAT(value("1 eV", UnitSystem::real, dimensions::energy), WithinRel(23.060548, 1e-7));
  CHECK_THAT(value("4.184 kJ / mol", UnitSystem::real, dimensions::energy), WithinRel(1, 1e-14));
  CHECK_THAT(value("977.79222 Myr", UnitSystem::galactic, dimensions::time), WithinRel(1, 1e-8));
  CHECK_THAT(value("29.784692 km/s", UnitSystem::solar, dimensions::velocity), WithinRel(6.2830666, 1e-7));
  CHECK_THAT(value("1.0e9 /s", UnitSystem::metal, {0, 0, -1}), WithinRel(1e-3, 1e-14));
  CHECK_THAT(value("6.6743e-11 m^3 kg^-1 s^-2", UnitSystem::galactic, dimensions::gravitational_constant),
             WithinRel(4.30091e-6, 2e-6));
}

TEST_CASE("the resolved deck holds the defaults and resolves to itself") {
  const std::string resolved = parse_deck(melt, {"run.warm.name='null'"}).resolved();
  CHECK_THAT(resolved, contains("shift: false") && contains("dt: 0.002") && contains("every: 100"));
  CHECK(parse_deck(resolved).resolved() == resolved);
}

TEST_CASE("a deck reads alike however it was saved") {
  const std::string text =
      GENERATE("\xEF\xBB\xBF" + melt, replaced(melt, "\n", "\r\n"), replaced(melt, "\n", "\r"),
               replaced(melt, "\n", "\n\t \n"), replaced(melt, "  ", "\t"),
               replaced(replaced(melt, "cutoff", "CutOff"), "fcc", "FCC"), "---\n" + melt + "---\n",
               replaced(melt, "{time: 1e-1, dt: 0.004}", "{<<: {dt: 0.004, time: 5}, time: 0.1}"),
               std::string(R"({"units": "metal", "types": {"Ar": {"mass": 39.948}},
"system": {"lattice": {"kind": "fcc", "cells": [3, 3, 3], "constant": 5.3}, "type": "Ar"},
"forces": {"lj": {"cutoff": 8.5, "coefficients": [{"types": ["Ar", "Ar"], "epsilon": 0.0103, "sigma": 3.405}]}},
"run": [{"name": "warm", "steps": 1e1, "dt": "2 fs"}, {"time": 0.1, "dt": 4e-3}]})"));
  CHECK(parse_deck(text).resolved() == parse_deck(melt).resolved());
}

TEST_CASE("overrides reach any key") {
  const Config config = parse_deck(melt, {"run.warm.steps=500", "run.1.time=null", "run.1.steps=7",
                                          "system.0.lattice.cells.2=9", "output.snapshots.every=5",
                                          "forces.lj.coefficients.sigma=0.3 nm"})
                            .config();
  CHECK(config.run[0].steps == 500);
  CHECK(config.run[1].steps == 7);
  CHECK(config.system[0].lattice->cells.z == 9);
  CHECK(config.output.snapshots->every.count == 5);
  CHECK(config.forces.pair(PairStyle::lj)->coefficients[0].values[1]->from == 3);
}

TEST_CASE("a deck's errors come together, each with its line and key") {
  const std::string error = error_of(
      replaced(replaced(replaced(melt, "cutoff", "cutof"), "fcc", "fccc"), "2 fs", "2 nm") + "units: lj\n");
  CHECK_THAT(error, contains("deck.yaml:8: forces.lj: unknown key 'cutof'; did you mean 'cutoff'?"));
  CHECK_THAT(error, contains("deck.yaml:4: system.lattice.kind: unknown value 'fccc'; did you mean 'fcc'?"));
  CHECK_THAT(error, contains("deck.yaml:12: run.0.dt: the unit is one of length, but this key takes time"));
  CHECK_THAT(error, contains("deck.yaml:14: the key 'units' is repeated; it is first at deck.yaml:1"));
  CHECK_THAT(error, !contains("required"));
}

TEST_CASE("each mistake is refused by name") {
  const auto [change, message] = GENERATE(table<std::string, std::string>({
      {"run.0.dt=-1", "run.0.dt: must be above 0"},
      {"run.0.dt=.nan", "expected a finite number"},
      {"run.0.dt=0,005", "write decimals with a point"},
      {"run.0={steps: 1, dt: 0,005}", "decimal comma"},
      {"system.lattice.cells=[3; 3; 3]", "not semicolons"},
      {"forces.lj.cutoff=8.5;", "does not use semicolons"},
      {"run.0.dt=2 fss", "did you mean 'fs'?"},
      {"run.0.steps=1.5", "expected a whole number"},
      {"run.0.time=3", "give exactly one of: steps, time"},
      {"run.1.dt=1e-300", "deck.yaml:13: run.1: this is 1e+299 steps"},
      {"run.1.name=warm", "used twice"},
      {"run.wram.steps=1", "no item 'wram'"},
      {"run.0.dt", "expected KEY.PATH=VALUE"},
      {"units=lj", "reduced units"},
      {"types=null", "type Ar has no mass"},
      {"types.Ar.mass=0", "massless"},
      {"system.lattice.cells=[3, 3]", "expected a list of 3"},
      {"system.lattice.cells=[1e6, 1e6, 1e6]", "deck.yaml:4: system.lattice: 4000000000000000000 particles"},
      {"system.lattice.constant=0.01", "deck.yaml:8: forces.lj.cutoff: the box is 0.03 wide"},
      {"system.position=[1e300, 0, 0]", "too far away"},
      {"system={file: missing.csv}", "cannot read missing.csv: No such file"},
      {"system.type={Ar: 0.5, 1: 0.2}", "must add up to 1"},
      {"forces.lj.coefficients.0.types=[Ar, Arr]", "no type 'Arr'; did you mean 'Ar'?"},
      {"forces.lj.coefficients=[]", "no coefficients are given for types [Ar, Ar]"},
      {"forces.lj=null", "at least one term"},
      {"forces.gravity={}", "no gravitational constant"},
      {"forces.gravity.G=1", "gravity needs open boundaries"},
      {"output.final=../final.csv", "file name alone"},
      {"output.final=log.csv", "another output"},
      {"output.final=final.mol2", "end the name in"},
  }));
  CHECK_THAT(error_of(melt, {change}), contains(message));
  CHECK_THAT(error_of(melt, {"forces.lj.tail=true", "box.periodic=[x]"}),
             contains("periodic along x, y and z"));
}

TEST_CASE("a deck past a limit is refused") {
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  for (int level = 1; level < 12; ++level) {
    bomb += fmt::format("a{1}: &a{1} [*a{0}, *a{0}, *a{0}, *a{0}, *a{0}, *a{0}, *a{0}, *a{0}]\n", level - 1,
                        level);
  }
  CHECK_THAT(error_of(bomb), contains("aliases expanded"));
  CHECK_THAT(error_of("a: &a [*a]"), contains("inside the value that it names"));
  CHECK_THAT(error_of("a: " + std::string(40, '[') + std::string(40, ']')), contains("nested more than"));
  CHECK_THAT(error_of(", units: lj"), contains("stray ','"));
  CHECK_THAT(error_of(melt + "---\n" + melt), contains("deck.yaml:15: a deck is one YAML document"));
  CHECK_THAT(error_of("a: " + std::string(100000, '[')), contains("deck.yaml:"));
  CHECK_THAT(error_of(std::string(5 << 20, '\n')), contains("at most"));
  CHECK_THAT(error_of(""), contains("empty"));
  CHECK_THAT(error_of("My melt\n" + melt), contains("If line 1 is a title"));
  CHECK_THAT(error_of("units: [lj\nseed: 1\n"), contains("not valid YAML"));
  CHECK_THAT(error_of("forces:\n  lj:\n\tcutoff: 1\n"),
             contains("deck.yaml:3: the deck is indented with both"));
}

TEST_CASE("the deck reference in docs is current") {
  std::ifstream page = open_input(MOTE_SOURCE_DIR "/docs/deck-reference.md");
  INFO("run: build/mote schema --markdown > docs/deck-reference.md");
  CHECK(std::string(std::istreambuf_iterator<char>(page), {}) == deck_reference());
}
