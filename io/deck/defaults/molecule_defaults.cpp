// Which keys go with constraints and the builder of molecules.
#include <fmt/format.h>

#include "io/deck/defaults/defaults.hpp"
#include "sim/base/names.hpp"
#include "sim/keys/item_errors.hpp"
#include "sim/structure/water_models.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

void check_solutes(const Config& config, size_t index, const ItemErrors& item) {
  const PartConfig& part = config.system[index];
  std::vector<std::string> earlier;
  for (size_t k = 0; k < index; ++k) earlier.push_back(config.system[k].name.value_or(std::to_string(k)));
  for (const std::string& name : part.molecules->around) {
    const auto found = std::ranges::find(earlier, name);
    if (found == earlier.end()) {
      item.add_if(true, "around",
                  fmt::format("no earlier part is named {}; {}", shown(name), suggestion(name, earlier)));
    } else {
      item.add_if(!config.system[found - earlier.begin()].rotate.empty(), "around",
                  "a solute cannot be rotated");
    }
  }
  item.add_if(part.position != Vec3d{} || !part.rotate.empty() || part.replicate != Vec3<int64_t>{1, 1, 1},
              "around", "the solvent would no longer fit its solute if it were moved, rotated or replicated");
}

void complete_filling(Config& config, size_t index, const ItemErrors& item) {
  MoleculesConfig& molecules = *config.system[index].molecules;
  const bool is_solvent = !molecules.around.empty();
  item.add_if(!is_atomic(config.units), "", "this builder needs real or metal units");
  item.add_if(config.system[index].type.has_value(), "",
              "the part's 'type' would replace the molecules' own types");
  item.only_for(is_solvent, "a solvent, which has 'around'", "padding", molecules.padding, {});
  item.add_if(molecules.padding && molecules.box, "padding", "give either this or box");
  const bool has_room = is_solvent || molecules.box;
  if (molecules.model && !molecules.density && !(molecules.count && has_room) && is_atomic(config.units))
    molecules.density = {liquid_water_density, true, "1 g/cm^3"};
  const int given = (molecules.count ? 1 : 0) + (molecules.density ? 1 : 0) + (has_room ? 1 : 0);
  item.add_if(
      given != 2, "",
      is_solvent ? "give exactly one of: count, density" : "give exactly two of: count, density, box");
  if (is_solvent) check_solutes(config, index, item);
  if (molecules.model && !config.constraints) config.constraints.emplace();
}

void complete_topology(Config& config, const PartConfig& part, const ItemErrors& item) {
  const TopologyInputs& inputs = part.inputs;
  item.add_if(part.tip4p && (!part.file || !is_atomic(config.units)), "tip4p",
              "this is only for a file, in real or metal units");
  if (!part.topology) {
    return item.add_if(
        !part.further_files().empty() || !inputs.define.empty() || !inputs.include.empty(), "",
        "coordinates, parameters, define, include, restraint_reference and names are only for a topology");
  }
  item.add_if(!inputs.coordinates, "", "a topology needs 'coordinates'");
  item.add_if(config.units != UnitSystem::real, "topology", "a topology needs units: real");
  item.add_if(part.type.has_value(), "type", "this would replace the topology's own types");
  item.add_if(part.split_molecules == SplitMolecules::cut, "split_molecules",
              "a topology's molecules cannot be cut");
  item.add_if(config.forces.special.has_value(), "topology",
              "a topology has its own exclusions and 1-4 pairs; leave out forces.special");
  if (!config.constraints && config.units == UnitSystem::real) config.constraints.emplace();
}

}  // namespace

void complete_molecules(Config& config, std::vector<KeyError>& errors) {
  for (size_t index = 0; index < config.system.size(); ++index) {
    complete_topology(config, config.system[index], {fmt::format("system.{}", index), errors});
    if (config.system[index].molecules)
      complete_filling(config, index, {fmt::format("system.{}.molecules", index), errors});
  }
  const bool knows_hydrogens = is_atomic(config.units) && !config.forces.only_gravity();
  constexpr const char* not_atomic =
      "hydrogens are known by their mass, so this needs real or metal units, and a short-range term";
  ItemErrors{"hydrogen_mass", errors}.add_if(config.hydrogen_mass && !knows_hydrogens, "", not_atomic);
  if (!config.constraints) return;
  const ItemErrors item{"constraints", errors};
  item.add_if(!knows_hydrogens, "", not_atomic);
  item.only_for(config.constraints->water, "rigid water", "oh", config.constraints->oh, {});
  item.only_for(config.constraints->water, "rigid water", "hoh", config.constraints->hoh, {});
}

}  // namespace mote
