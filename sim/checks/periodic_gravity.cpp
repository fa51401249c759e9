#include "sim/checks/periodic_gravity.hpp"

#include <fmt/format.h>

#include <numeric>

#include "kernels/core/errors.hpp"
#include "sim/config/observable_kind.hpp"
#include "sim/config/term_kind.hpp"

namespace mote {
namespace {

void refuse_if_periodic(bool is_used, const std::string& key) {
  if (is_used)
    throw KeyError(key,
                   "this cannot go with gravity in a periodic box. For open space, set box: {periodic: []}");
}

/// The expansion is that of the cosmology, so bodies of another density would grow at the wrong rate.
void check_mean_density(const Config& config, const System& system) {
  const double density =
      std::accumulate(system.mass.begin(), system.mass.end(), 0.0) / system.state.box.volume();
  const double wanted = config.cosmology.value().omega_m;
  const double found = wanted * density /
                       config.forces.background.value().mean_density(config.gravitational_constant().value());
  if (std::abs(found / wanted - 1) < 3e-3) return;
  const bool is_in_megaparsecs = std::abs(found / wanted / 1e9 - 1) < 0.01;
  throw KeyError(
      "cosmology.omega_m",
      fmt::format("this is {:g}, but the bodies' mean density gives {:.4g}. {}", wanted, found,
                  is_in_megaparsecs
                      ? "The file's lengths seem to be in Mpc/h: give its part units: {length: Mpc}"
                      : "Check their masses, the box and the units"));
}

}  // namespace

void check_periodic_gravity(const Config& config, const System& system) {
  const Box& box = system.state.box;
  if (config.cosmology && !box.fully_periodic())
    throw KeyError("cosmology",
                   "a comoving run needs a box that is periodic along x, y and z; give box.size");
  if (!config.forces.has_periodic_gravity(box)) return;
  if (units_of(config.units).thermal || !config.forces.only_gravity())
    throw KeyError(
        "forces.gravity",
        "beside short-range terms, or in units with a temperature, gravity needs open boundaries: set "
        "box: {periodic: []}");
  for (const TermKind* kind : kinds_in(config.forces))
    refuse_if_periodic(kind->key() != "gravity", "forces." + kind->key());
  for (size_t index = 0; index < config.run.size(); ++index) {
    const StageConfig& stage = config.run[index];
    const UntilConfig until = stage.until.value_or(UntilConfig{});
    for (const auto& [key, is_used] : {std::pair{"integrator", stage.is_high_accuracy()},
                                       {"forces", stage.forces.has_value()},
                                       {"collisions", stage.merges()},
                                       {"remove", stage.remove.has_value()},
                                       {"log_encounters", stage.log_encounters.has_value()},
                                       {"mass_loss", stage.mass_loss.has_value()},
                                       {"until", until.escape || until.encounter}})
      refuse_if_periodic(is_used, fmt::format("run.{}.{}", index, key));
  }
  for (size_t index = 0; index < config.observe.size(); ++index)
    refuse_if_periodic(!config.observe[index].info().suits_periodic_gravity,
                       fmt::format("observe.{}.kind", index));
  refuse_if_periodic(config.output.snapshots && config.output.snapshots->has(SnapshotField::stress),
                     "output.snapshots.fields");
  if (config.cosmology) check_mean_density(config, system);
}

}  // namespace mote
