#include "app/viewing/stored_frames.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "io/deck/declarations.hpp"
#include "io/deck/key_path.hpp"
#include "io/formats/h5md.hpp"
#include "io/formats/snapshot_series.hpp"
#include "io/output/run_folder.hpp"
#include "io/output/sweep_folder.hpp"
#include "io/text_input.hpp"
#include "sim/builders/assemble.hpp"
#include "sim/view/view_checks.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

fs::path best_file_in(const fs::path& folder, const Config& config) {
  fs::path trajectory = folder / RunFolder::trajectory;
  if (fs::exists(trajectory) && count_h5md_frames(trajectory) > 0) return trajectory;
  for (const std::string& name :
       {std::string(RunFolder::checkpoint), config.output.final_state.value_or("")}) {
    if (fs::is_regular_file(folder / name)) return folder / name;
  }
  throw InputError(
      fmt::format("{} has no trajectory, checkpoint or final state; output.snapshots would keep frames",
                  folder.string()));
}

/// The deck's own bonds, if it still makes particles with these ids.
std::vector<int32_t> bonds_from_deck(const Config& config, std::span<const int64_t> ids) {
  const auto may_have_bonds = [](const PartConfig& part) {
    return part.polymers || (part.file && format_of(*part.file) == FileFormat::lammps_data);
  };
  if (std::none_of(config.system.begin(), config.system.end(), may_have_bonds)) return {};
  const auto read = [&](const fs::path& path, std::optional<int64_t> frame) {
    return read_structure(path, frame, config.units);
  };
  try {
    std::vector<std::string> warnings;
    System system = assemble_system(config, read, warnings);
    if (!std::equal(ids.begin(), ids.end(), system.id.begin(), system.id.end())) return {};
    return std::move(system.topology.bonds.members);
  } catch (const InputError& error) {
    fmt::print(stderr, "warning: no bonds can be drawn, since the run's input is needed for them: {}\n",
               error.what());
    return {};
  }
}

}  // namespace

StoredFrames::StoredFrames(const fs::path& path) : file_(path) {
  std::error_code ignored;
  if (fs::exists(path / manifest_name, ignored)) {
    throw InputError(fmt::format("{} holds a sweep; name one job, like {}", path.string(),
                                 (path / job_folder_name(0)).string()));
  }
  if (fs::is_directory(path, ignored)) {
    if (!fs::exists(path / RunFolder::resolved_deck))
      throw InputError(path.string() + " is not the folder of a run");
    config_ = read_resolved_deck(path).config();
    snapshots_ = SnapshotSeries(path).files();
    file_ = snapshots_.empty() ? best_file_in(path, *config_) : snapshots_.front();
  }
  if (!snapshots_.empty()) frames_ = std::ssize(snapshots_);
  if (format_of(file_) == FileFormat::h5md) frames_ = count_h5md_frames(file_);
  if (frames_ == 0) throw InputError(file_.string() + " has no frames");
}

Glimpse StoredFrames::read(int64_t frame) {
  if (!snapshots_.empty()) file_ = snapshots_.at(frame);
  if (format_of(file_) == FileFormat::deck) {
    const Sweep sweep = Sweep::load(file_, {});
    const Deck deck = sweep.deck(sweep.has_variables() ? std::optional<int64_t>(0) : std::nullopt);
    config_ = deck.config();
    return glimpse_of(deck.set_up().system, true);
  }
  const Structure structure = read_structure(file_, frame);
  if (structure.size() == 0) throw InputError(file_.string() + " has no particles");
  if (!config_ && !structure.deck.empty()) {
    std::istringstream text(structure.deck);
    config_ = Deck(text, file_).config();
  } else if (!config_ && structure.units) {
    config_.emplace().units = *structure.units;
    config_->forces.gravity.emplace();
  }
  Glimpse glimpse = glimpse_of(structure);
  // A trajectory stores its bonds, but a checkpoint or a table does not. They are learnt from one frame.
  if (config_ && glimpse.bonds.empty() && format_of(file_) != FileFormat::h5md &&
      !std::exchange(has_read_, true)) {
    glimpse.bonds = bonds_from_deck(*config_, structure.id);
  }
  return glimpse;
}

Opening opening_for(const Glimpse& first, const Config* config, const ViewOptions& options) {
  ViewConfig view = config != nullptr ? config->view.value_or(ViewConfig{}) : ViewConfig{};
  const auto is_about_color = [&](const std::string& change) {
    return change.starts_with("view.color=") && change != "view.color=" + view.color.value_or("");
  };
  // The deck's range is for the deck's field, and its field may not have been stored.
  const bool is_stored = !view.color || *view.color == surface_density || !first.column(*view.color).empty();
  if (!is_stored)
    fmt::print(stderr, "warning: the deck colours by {}, which is not stored here\n", *view.color);
  if (!is_stored || std::any_of(options.overrides.begin(), options.overrides.end(), is_about_color)) {
    view.color.reset();
    view.range.reset();
    view.logarithmic.reset();
  }
  Document deck = Document::map().add("view", write_view(view));
  if (!options.settings.empty()) {
    std::ifstream text = open_input(options.settings);
    const Document other = read_deck_source(text, options.settings, {});
    if (other.find("view") == nullptr) throw InputError(options.settings + " has no 'view' section");
    deck = Document::map().add("view", *other.find("view"));
  }
  for (const std::string& change : options.overrides) apply_override(deck, change);
  if (deck.keys.size() > 1)
    throw InputError(
        fmt::format("--set: only the keys of view apply here; did you mean view.{}?", deck.keys.back()));

  const UnitSystem units = config != nullptr ? config->units : UnitSystem::lj;
  DeckReader reader(units, {});
  view = {};
  if (const Document* given = deck.find("view"); given != nullptr && !given->is_null())
    read_view(*given, reader, view);
  if (!reader.errors().empty()) throw InputError(fmt::format("{}", fmt::join(reader.errors(), "\n")));
  try {
    check_view(view, first.type_names, first.column_names());
  } catch (const KeyError& error) {
    throw InputError(fmt::format("{}: {}", error.key(), error.what()));
  }
  for (const auto& [name, values] : first.columns) {
    if (std::none_of(values.begin(), values.end(), [](float value) { return std::isinf(value); })) continue;
    fmt::print(stderr, "warning: {} has values above 3e38, which cannot be shown truly; use other units\n",
               name);
  }
  return {Subject(first, config), view};
}

}  // namespace mote
