#include "app/commands/workloads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "io/support/yaml.hpp"
#include "kernels/core/errors.hpp"
#include "kernels/math/vec3.hpp"
#include "sim/base/names.hpp"
#include "sim/base/vectors.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

constexpr const char* built_in_lennard_jones = "lj: {cutoff: 2.5, epsilon: 1, sigma: 1}";
constexpr const char* typed_lennard_jones =
    "formula: {energy: 4*epsilon*((sigma/r)^12 - (sigma/r)^6), cutoff: 2.5, epsilon: 1, sigma: 1}";
/// The targets are the temperature and pressure at which the plain melt settles.
constexpr const char* constant_pressure =
    ", thermostat: {kind: nose_hoover, temperature: 0.7, damping: 0.5}, barostat: {pressure: 0.72, damping: "
    "5}";

std::string melt(int cells, int steps, const char* term = built_in_lennard_jones, const char* ensemble = "") {
  return fmt::format(R"(units: lj
system:
  lattice: {{kind: fcc, cells: [{0}, {0}, {0}], density: 0.8442}}
  velocities: {{temperature: 1.44}}
forces:
  {2}
run:
  - {{name: warm, steps: 1000, dt: 0.005}}
  - {{name: measure, steps: {1}, dt: 0.005{3}}}
)",
                     cells, steps, term, ensemble);
}

/// The standard workload's potential is LAMMPS's file, which is not ours to ship.
std::string copper_file() {
  const char* own = std::getenv("LAMMPS_POTENTIALS");
  for (const std::filesystem::path folder :
       {".", own != nullptr ? own : ".", "/usr/share/lammps/potentials"}) {
    std::error_code ignored;
    if (std::filesystem::exists(folder / "Cu_u3.eam", ignored)) return folder / "Cu_u3.eam";
  }
  return "Cu_u3.eam";
}

std::string copper(int cells, int steps) {
  return fmt::format(R"(units: metal
types: {{Cu: {{mass: 63.55}}}}
system:
  lattice: {{kind: fcc, cells: [{0}, {0}, {0}], constant: 3.615}}
  velocities: {{temperature: 1600}}
forces:
  eam: {2}
run:
  - {{name: warm, steps: 300, dt: 0.005}}
  - {{name: measure, steps: {1}, dt: 0.005}}
)",
                     cells, steps,
                     to_inline_yaml(Document::map().add("file", Document::text(copper_file()))));
}

std::string chains(int count, int steps) {
  return fmt::format(R"(units: lj
system:
  polymers: {{chains: {}, beads: 100, density: 0.8442, conformation: folded}}
  velocities: {{temperature: 1}}
forces:
  lj: {{cutoff: 1.12, shift: true, epsilon: 1, sigma: 1}}
  bonds: {{style: fene, k: 30, r0: 1.5, epsilon: 1, sigma: 1}}
  special: {{lj: [0, 1, 1]}}
run:
  - {{name: warm, steps: 1000, dt: 0.012, thermostat: &bath {{kind: langevin, temperature: 1, damping: 10}}}}
  - {{name: measure, steps: {}, dt: 0.012, thermostat: *bath}}
)",
                     count, steps);
}

/// Repeats a cube of 512 molecules. The accuracy is the error that OpenMM has at its tolerance of 5e-4.
std::string water(Vec3i copies, int steps) {
  return fmt::format(R"(units: real
system:
  molecules: {{model: spce, count: 512, box: [24.859, 24.859, 24.859]}}
  replicate: [{}, {}, {}]
  velocities: {{temperature: 300}}
forces:
  lj: {{cutoff: 9}}
  coulomb: {{accuracy: 6.3e-4}}
run:
  - {{name: melt, steps: 500, dt: 1, thermostat: {{kind: langevin, temperature: 300, damping: 50}}}}
  - {{name: warm, steps: 600, dt: 2, thermostat: &bath {{kind: langevin, temperature: 300, damping: 1000}}}}
  - {{name: measure, steps: {}, dt: 2, thermostat: *bath}}
output: {{log: {{every: never}}}}
)",
                     copies.x, copies.y, copies.z, steps);
}

std::string cluster(int bodies, int steps) {
  return fmt::format(R"(units: nbody
system:
  plummer: {{count: {}, masses: {{kind: salpeter}}}}
forces:
  gravity: {{method: direct, softening: 0.01}}
run:
  - {{name: warm, steps: 1, dt: 0.001}}
  - {{name: measure, steps: {}, dt: 0.001}}
)",
                     bodies, steps);
}

std::string big_cluster(int bodies, int steps) {
  return fmt::format(R"(units: nbody
system:
  plummer: {{count: {}}}
forces:
  gravity: {{method: fmm, accuracy: 4e-4, softening: 1e-4}}
run:
  - {{name: warm, steps: 1, dt: 0.001}}
  - {{name: measure, steps: {}, dt: 0.001}}
)",
                     bodies, steps);
}

/// The step is so short that every body takes it, so each step is a whole evaluation of force and jerk.
constexpr const char* hermite_cluster = R"(units: nbody
system:
  plummer: {count: 131072}
forces:
  gravity: {softening: 0.01}
run:
  - {name: measure, steps: 50, integrator: hermite, dt: 1.0e-8}
output: {log: {every: never}}
)";

/// The binaries' binding energies are 1 to 100 times a star's mean kinetic energy.
std::string collisional_cluster(const char* binaries = "") {
  return fmt::format(R"(units: nbody
system:
  plummer: {{count: 131072}}
{}forces:
  gravity: {{}}
run:
  - {{name: measure, time: 1, integrator: hermite}}
output: {{log: {{every: never}}}}
)",
                     binaries);
}

std::string planetary_system(const char* planets, const std::string& belt, int days, int steps) {
  return fmt::format(R"(units: solar
system:
  - bodies:
      - {{name: Sun, mass: 1, radius: 0.00465}}
{0}  - belt: {{{1}}}
forces:
  gravity: {{}}
run:
  - {{name: warm, steps: 100, dt: {2} day, integrator: hybrid, collisions: merge}}
  - {{name: measure, steps: {3}, dt: {2} day, integrator: hybrid, collisions: merge}}
output: {{log: {{every: never}}}}
)",
                     planets, belt, days, steps);
}

std::string planetesimals(int count, int steps) {
  return planetary_system(
      "",
      fmt::format(
          "count: {}, inner: 0.5, outer: 4, mass: 5 Mearth, e: 0.02, inclination: 0.6, density: 3 g/cm^3",
          count),
      6, steps);
}

/// The comets cross the orbits of the giant planets.
std::string comets() {
  constexpr const char* planets =
      R"(      - {mass: 1.66e-7, radius: 1.6e-5, a: 0.387, e: 0.206, inclination: 7, mean_anomaly: 141}
      - {mass: 2.45e-6, radius: 4.0e-5, a: 0.723, e: 0.007, inclination: 3.4, mean_anomaly: 278}
      - {mass: 3.04e-6, radius: 4.3e-5, a: 1, e: 0.017, mean_anomaly: 246}
      - {mass: 3.23e-7, radius: 2.3e-5, a: 1.524, e: 0.093, inclination: 1.8, mean_anomaly: 19}
      - {mass: 9.55e-4, radius: 4.7e-4, a: 5.204, e: 0.049, inclination: 1.3, mean_anomaly: 288}
      - {mass: 2.86e-4, radius: 3.9e-4, a: 9.54, e: 0.055, inclination: 2.5, mean_anomaly: 210}
      - {mass: 4.37e-5, radius: 1.7e-4, a: 19.19, e: 0.047, inclination: 0.8, mean_anomaly: 131}
      - {mass: 5.15e-5, radius: 1.6e-4, a: 30.08, e: 0.009, inclination: 1.8, mean_anomaly: 56}
)";
  return planetary_system(planets, "count: 1000000, inner: 2, outer: 40, slope: 1, e: 0.1, inclination: 3", 4,
                          20000);
}

struct ProteinRun {
  const char* name;
  const char* coordinates;
  int steps;
  int femtoseconds = 2;
  bool has_barostat = false;
  const char* vdw = "cutoff: 9";
};

/// The files are AMBER's, and are not part of Mote.
std::string protein(const std::filesystem::path& folder, const ProteinRun& run) {
  const auto file = [&](const std::string& name) {
    const std::filesystem::path nested = folder / run.name / name;
    return to_inline_yaml(Document::text(
        std::filesystem::absolute(std::filesystem::exists(nested) ? nested : folder / name).string()));
  };
  const std::string ensemble = fmt::format(
      "dt: {}, thermostat: {{kind: bussi, temperature: 300, damping: 1 ps}}{}", run.femtoseconds,
      run.has_barostat ? ", barostat: {kind: cell_rescaling, pressure: 1 bar, damping: 5 ps}" : "");
  return fmt::format(R"(units: real
system:
  topology: {0}
  coordinates: {1}
  velocities: {{temperature: 300}}
forces:
  lj: {{{2}}}
  coulomb: {{method: pme, accuracy: 6.3e-4}}
constraints: {{bonds: hydrogen}}
{3}run:
  - {{name: warm, steps: {4}, {5}}}
  - {{name: measure, steps: {6}, {5}}}
output: {{log: {{every: 1000}}}}
)",
                     file(run.name + std::string(".prmtop")), file(run.coordinates), run.vdw,
                     run.femtoseconds > 2 ? "hydrogen_mass: 3.024\n" : "", run.steps / 10, ensemble,
                     run.steps);
}

/// The bodies are 1 Mpc/h apart, and softened at a fortieth of that.
std::string cosmic_web(int grid) {
  return fmt::format(R"(units: galactic
cosmology: {{omega_m: 0.31, h: 0.68, redshift: 49}}
system:
  density_field: {{grid: {0}, size: {0} Mpc/h, eisenstein_hu: {{omega_b: 0.049, n_s: 0.965}}, sigma8: 0.826}}
forces:
  gravity: {{softening: 25 kpc/h}}
run: [{{redshift: 0}}]
)",
                     grid);
}

constexpr int endless = 1'000'000'000;
constexpr const char* constant_temperature =
    ", thermostat: {kind: nose_hoover, temperature: 0.7, damping: 0.5}";
constexpr const char* morse_pairs = "morse: {cutoff: 2.5, depth: 1, alpha: 5, r0: 1.122}";

int cells_for(int64_t atoms) {
  return static_cast<int>(std::lround(std::cbrt(static_cast<double>(atoms) / 4)));
}

std::string water_of_about(int64_t atoms) {
  const double cubes = static_cast<double>(atoms) / (3 * 512);
  const int x = std::max(1, static_cast<int>(std::lround(std::cbrt(cubes))));
  const int y = std::max(1, static_cast<int>(std::lround(std::sqrt(cubes / x))));
  return water({x, y, std::max(1, static_cast<int>(std::lround(cubes / x / y)))}, endless);
}

/// The method is left for Mote to choose.
std::string softened_cluster(int64_t bodies) {
  return fmt::format(R"(units: nbody
system:
  plummer: {{count: {}}}
forces:
  gravity: {{softening: 0.01}}
run:
  - {{name: warm, steps: 3, dt: 0.001}}
  - {{name: measure, steps: {}, dt: 0.001}}
)",
                     bodies, endless);
}

std::vector<Workload> workloads(bool on_gpu, const std::filesystem::path& proteins) {
  return {{"melt-32k", melt(20, on_gpu ? 50000 : 2000), true, true},
          {"melt-256k", melt(40, on_gpu ? 20000 : 500), true, false},
          {"melt-2m", melt(80, 4000), true, false},
          {"melt-20m", melt(171, 500), false, false},
          {"formula-256k", melt(40, 20000, typed_lennard_jones), false, false},
          {"formula-2m", melt(80, 4000, typed_lennard_jones), true, false},
          {"npt-256k", melt(40, 20000, built_in_lennard_jones, constant_pressure), false, false},
          {"npt-2m", melt(80, 4000, built_in_lennard_jones, constant_pressure), true, false},
          {"eam-32k", copper(20, on_gpu ? 20000 : 200), false, false},
          {"eam-256k", copper(40, 8000), false, false},
          {"eam-2m", copper(80, 1500), false, false},
          {"chain-32k", chains(320, on_gpu ? 20000 : 1000), false, true},
          {"chain-256k", chains(2560, 15000), true, false},
          {"water-25k", water({4, 2, 2}, on_gpu ? 15000 : 100), false, false},
          {"water-98k", water({4, 4, 4}, 7000), true, false},
          {"water-786k", water({8, 8, 8}, 1500), false, false},
          {"dhfr", protein(proteins, {"dhfr", "dhfr.inpcrd", on_gpu ? 10000 : 100}), false, false},
          {"dhfr-npt-4fs", protein(proteins, {"dhfr", "dhfr.inpcrd", on_gpu ? 10000 : 100, 4, true}), false,
           false},
          {"apoa1", protein(proteins, {"apoa1", "apoa1-filled.inpcrd", on_gpu ? 5000 : 30}), false, false},
          {"apoa1-npt-12",
           protein(proteins, {"apoa1", "apoa1-filled.inpcrd", on_gpu ? 5000 : 30, 2, true,
                              "cutoff: 12, switch: 10, switch_style: gromacs_force"}),
           false, false},
          {"gravity-16k", cluster(1 << 14, on_gpu ? 2000 : 20), false, true},
          {"gravity-1m", cluster(1 << 20, 10), true, false},
          {"fmm-128k", big_cluster(1 << 17, on_gpu ? 100 : 10), false, true},
          {"fmm-1m", big_cluster(1'000'000, 100), false, false},
          {"fmm-8m", big_cluster(8'000'000, 50), true, false},
          {"fmm-100m", big_cluster(100'000'000, 10), false, false},
          {"hermite-128k", hermite_cluster, true, false},
          {"cluster-128k", collisional_cluster(), false, false},
          {"binaries-128k", collisional_cluster("  binaries: {fraction: 0.1, min: 1.5e-7, max: 1.5e-5}\n"),
           false, false},
          {"disc-8k", planetesimals(8192, on_gpu ? 5000 : 20), false, false},
          {"disc-64k", planetesimals(65536, 500), false, false},
          {"comets-1m", comets(), false, false},
          {"web-256k", cosmic_web(64), false, false},
          {"web-17m", cosmic_web(256), false, false},
          {"web-134m", cosmic_web(512), false, false},
          {"render-1m",
           melt(63, 100) + "output: {render: {every: 10}}\nview: {color: speed, camera: {spin: 0.5}}\n",
           false, false}};
}

template <class Item>
std::vector<Item> pick(const std::vector<Item>& all, const std::vector<std::string>& names,
                       const char* what) {
  return mapped(names, [&](const std::string& name) {
    const auto found = std::ranges::find_if(all, [&](const Item& one) { return same_name(one.name, name); });
    if (found == all.end())
      throw InputError(
          fmt::format("unknown {} {}; {}", what, shown(name), suggestion(name, mapped(all, &Item::name))));
    return *found;
  });
}

}  // namespace

std::vector<Family> select_families(const std::vector<std::string>& names) {
  const std::vector<Family> all = {
      {"melt", [](int64_t count) { return melt(cells_for(count), endless); }},
      {"nvt",
       [](int64_t count) {
         return melt(cells_for(count), endless, built_in_lennard_jones, constant_temperature);
       }},
      {"npt",
       [](int64_t count) {
         return melt(cells_for(count), endless, built_in_lennard_jones, constant_pressure);
       }},
      {"morse", [](int64_t count) { return melt(cells_for(count), endless, morse_pairs); }},
      {"chain", [](int64_t count) { return chains(static_cast<int>(count / 100), endless); }},
      {"water", water_of_about},
      {"plummer", softened_cluster}};
  return names.empty() ? all : pick(all, names, "family");
}

std::vector<std::string> workload_names() {
  std::vector<std::string> names;
  for (const Workload& workload : workloads(true, ".")) names.push_back(workload.name);
  return names;
}

std::vector<Workload> select_workloads(const std::vector<std::string>& names, bool on_gpu,
                                       const std::string& proteins) {
  std::vector<Workload> all = workloads(on_gpu, proteins);
  if (!names.empty()) return pick(all, names, "workload");
  std::erase_if(
      all, [&](const Workload& one) { return !(on_gpu ? one.by_default_on_gpu : one.by_default_on_cpu); });
  return all;
}

}  // namespace mote
