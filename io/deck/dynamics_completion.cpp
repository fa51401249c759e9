// Which keys go with which external potential, integrator and observable.
#include <fmt/format.h>

#include <set>

#include "io/deck/completion.hpp"
#include "io/output/run_folder.hpp"
#include "io/text_input.hpp"
#include "sim/names.hpp"
#include "sim/schedule.hpp"

namespace mote {
namespace {

/// Collects the errors of one item of a list.
struct ItemErrors {
  std::string item;
  std::vector<KeyError>& errors;

  void add_if(bool is_wrong, const std::string& key, const std::string& message) const {
    if (is_wrong) errors.emplace_back(key.empty() ? item : item + "." + key, message);
  }

  /// For a key that only some kinds have. Without a default, they need it.
  template <class T>
  void only_for(bool applies, const char* kinds, const char* key, std::optional<T>& value,
                const std::type_identity_t<std::optional<T>>& fallback) const {
    add_if(value && !applies, key, fmt::format("this is only for {}", kinds));
    if (applies && !value) value = fallback;
  }
};

void complete_stage(const Config& config, StageConfig& stage, const ItemErrors& errors) {
  errors.add_if(!stage.dt && !stage.is_adaptive(), "", "the key 'dt' is required. The time step.");
  errors.add_if(stage.thermostat && !units_of(config.units).thermal, "thermostat", no_temperature);
  errors.only_for(stage.integrator == IntegratorKind::hermite, "hermite; block steps have blocks.eta", "eta",
                  stage.eta, 0.01);
  errors.only_for(stage.integrator == IntegratorKind::ias15, "ias15", "epsilon", stage.epsilon, 1e-9);
  errors.only_for(!stage.is_high_accuracy(), "leapfrog", "blocks", stage.blocks, {});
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
  errors.add_if(stage.integrator == IntegratorKind::whfast && !config.forces.gravity, "integrator",
                "whfast needs forces.gravity");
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

void complete_external(const Config& config, std::vector<KeyError>& errors) {
  for (size_t index = 0; index < config.forces.external.size(); ++index) {
    const ExternalConfig& given = config.forces.external[index];
    const ItemErrors item{fmt::format("forces.external.{}", index), errors};
    const bool is_disc = given.kind == ExternalKind::miyamoto_nagai;
    const bool is_logarithmic = given.kind == ExternalKind::logarithmic;
    const auto check = [&](const char* key, const std::optional<double>& value, bool applies,
                           bool is_needed) {
      item.add_if(value && !applies, key, "this kind of potential has no such key");
      item.add_if(!value && applies && is_needed, "", fmt::format("this kind of potential needs '{}'", key));
    };
    check("mass", given.mass, !is_logarithmic, true);
    check("scale", given.scale, !is_disc && given.kind != ExternalKind::point_mass, !is_logarithmic);
    check("a", given.a, is_disc, true);
    check("b", given.b, is_disc, true);
    check("speed", given.speed, is_logarithmic, true);
    check("q", given.flattening, is_logarithmic, false);
    item.add_if(given.scale == 0 && given.kind == ExternalKind::nfw, "scale", "this must be above zero");
    item.add_if(!config.forces.gravity && !config.gravitational_constant(), "",
                "these units have no gravitational constant: give forces.gravity.G");
  }
}

void complete_stages(Config& config, std::vector<KeyError>& errors) {
  for (size_t index = 0; index < config.run.size(); ++index) {
    complete_stage(config, config.run[index], {fmt::format("run.{}", index), errors});
  }
  if (config.is_high_accuracy() && config.forces.gravity)
    config.forces.gravity->method = GravityMethod::direct;
}

void complete_observables(Config& config, std::vector<KeyError>& errors) {
  using Kind = ObservableKind;
  std::set<std::string> files = {RunFolder::mergers, lowercase(config.output.final_state.value_or(""))};
  for (size_t index = 0; index < config.observe.size(); ++index) {
    ObservableConfig& given = config.observe[index];
    const ItemErrors item{fmt::format("observe.{}", index), errors};
    if (!given.name)
      given.name =
          observable_names.at(static_cast<size_t>(given.kind)) + (given.group ? "_" + *given.group : "");
    const std::string file = lowercase(*given.name + ".csv");
    item.add_if(file.find('/') != std::string::npos || file.size() > 200, "name",
                "this must serve as a file's name: no '/', and under 200 bytes");
    item.add_if(!files.insert(file).second || RunFolder::is_reserved(file), "",
                fmt::format("{} is the name of another output; give this one a name", shown(file)));
    item.only_for(given.kind != Kind::conservation,
                  "the other kinds: only the whole system conserves anything", "group", given.group, {});
    item.only_for(given.kind == Kind::lagrangian_radii, "lagrangian_radii", "fractions", given.fractions,
                  {{0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9}});
    item.only_for(given.kind == Kind::radial_profile, "radial_profile", "bins", given.bins, 24);
    item.only_for(given.kind == Kind::radial_profile, "radial_profile", "min", given.min, {});
    item.only_for(given.kind == Kind::radial_profile, "radial_profile", "max", given.max, {});
    item.only_for(given.kind == Kind::orbital_elements, "orbital_elements", "around", given.around, {});
    item.add_if(given.min && given.max && *given.min >= *given.max, "min", "this must be below max");
    item.add_if(
        !config.forces.gravity && (given.kind == Kind::bound_mass || given.kind == Kind::orbital_elements),
        "kind", "this needs forces.gravity");
  }
}

}  // namespace mote
