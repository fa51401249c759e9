#include "io/job/trajectory_atoms.hpp"

#include <fmt/format.h>

#include "io/deck/stored_deck.hpp"
#include "io/formats/checkpoint/checkpoint_file.hpp"
#include "io/formats/read_structure.hpp"
#include "io/formats/read_topology.hpp"
#include "io/job/run_identity.hpp"
#include "io/job/set_up.hpp"
#include "io/output/output_checks.hpp"
#include "io/output/run_folder.hpp"
#include "sim/builders/assemble.hpp"
#include "sim/config/output_plan.hpp"

namespace mote {

std::optional<System> system_from_deck(const Config& config, const char* lost) {
  try {
    std::vector<std::string> warnings;
    return assemble_system(config, reader_for(config), warnings);
  } catch (const InputError& error) {
    fmt::print(stderr, "warning: there are no {}, since the run's input is needed for them: {}\n", lost,
               error.what());
    return std::nullopt;
  }
}

static bool has_input_changed(const std::filesystem::path& folder) {
  std::error_code ignored;
  return std::filesystem::exists(folder / RunFolder::checkpoint, ignored) &&
         RunIdentity::in(read_checkpoint(folder / RunFolder::checkpoint, true)).inputs !=
             RunIdentity::of(read_resolved_deck(folder), {}, {}).inputs;
}

std::optional<TrajectoryAtoms> TrajectoryAtoms::of(const std::filesystem::path& file) {
  std::error_code ignored;
  const std::filesystem::path folder = std::filesystem::absolute(file, ignored).parent_path();
  const std::string extension = file.extension();
  if (file.stem() != std::filesystem::path(RunFolder::trajectory).stem() ||
      (extension != ".xtc" && extension != ".dcd" && extension != ".nc") ||
      !std::filesystem::exists(folder / RunFolder::resolved_deck, ignored))
    return std::nullopt;
  Config config = read_resolved_deck(folder).config();
  if (!trajectory_of(config) || file.filename() != RunFolder::trajectory_name(config)) return std::nullopt;
  return TrajectoryAtoms(file, std::move(config));
}

TrajectoryAtoms::TrajectoryAtoms(std::filesystem::path file, Config config)
    : file_(std::move(file)),
      config_(std::move(config)),
      atoms_(system_from_deck(config_, "types, names or bonds")) {
  if (atoms_ && has_input_changed(std::filesystem::absolute(file_).parent_path())) {
    fmt::print(stderr, "warning: there are no types, names or bonds, since the run's input has changed\n");
    atoms_.reset();
  }
  if (!atoms_) return;
  if (const std::vector<int32_t>* group = snapshot_group(trajectory_of(config_).value(), *atoms_))
    atoms_ = atoms_->collective_subset(*group);
}

void TrajectoryAtoms::label(Structure& frame) const {
  if (!atoms_) return;
  if (frame.size() != atoms_->id.size()) {
    throw InputError(fmt::format("{} has {} atoms, but the run's deck now makes {}", file_.string(),
                                 frame.size(), atoms_->size()));
  }
  frame.labels = mapped(atoms_->type_names, [](const std::string& name) { return TypeLabel{.name = name}; });
  frame.label = atoms_->type;
  frame.id = atoms_->id;
  frame.mass = atoms_->mass;
  frame.molecule = atoms_->molecule;
  frame.charge = atoms_->charge;
  frame.names = atoms_->names;
  frame.topology.bonds = atoms_->topology.bonds;
}

}  // namespace mote
