// Which keys go with which observable.
#include <set>

#include "io/deck/completion.hpp"
#include "io/deck/item_errors.hpp"
#include "io/output/run_folder.hpp"
#include "io/text_input.hpp"
#include "sim/names.hpp"

namespace mote {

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
