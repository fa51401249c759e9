#include "app/viewing/stored_frames.hpp"

#include <fmt/format.h>

#include "io/deck/stored_deck.hpp"
#include "io/formats/read_structure.hpp"
#include "io/job/set_up.hpp"
#include "io/output/run_folder.hpp"
#include "io/output/sweep_folder.hpp"
#include "viz/molecules/shown_atoms.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

/// Returns the deck's own bonds, if it still makes particles with these ids.
std::vector<int32_t> bonds_from_deck(const Config& config, std::span<const int64_t> ids) {
  const auto may_have_bonds = [](const PartConfig& part) {
    const FileFormat* format = part.file ? format_of(*part.file) : nullptr;
    return part.topology || part.polymers || part.molecules ||
           (format != nullptr && format->holds(FileFormat::bonds));
  };
  if (std::ranges::none_of(config.system, may_have_bonds)) return {};
  std::optional<System> system = system_from_deck(config, "bonds");
  if (!system || !std::equal(ids.begin(), ids.end(), system->id.begin(), system->id.end())) return {};
  return std::move(system->topology.bonds.members);
}

/// These formats count in ps whatever the deck does, and the legend names the deck's unit.
void convert_time(Structure& frame, UnitSystem units) {
  const double factor =
      units_of(frame.units.value_or(units)).si.value().time / units_of(units).si.value().time;
  if (frame.time) *frame.time *= factor;
  for (Vec3d& velocity : frame.velocity) velocity = velocity * (1 / factor);
}

std::vector<fs::path> files_to_show(const fs::path& path) {
  std::error_code ignored;
  if (fs::exists(path / manifest_name, ignored)) {
    throw InputError(fmt::format("{} holds a sweep; name one job, like {}", path.string(),
                                 (path / job_folder_name(0)).string()));
  }
  return fs::is_directory(path, ignored) ? frame_files_in(path) : std::vector{path};
}

/// A text frame has only the types that its rows mention, and each must keep its colour.
void keep_type_order(Structure& frame, std::vector<TypeLabel>& known) {
  std::vector<int32_t> new_index;
  for (const TypeLabel& label : frame.labels) {
    const auto is_same = [&](const TypeLabel& other) {
      return other.number == label.number && other.name == label.name;
    };
    new_index.push_back(static_cast<int32_t>(std::ranges::find_if(known, is_same) - known.begin()));
    if (new_index.back() == std::ssize(known)) known.push_back(label);
  }
  for (int32_t& label : frame.label) label = new_index[label];
  frame.labels = known;
}

}  // namespace

StoredFrames::StoredFrames(const fs::path& path) : path_(path) {
  std::error_code ignored;
  if (!is_named_as_deck(path) || fs::is_directory(path, ignored))
    source_.emplace(files_to_show(path), CosmicLengths::comoving);
  if (fs::is_directory(path, ignored)) config_ = read_resolved_deck(path).config();
  if (source_) atoms_ = TrajectoryAtoms::of(file());
  if (!atoms_) return;
  config_ = atoms_->config();
  has_sought_bonds_ = true;
}

ViewFrame StoredFrames::read(int64_t frame) {
  if (!source_) {
    const Sweep sweep = Sweep::load(file(), {});
    const Deck deck = sweep.deck(sweep.has_variables() ? std::optional<int64_t>(0) : std::nullopt);
    config_ = deck.config();
    return view_frame_of(set_up(deck).system, true);
  }
  Structure structure = source_->read(frame, read_in_);
  // A .gro file comes in nm unless it is told otherwise, and the radii of elements are in angstrom.
  if (!read_in_ && !structure.units && structure.file_units.stated.length == 1e-9 &&
      names_a_solute(structure.names)) {
    if (!config_) config_.emplace().units = UnitSystem::metal;
    read_in_ = config_->units;
    structure = source_->read(frame, read_in_);
  }
  if (atoms_) {
    convert_time(structure, config_->units);
    atoms_->label(structure);
  }
  if (structure.size() == 0) throw InputError(file().string() + " has no particles");
  if (!config_ && !structure.deck.empty()) {
    config_ = config_in_file(structure.deck);
  } else if (!config_ && structure.units) {
    config_.emplace().units = *structure.units;
    if (!units_of(*structure.units).thermal) config_->forces.gravity.emplace();
    if (structure.cosmology)
      config_->forces.background.emplace(*structure.cosmology, units_of(*structure.units));
  }
  keep_type_order(structure, labels_);
  ViewFrame view_frame = view_frame_of(structure);
  // The deck is asked for the bonds only once.
  if (config_ && view_frame.bonds.empty() && !source_->format().holds(FileFormat::bonds) &&
      !std::exchange(has_sought_bonds_, true)) {
    view_frame.bonds = bonds_from_deck(*config_, structure.id);
  }
  return view_frame;
}

}  // namespace mote
