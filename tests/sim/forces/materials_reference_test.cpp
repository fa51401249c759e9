#include <fmt/format.h>

#include "io/support/yaml.hpp"
#include "tests/support/reference_checks.hpp"

using namespace mote;
using namespace mote::test;

DEVICE_TEST("metals, silicon and chains have LAMMPS's forces and trajectories") {
  if (!has_reference()) return;
  using Case = std::pair<std::string, std::string>;
  const Case which =
      GENERATE(Case{"eam-cu", "eam: {file: 'HERE/Cu_u3.eam'}"},
               Case{"eam-alloy-cuni", "eam: {file: 'HERE/CuNi.eam.alloy', elements: ELEMENTS}"},
               Case{"eam-fs-alfe", "eam: {file: 'HERE/AlFe_mm.eam.fs', elements: ELEMENTS}"},
               Case{"eam-fs-nialh", "eam: {file: 'HERE/NiAlH_jea.eam.fs', elements: ELEMENTS}"},
               Case{"si-sw", "sw: {file: 'HERE/Si.sw'}"},
               Case{"si-tersoff", "tersoff: {file: 'HERE/Si.tersoff', elements: ELEMENTS}"},
               Case{"kremer-grest",
                    "lj: {epsilon: 1, sigma: 1, cutoff: 1.122462048309373, shift: true}, special: {lj: [0, "
                    "1, 1]}, bonds: {style: fene, k: 30, r0: "
                    "1.5, epsilon: 1, sigma: 1}"});
  const Precision precision = GENERATE(Precision::mixed, Precision::full);
  const auto staging = GENERATE(std::optional<size_t>(), std::optional<size_t>(0));
  CAPTURE(which.first, precision, staging.has_value());
  const std::filesystem::path folder = reference("md/" + which.first);
  const Document expected = read_yaml(folder / "expected.yaml");
  std::string terms = which.second;
  if (const size_t at = terms.find("HERE"); at != std::string::npos) terms.replace(at, 4, folder.string());
  if (const size_t at = terms.find("ELEMENTS"); at != std::string::npos)
    terms.replace(at, 8,
                  to_inline_yaml(*expected.find("force_field")->find("pair")->find("type_to_element")));
  DeckRun run(device,
              fmt::format("units: {}\nsystem: {{file: '{}'}}\nforces: {{{}}}\nrun: {{steps: 100, dt: {}}}",
                          expected.scalar_at({"units", "name"}), (folder / "structure.data").string(), terms,
                          number_at(expected, "after100.dt")),
              {precision, {.staging_bytes = staging}});
  check_against(run, expected, folder / "forces.csv", 1e-4);
  const State end = run.run();
  const Table after(folder / "after100.csv");
  const bool mixed = precision == Precision::mixed;
  CHECK(max_distance(end.position, after.vectors("")) < (mixed ? 1e-3 : 1e-9));
  CHECK(max_distance(end.velocity, after.vectors("v")) < (mixed ? 2e-2 : 1e-7));
  CHECK_THAT(named(run.samples.back().columns, "potential"),
             WithinRel(number_at(expected, "after100.potential_end"), mixed ? 1e-5 : 1e-10));
}

DEVICE_TEST("the copper benchmark starts with the energy and pressure of LAMMPS's log") {
  if (!has_reference()) return;
  DeckRun run(device,
              fmt::format(R"(units: metal
types: {{1: {{mass: 63.55}}}}
system: {{lattice: {{kind: fcc, constant: 3.615, cells: [20, 20, 20]}}, velocities: {{temperature: 1600}}}}
forces: {{eam: {{file: '{}'}}}}
run: {{steps: 0, dt: 0.005}})",
                          reference("md/eam-cu/Cu_u3.eam").string()),
              {Precision::full});
  run.run();
  const Document log = read_yaml(reference("md/ensembles.yaml"));
  for (const std::string column : {"potential", "total", "pressure"})
    CHECK_THAT(named(run.samples.front().columns, column),
               WithinRel(number_at(log, "lammps_bench_eam_cu.step0." + column), 1e-7));
}
