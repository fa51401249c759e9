#include <fmt/format.h>

#include <numbers>

#include "io/deck/completion.hpp"
#include "io/formats/formats.hpp"

namespace mote {
namespace {

void complete_part(PartConfig& part, const std::string& key, const Units& units,
                   std::vector<KeyError>& errors) {
  if (part.lattice && part.lattice->kind == LatticeKind::hcp) {
    part.lattice->c_over_a = part.lattice->c_over_a.value_or(std::sqrt(8.0 / 3));
  } else if (part.lattice && part.lattice->c_over_a) {
    errors.emplace_back(key + ".lattice.c_over_a", "only hcp has this ratio");
  }
  if (part.plummer && !units.si) {
    part.plummer->mass = part.plummer->mass.value_or(1);
    part.plummer->scale = part.plummer->scale.value_or(3 * std::numbers::pi / 16);
  } else if (part.plummer && !(part.plummer->mass && part.plummer->scale)) {
    errors.emplace_back(key + ".plummer", "in physical units, both 'mass' and 'scale' are required");
  }
  if (part.frame && (!part.file || format_of(*part.file) != FileFormat::h5md)) {
    errors.emplace_back(key + ".frame", "only an H5MD trajectory has frames");
  }
  if (part.velocities && !units.thermal) errors.emplace_back(key + ".velocities", no_temperature);
}

}  // namespace

void complete_parts(Config& config, std::vector<KeyError>& errors) {
  for (size_t index = 0; index < config.system.size(); ++index) {
    complete_part(config.system[index], fmt::format("system.{}", index), units_of(config.units), errors);
  }
}

}  // namespace mote
