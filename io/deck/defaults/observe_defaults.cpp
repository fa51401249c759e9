// Which keys go with which observable.
#include <set>

#include "io/deck/defaults/defaults.hpp"
#include "io/deck/schema/item_errors.hpp"
#include "io/folder/run_files.hpp"
#include "io/support/text_input.hpp"
#include "sim/base/names.hpp"

namespace mote {
namespace {

void name_observable(ObservableConfig& given, const ItemErrors& item, std::set<std::string>& files) {
  if (!given.name) {
    given.name =
        observable_names.at(static_cast<size_t>(given.kind)) + (given.group ? "_" + *given.group : "");
    if (given.between) *given.name += "_" + given.between->front() + "_" + given.between->back();
  }
  const std::string file = lowercase(*given.name + ".csv");
  item.add_if(file.find('/') != std::string::npos || file.size() > 200, "name",
              "this must serve as a file's name: no '/', and under 200 bytes");
  item.add_if(!files.insert(file).second || RunFiles::is_reserved(file), "",
              fmt::format("{} is the name of another output; give this one a name", shown(file)));
}

void check_observed_stages(const ObservableConfig& given, const Config& config, const ItemErrors& item) {
  if (!given.stages) return;
  item.add_if(given.stages->empty(), "stages", "name at least one stage, or leave this out for all");
  std::vector<std::string> names;
  for (const StageConfig& stage : config.run) names.push_back(stage.called(names.size()));
  for (const std::string& name : *given.stages) {
    if (names.empty() || std::find(names.begin(), names.end(), name) != names.end()) continue;
    item.add_if(true, "stages",
                fmt::format("there is no stage {}; {}", shown(name), suggestion(name, names)));
  }
}

void complete_observed_bins(ObservableConfig& given, const ItemErrors& item) {
  using Kind = ObservableKind;
  const Kind kind = given.kind;
  const bool is_profile = kind == Kind::profile || kind == Kind::radial_profile;
  const bool is_spectrum = kind == Kind::structure_factor;
  const int64_t bins = kind == Kind::radial_profile ? 24
                       : kind == Kind::profile      ? 50
                       : is_spectrum                ? 100
                                                    : 200;
  item.only_for(is_profile || is_spectrum || kind == Kind::rdf,
                "rdf, structure_factor, profile and radial_profile", "bins", given.bins, bins);
  item.only_for(is_profile, "profile and radial_profile", "min", given.min, {});
  item.only_for(is_profile || kind == Kind::rdf, "rdf, profile and radial_profile", "max", given.max, {});
  item.add_if(kind != Kind::profile && given.min && *given.min <= 0, "min", "this must be above 0");
  item.add_if(kind != Kind::profile && given.max && *given.max <= 0, "max", "this must be above 0");
  item.add_if(given.min && given.max && *given.min >= *given.max, "min", "this must be below max");
  item.only_for(is_spectrum, "structure_factor", "k_max", given.k_max, {});
  item.only_for(is_spectrum, "structure_factor", "vectors", given.vectors, 64);
  if (!is_spectrum) return;
  item.add_if(given.bins > 1000, "bins", "structure_factor takes at most 1000 bins");
  item.add_if(*given.bins * *given.vectors > 1'000'000, "vectors",
              "bins times vectors must be at most 1000000");
}

void complete_observed_kind(ObservableConfig& given, const Config& config, const ItemErrors& item) {
  using Kind = ObservableKind;
  const Kind kind = given.kind;
  item.only_for(kind != Kind::conservation, "the other kinds: only the whole system conserves anything",
                "group", given.group, {});
  item.only_for(kind == Kind::lagrangian_radii, "lagrangian_radii", "fractions", given.fractions,
                {{0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9}});
  item.only_for(kind == Kind::orbital_elements, "orbital_elements", "around", given.around, {});
  item.only_for(kind == Kind::rdf, "rdf", "between", given.between, {});
  item.add_if(given.between && given.group, "between", "give either this or group");
  item.only_for(kind == Kind::profile, "profile", "axis", given.axis, Axis::z);
  item.only_for(kind == Kind::self_scattering, "self_scattering", "k", given.k, {});
  item.add_if(kind == Kind::self_scattering && !given.k, "",
              "self_scattering needs k, a wave number such as that of the structure factor's peak");
  item.only_for(given.is_time_correlation(), "msd, self_scattering and velocity_autocorrelation", "molecules",
                given.molecules, {});
  const char* const with_volume = "pressure_tensor, stress_strain, density, rdf and profile";
  item.only_for(given.uses_volume(), with_volume, "area", given.area, {});
  item.only_for(given.uses_volume(), with_volume, "volume", given.volume, {});
  item.add_if(given.area && given.volume, "area", "give either this or volume");
  item.add_if(!config.forces.gravity && (kind == Kind::bound_mass || kind == Kind::orbital_elements), "kind",
              "this needs forces.gravity");
  item.add_if(!given.is_for_gravity() && config.merges(), "kind", "this cannot follow bodies that merge");
}

}  // namespace

void complete_observables(Config& config, std::vector<KeyError>& errors) {
  std::set<std::string> files = {RunFiles::mergers, lowercase(config.output.final_state.value_or(""))};
  for (size_t index = 0; index < config.observe.size(); ++index) {
    ObservableConfig& given = config.observe[index];
    const ItemErrors item{fmt::format("observe.{}", index), errors};
    name_observable(given, item, files);
    check_observed_stages(given, config, item);
    complete_observed_bins(given, item);
    complete_observed_kind(given, config, item);
  }
}

}  // namespace mote
