#include "sim/sanity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "sim/blow_up.hpp"
#include "sim/engine.hpp"
#include "sim/forces/lennard_jones_term.hpp"
#include "sim/forces/softenings.hpp"

namespace mote {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
/// Here the energy is about 250 epsilon, which no liquid reaches.
constexpr double overlap_in_sigmas = 0.7;

struct TimeScale {
  double value;
  const char* name;
  double shortest_step;  ///< These three are in units of the scale.
  double usual_step;
  double longest_step;
};

TimeScale collision_time(const LennardJonesConfig& lj, const System& system, const Units& units) {
  const LennardJonesTable table = resolve_lennard_jones(lj, system);
  std::vector<double> lightest(table.types, infinity);
  for (int32_t i = 0; i < system.size(); ++i) {
    lightest[system.type[i]] = std::min(lightest[system.type[i]], system.mass[i]);
  }
  double shortest = infinity;
  for (int32_t a = 0; a < table.types; ++a) {
    for (int32_t b = 0; b < table.types; ++b) {
      const LennardJonesPair& pair = table.at(a, b);
      if (pair.epsilon == 0 || lightest[b] == infinity) continue;
      shortest = std::min(shortest, pair.sigma * std::sqrt(lightest[a] * units.mv2_to_energy / pair.epsilon));
    }
  }
  return {shortest, "sigma sqrt(m / epsilon)", 2e-5, 0.005, 0.03};
}

TimeScale dynamical_time(const GravityConfig& gravity, const System& system) {
  const double mass = std::accumulate(system.mass.begin(), system.mass.end(), 0.0);
  if (mass == 0 || system.size() < 2) return {infinity};
  Vec3d center;
  for (int32_t i = 0; i < system.size(); ++i) center += system.state.position[i] * (system.mass[i] / mass);
  std::vector<double> radii(system.size());
  for (int32_t i = 0; i < system.size(); ++i) radii[i] = norm(system.state.position[i] - center);
  const auto median = radii.begin() + system.size() / 2;
  std::nth_element(radii.begin(), median, radii.end());
  const double radius = std::max(*median, gravity.softening);
  return {std::sqrt(radius * radius * radius / (gravity.constant.value() * mass)), "sqrt(r^3 / G M)", 1e-8,
          0.01, 0.5};
}

/// A potential that reaches only as far as an overlap: exactly the particles with an energy have one.
ForcesConfig overlap_detector(const LennardJonesTable& table, const std::vector<std::string>& types) {
  LennardJonesConfig detector{.cutoff = 0, .mixing = Mixing::none};
  for (const LennardJonesPair& pair : table.pairs) {
    if (pair.epsilon > 0) detector.cutoff = std::max(detector.cutoff, overlap_in_sigmas * pair.sigma);
  }
  for (int32_t a = 0; a < table.types; ++a) {
    for (int32_t b = 0; b <= a; ++b) {
      const LennardJonesPair& pair = table.at(a, b);
      detector.coefficients.push_back({{types[a], types[b]},
                                       pair.epsilon,
                                       pair.sigma,
                                       pair.epsilon > 0 ? overlap_in_sigmas * pair.sigma : detector.cutoff});
    }
  }
  return {.lj = detector};
}

std::optional<std::string> overlapping_cores(const LennardJonesConfig& lj, const System& system) {
  // The search takes as much memory as a run, which a login node may not have.
  constexpr int32_t most_searched = 5'000'000;
  if (system.size() > most_searched) {
    return fmt::format("overlaps are not looked for among more than {} particles", most_searched);
  }
  const ForcesConfig detector = overlap_detector(resolve_lennard_jones(lj, system), system.type_names);
  if (detector.lj->cutoff == 0) return std::nullopt;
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
  const auto count =
      std::count_if(energies.begin(), energies.end(), [](double energy) { return energy != 0; });
  if (count == 0) return std::nullopt;
  const auto worst =
      static_cast<int32_t>(std::max_element(energies.begin(), energies.end()) - energies.begin());
  const auto [partner, distance] = nearest_partner(system.state, worst);
  return fmt::format(
      "{} particles overlap another, closer than {} sigma, and the run will probably blow up; "
      "particles {} and {} are {:.4g} apart",
      count, overlap_in_sigmas, system.id[worst], system.id[partner], distance);
}

std::optional<std::string> coincident_bodies(const System& system) {
  const std::vector<Vec3d>& at = system.state.position;
  std::vector<int32_t> order(system.size());
  std::iota(order.begin(), order.end(), 0);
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

std::vector<std::string> doubtful_time_steps(const Config& config, const System& system) {
  const Units& units = units_of(config.units);
  TimeScale scale{infinity};
  if (config.forces.gravity) scale = dynamical_time(*config.forces.gravity, system);
  if (config.forces.lj) {
    const TimeScale collisions = collision_time(*config.forces.lj, system, units);
    if (collisions.value < scale.value) scale = collisions;
  }
  std::vector<std::string> warnings;
  for (size_t index = 0; index < config.run.size() && std::isnormal(scale.value); ++index) {
    // An adaptive stage's dt, and that of block steps, is only the longest.
    if (config.run[index].is_adaptive() || config.run[index].blocks) continue;
    const double dt = config.run[index].dt.value();
    if (dt >= scale.shortest_step * scale.value && dt <= scale.longest_step * scale.value) continue;
    const std::string unit = units.time_name.empty() ? "" : fmt::format(" {}", units.time_name);
    warnings.push_back(
        fmt::format("run.{}.dt: a time step of {:g}{} is very {} for this system, whose time scale {} is "
                    "{:.3g}{}; a usual step is {:.2g}{}. Check the units",
                    index, dt, unit, dt > scale.usual_step * scale.value ? "long" : "short", scale.name,
                    scale.value, unit, scale.usual_step * scale.value, unit));
  }
  return warnings;
}

std::vector<std::string> overlaps(const Config& config, const System& system) {
  std::optional<std::string> warning;
  if (config.forces.lj) warning = overlapping_cores(*config.forces.lj, system);
  if (!warning && config.forces.gravity && Softenings(config.forces.gravity, system).distinct.back() == 0) {
    warning = coincident_bodies(system);
  }
  return warning ? std::vector{*warning} : std::vector<std::string>();
}

}  // namespace mote
