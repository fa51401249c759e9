// Which keys go with which integrator.
#include "io/deck/defaults/defaults.hpp"
#include "sim/config/output_plan.hpp"
#include "sim/keys/item_errors.hpp"

namespace mote {
namespace {

void complete_stage(const Config& config, StageConfig& stage, const ItemErrors& errors) {
  const IntegratorKind& method = stage.method();
  complete_material_stage(config, stage, errors);
  errors.add_if(!stage.dt && !stage.is_adaptive(), "", "the key 'dt' is required. The time step.");
  errors.add_if(stage.thermostat && !units_of(config.units).thermal, "thermostat", no_temperature);
  errors.only_for(method.takes("eta"), "hermite; block steps have blocks.eta", "eta", stage.eta, 0.01);
  errors.only_for(method.takes("epsilon"), "ias15", "epsilon", stage.epsilon, 1e-9);
  errors.only_for(method.takes("allow_unresolved"), "whfast", "allow_unresolved", stage.allow_unresolved, {});
  errors.only_for(config.forces.only_gravity(), "gravity alone", "max_energy_error", stage.max_energy_error,
                  {});
  errors.only_for(method.takes("blocks"), "leapfrog", "blocks", stage.blocks, {});
  errors.add_if(stage.thermostat && (stage.is_high_accuracy() || stage.blocks), "thermostat",
                "a thermostat needs plain verlet");
  const UntilConfig until = stage.until.value_or(UntilConfig{});
  const bool merges = stage.collisions == Collisions::merge;
  for (const auto& [key, is_used] : {std::pair{"integrator", stage.is_high_accuracy()},
                                     {"blocks", stage.blocks.has_value()},
                                     {"collisions", merges},
                                     {"until", until.escape || until.encounter}}) {
    errors.add_if(is_used && !config.forces.only_gravity(), key,
                  "this is for gravity alone, with no short-range term");
  }
  errors.add_if(method.needs_central_mass && !config.forces.gravity, "integrator",
                method.name.value + " needs forces.gravity");
  errors.add_if(stage.is_high_accuracy() && config.forces.gravity &&
                    config.forces.gravity->method == GravityMethod::fmm,
                "integrator", "this method needs direct summation, and the deck asks for fmm");
  errors.add_if(until.bodies && !merges, "until.bodies", "bodies become fewer only with collisions: merge");
  errors.add_if(stage.until && !until.escape && !until.encounter && !until.bodies && !until.energy_error,
                "until", "give a condition: escape, encounter, bodies or energy_error");
  const std::optional<SnapshotsConfig> trajectory = trajectory_of(config);
  errors.add_if(merges && trajectory && trajectory->format == SnapshotFormat::h5md, "collisions",
                "an H5MD trajectory cannot lose particles; use output.snapshots.format: gadget");
}

}  // namespace

void complete_stages(Config& config, std::vector<KeyError>& errors) {
  for (size_t index = 0; index < config.run.size(); ++index) {
    complete_stage(config, config.run[index], {fmt::format("run.{}", index), errors});
  }
  if (config.is_high_accuracy() && config.forces.gravity)
    config.forces.gravity->method = GravityMethod::direct;
}

}  // namespace mote
