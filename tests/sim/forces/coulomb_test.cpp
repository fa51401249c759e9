#include <fmt/format.h>

#include <complex>

#include "io/job/set_up.hpp"
#include "kernels/math/upper_triangular.hpp"
#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

constexpr double coulomb_in_real = 332.06371;

/// The box is changed after packing, so the molecules lie anyhow. The charges add up to 2.
const char* const charged_brine = R"(units: real
box: {tilt: [3, -4, 2]}
system: {molecules: {model: tip3p, count: 100, box: [14, 16, 19], ions: {Na: 5, Cl: 3}}}
)";

/// Ewald's sum as the textbooks have it. The atoms of one molecule do not interact.
std::vector<Vec3d> plain_ewald_forces(const System& system) {
  constexpr double alpha = 0.32;
  const Box& box = system.state.box;
  const std::vector<Vec3d>& at = system.state.position;
  std::vector<Vec3d> fields(at.size());
  for (size_t pair = 0; pair < square(at.size()); ++pair) {
    const size_t i = pair / at.size();
    const size_t j = pair % at.size();
    for (int image = 0; image < 27 && i != j; ++image) {
      const Vec3d d =
          box.shortest(at[i] - at[j]) + box.shift({image % 3 - 1, image / 3 % 3 - 1, image / 9 - 1});
      const double x = alpha * norm(d);
      if (x > 5) continue;
      const double excluded = image == 13 && system.molecule[i] == system.molecule[j] ? 1 : 0;
      fields[i] += d * (system.charge[j] *
                        (std::erfc(x) + 2 * x * std::exp(-x * x) / std::sqrt(half_turn) - excluded) /
                        std::pow(norm(d), 3));
    }
  }
  for (int wave = 1; wave <= 23 * 23 * 23 / 2; ++wave) {
    const Vec3i turns =
        Vec3i{(wave - 1) % 23, (wave - 1) / 23 % 23, (wave - 1) / 23 / 23} - Vec3i{11, 11, 11};
    const Vec3d k =
        UpperTriangular::edges_of(box).inverse().transposed_times(turns.as<double>()) * (2 * half_turn);
    const double weight = 8 * half_turn / box.volume() * std::exp(-norm2(k) / square(2 * alpha)) / norm2(k);
    if (weight < 1e-14) continue;
    std::complex<double> sum;
    for (size_t j = 0; j < at.size(); ++j) sum += system.charge[j] * std::polar(1.0, -dot(k, at[j]));
    for (size_t i = 0; i < at.size(); ++i)
      fields[i] += k * (weight * (sum * std::polar(1.0, dot(k, at[i]))).imag());
  }
  for (size_t i = 0; i < at.size(); ++i) fields[i] = fields[i] * (coulomb_in_real * system.charge[i]);
  return fields;
}

double relative_rms_error(std::vector<Vec3d> forces, const std::vector<Vec3d>& exact) {
  for (size_t i = 0; i < forces.size(); ++i) forces[i] -= exact[i];
  return root_mean_square(forces) / root_mean_square(exact);
}

}  // namespace

DEVICE_TEST("PME is as accurate as it is asked to be, and measures that truly") {
  std::vector<Vec3d> exact;
  for (const double cutoff : {6.0, 11.0}) {
    for (const double accuracy : {1e-3, 1e-4, 1e-5, 1e-6}) {
      CAPTURE(cutoff, accuracy);
      const DeckRun run(
          device,
          fmt::format("{}forces: {{coulomb: {{cutoff: {}, accuracy: {}}}}}", charged_brine, cutoff, accuracy),
          {accuracy < 1e-5 ? Precision::full : Precision::mixed});
      if (exact.empty()) exact = plain_ewald_forces(run.system);
      const double error = relative_rms_error(run.engine.forces(), exact);
      CHECK(error < accuracy);
      CHECK(error > accuracy / 10);
      CHECK_THAT(run.engine.force_error().value().latest, WithinRel(error, 0.1));
    }
  }
}

DEVICE_TEST("PME's energy and virial do not depend on the splitting, even with a net charge") {
  std::vector<Measurement> results;
  for (const double cutoff : {5.0, 9.0, 16.0}) {
    DeckRun run(
        device,
        fmt::format(
            "{}forces: {{coulomb: {{cutoff: {}, accuracy: 1e-7}}, special: {{coulomb: [0, 0.4, 0]}}}}",
            charged_brine, cutoff),
        {Precision::full});
    results.push_back(run.engine.measure().front());
    const double scale = std::abs(results.front().potential());
    CHECK_THAT(results.back().potential(), WithinAbs(results.front().potential(), 1e-6 * scale));
    for (size_t k = 0; k < 6; ++k)
      CHECK_THAT(results.back().forces.virial[k], WithinAbs(results.front().forces.virial[k], 5e-6 * scale));
  }
}

DEVICE_TEST("a lone charge in its background has Wigner's energy and pressure") {
  const std::string deck =
      "units: lj\ntypes: {1: {charge: 3}}\nsystem: {lattice: {kind: sc, cells: [1, 1, 1], constant: 5}, "
      "position: [0.3, 0.1, 0]}\n"
      "forces: {coulomb: {cutoff: 2, accuracy: 1e-7, dielectric: 2}}";
  DeckRun run(device, deck, {Precision::full});
  const double energy = -2.837297479 * 9 / 2 / (2 * 5);
  const Measurement result = run.engine.measure().front();
  CHECK_THAT(result.potential(), WithinRel(energy, 1e-6));
  CHECK_THAT(result.forces.virial[1], WithinRel(energy / 3, 1e-5));
  CHECK_THAT(set_up(run.deck).warnings.at(0), contains("the charges add up to 3"));
}

DEVICE_TEST("the reaction field and the direct sum have their closed forms") {
  const bool is_direct = GENERATE(false, true);
  const Precision precision = GENERATE(Precision::mixed, Precision::full);
  // The shorter cutoff leaves out a water's own pairs.
  const double cutoff = GENERATE(7.0, 0.9);
  const std::string field = fmt::format("method: reaction_field, cutoff: {}, epsilon_rf: 50", cutoff);
  DeckRun run(device,
              fmt::format("{}forces: {{coulomb: {{{}}}, special: {{coulomb: [0, 0.25, 0]}}}}", charged_brine,
                          is_direct ? "method: direct" : field),
              {precision}, {"box.periodic=[]"});
  const System& system = run.system;
  const double k = is_direct ? 0 : 49.0 / 101 / std::pow(cutoff, 3);
  const double c = is_direct ? 0 : 1 / cutoff + k * square(cutoff);
  double energy = 0;
  for (int32_t i = 0; i < system.size(); ++i) {
    energy -= square(system.charge[i]) * c / 2;
    for (int32_t j = 0; j < i; ++j) {
      const double r = norm(system.state.position[i] - system.state.position[j]);
      const double factor = system.molecule[i] != system.molecule[j] ? 1
                            : system.type[i] == system.type[j]       ? 0.25
                                                                     : 0;
      const double far = factor < 1 ? factor / r : 0;
      energy +=
          system.charge[i] * system.charge[j] * (is_direct || r < cutoff ? factor / r + k * r * r - c : far);
    }
  }
  CHECK_THAT(run.engine.measure().front().potential(),
             WithinAbs(energy * coulomb_in_real, precision == Precision::mixed ? 1e-2 : 1e-8));
}

DEVICE_TEST("Lennard-Jones and Coulomb in one sweep are the two apart") {
  const std::string cores =
      GENERATE("cutoff: 2.5, tail: true", "cutoff: 1.8, shift: true", "cutoff: 2.2, switch: 1.5",
               "cutoff: 2.5, coefficients: [{types: [A, B], cutoff: 2}]");
  const auto staging = GENERATE(std::optional<size_t>(), std::optional<size_t>(0));
  CAPTURE(cores);
  const auto evaluated = [&](const std::vector<std::string>& changes) {
    DeckRun run(device,
                fmt::format(R"(units: lj
types: {{A: {{charge: 1}}, B: {{charge: -1}}, C: {{}}}}
system: {{polymers: {{chains: 12, beads: 9, density: 0.6, conformation: folded, pattern: [{{type: A}}, {{type: B}}, {{type: C}}]}}}}
forces: {{lj: {{epsilon: 1, sigma: 1, {}}}, coulomb: {{cutoff: 2.2}}, special: {{lj: [0, 0.3, 0.6], coulomb: [0.1, 0, 1]}}}})",
                            cores),
                {Precision::full, {.staging_bytes = staging}}, changes);
    return std::pair(run.engine.measure().front(), run.engine.forces());
  };
  const auto both = evaluated({});
  const auto charges = evaluated({"forces.lj=null"});
  auto sum = evaluated({"forces.coulomb=null"});
  for (size_t i = 0; i < sum.second.size(); ++i) sum.second[i] += charges.second[i];
  CHECK(max_distance(both.second, sum.second) < 1e-10);
  CHECK_THAT(named(both.first.forces.energies, "vdw"),
             WithinRel(named(sum.first.forces.energies, "vdw"), 1e-12));
  CHECK_THAT(both.first.potential(), WithinRel(sum.first.potential() + charges.first.potential(), 1e-12));
  CHECK_THAT(both.first.forces.whole_virial()[2],
             WithinRel(sum.first.forces.whole_virial()[2] + charges.first.forces.virial[2], 1e-11));
}

DEVICE_TEST("PME keeps its accuracy while the box grows") {
  DeckRun run(device, R"(units: real
system: {molecules: {model: spce, count: 27, density: 0.5 g/cm^3}, velocities: {temperature: 300}}
forces: {lj: {cutoff: 5}, coulomb: {accuracy: 1e-4}}
run: {steps: 1024, dt: 1, deform: {x: {engineering_rate: 1e-3}, xy: {engineering_rate: 1e-3}}})");
  run.run();
  CHECK(run.engine.force_error().value().worst < 1e-4);
}
