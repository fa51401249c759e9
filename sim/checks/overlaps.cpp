#include "sim/checks/overlaps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/vectors.hpp"
#include "sim/config/pair_styles.hpp"
#include "sim/engine/engine.hpp"
#include "sim/model/blow_up.hpp"
#include "sim/parameters/pair_table.hpp"
#include "sim/parameters/softenings.hpp"

namespace mote {
namespace {

/// At this distance the energy is about 250 epsilon, which no liquid reaches.
constexpr double overlap_in_sigmas = 0.7;

/// A potential that reaches only as far as an overlap: exactly the particles with an energy have one.
PairConfig overlap_detector(const PairTable& table, const System& system) {
  const std::vector<std::string>& types = system.type_names;
  PairConfig detector{.partial = true, .values = {{}, {}}};
  for (int32_t a = 0; a < table.types; ++a) {
    for (int32_t b = 0; b <= a; ++b) {
      const auto [epsilon, sigma] = table.first_vdw(a, b);
      // Some force fields give a hydrogen bond a wide but very shallow well, whose 250 epsilon are harmless.
      constexpr double usual_epsilon = 0.1;
      const double weakness =
          system.has_force_field ? std::pow(std::min(epsilon / usual_epsilon, 1.0), 1.0 / 12) : 1;
      if (epsilon * sigma > 0)
        detector.coefficients.push_back(
            {{types[a], types[b]}, {epsilon, sigma}, overlap_in_sigmas * sigma * weakness});
    }
  }
  return detector;
}

std::optional<std::string> vdw_overlaps(const ForcesConfig& forces, const System& system) {
  // The search takes as much memory as a run, which a login node may not have.
  constexpr int32_t most_searched = 5'000'000;
  if (system.size() > most_searched) return "the system is too large to search for overlapping particles";
  ForcesConfig detector{.special = forces.special};
  detector.pair(PairStyle::lj) = overlap_detector(resolve_pairs(*vdw_term_of(forces), system), system);
  if (detector.pair(PairStyle::lj)->coefficients.empty()) return std::nullopt;
  const std::unique_ptr<Device> cpu = make_cpu_device();
  std::vector<double> energies;
  try {
    Engine engine(*cpu, {&system, 1}, detector, units_of(UnitSystem::lj), {});
    engine.evaluate();
    energies = engine.particle_energies();
  } catch (const RunError& error) {
    return fmt::format("the run could not start: {}", error.what());
  } catch (const InputError&) {
    return "the system is too wide to search for overlapping particles";
  }
  const auto count = std::ranges::count_if(energies, [](double energy) { return energy != 0; });
  if (count == 0) return std::nullopt;
  const auto worst = static_cast<int32_t>(std::ranges::max_element(energies) - energies.begin());
  // The nearest particle of all may be bonded to this one, and so be no cause.
  State overlapping{.box = system.state.box};
  std::vector<int32_t> tags = indices_where(energies.size(), [&](int32_t tag) { return energies[tag] != 0; });
  overlapping.position = mapped(tags, [&](int32_t tag) { return system.state.position[tag]; });
  const auto [nearest, distance] =
      nearest_partner(overlapping, static_cast<int32_t>(std::ranges::find(tags, worst) - tags.begin()));
  const int32_t partner = nearest >= 0 ? tags[nearest] : worst;
  return fmt::format(
      "{} particles overlap another, closer than {} sigma, and the run will probably blow up; "
      "particles {} and {} are {:.4g} apart",
      count, overlap_in_sigmas, system.id[worst], system.id[partner], distance);
}

std::optional<std::string> coincident_bodies(const System& system) {
  const std::vector<Vec3d>& at = system.state.position;
  std::vector<int32_t> order = indices_below(system.size());
  std::stable_sort(order.begin(), order.end(), [&](int32_t a, int32_t b) {
    return std::tie(at[a].x, at[a].y, at[a].z) < std::tie(at[b].x, at[b].y, at[b].z);
  });
  const auto pair = std::adjacent_find(order.begin(), order.end(), [&](int32_t a, int32_t b) {
    return at[a] == at[b] && system.mass[a] + system.mass[b] > 0;
  });
  if (pair == order.end()) return std::nullopt;
  return fmt::format("particles {} and {} overlap exactly, and with no softening the run cannot start",
                     system.id[pair[0]], system.id[pair[1]]);
}

}  // namespace

std::vector<std::string> overlaps(const Config& config, const System& system) {
  std::optional<std::string> warning;
  // A first stage that limits its moves is there to remove overlaps.
  const ForcesConfig forces = config.first_forces();
  if (vdw_term_of(forces) != nullptr && (config.run.empty() || !config.run.front().max_move))
    warning = vdw_overlaps(forces, system);
  if (!warning && config.forces.gravity && Softenings(config.forces.gravity, system).distinct.back() == 0) {
    warning = coincident_bodies(system);
  }
  return warning ? std::vector{*warning} : std::vector<std::string>();
}

}  // namespace mote
