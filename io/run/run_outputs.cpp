#include "io/run/run_outputs.hpp"

#include "io/formats/psf_writer.hpp"
#include "io/formats/state_writer.hpp"
#include "io/output/output_checks.hpp"
#include "sim/config/output_plan.hpp"
#include "sim/model/leader_output.hpp"

namespace mote {
namespace {

/// Without a topology, a .gro file keeps the unwrapped positions that the other text frames have.
bool wraps_molecules(const FileFormat& format, const System& system) {
  return format.is_for_molecules && (system.has_force_field || !format.text_frames);
}

/// Analysis tools take names, charges and bonds from a file of their own.
void write_topology(const std::filesystem::path& folder, FolderRecord* record,
                    const SnapshotsConfig& contents, const System& system) {
  const std::filesystem::path path = folder / RunFolder::topology;
  const auto write = [&](const System& written) {
    with_pieces(written, {}, [&] {
      // On resuming, one that the user has edited still describes the trajectory.
      if (!record->is_foreign(path))
        record->write_text(path, [&](OutputFile& file) { write_psf(file, written); });
    });
  };
  const std::vector<int32_t>* tags = snapshot_group(contents, system);
  tags != nullptr ? write(system.collective_subset(*tags)) : write(system);
}

}  // namespace

std::pair<const char*, Named<double>> row_of(const BodyEvent& event) {
  const auto id = static_cast<double>(event.body);
  const auto other = static_cast<double>(event.other);
  const auto [x, y, z] = event.position;
  const auto [vx, vy, vz] = event.velocity;
  if (event.kind == BodyEvent::Kind::escape) {
    return {
        RunFolder::escapers,
        {{"id", id}, {"mass", event.mass}, {"x", x}, {"y", y}, {"z", z}, {"vx", vx}, {"vy", vy}, {"vz", vz}}};
  }
  if (event.kind == BodyEvent::Kind::encounter) {
    return {RunFolder::encounters,
            {{"id", id},
             {"other", other},
             {"distance", event.distance},
             {"speed", event.speed},
             {"x", x},
             {"y", y},
             {"z", z}}};
  }
  return {RunFolder::mergers,
          {{"id", id},
           {"absorbed", other},
           {"mass", event.mass},
           {"radius", event.radius},
           {"speed", event.speed},
           {"x", x},
           {"y", y},
           {"z", z}}};
}

RunTables::RunTables(const RunFolder& folder, const Config& config, bool goes_on)
    : has_copies_(config.copies.has_value()), names_(RunFolder::table_names(config)) {
  names_.insert(names_.begin(), RunFolder::log);
  for (const std::string& name : names_)
    files_.emplace_back(folder / (has_copies_ ? RunFolder::rows_of_copies(name) : name), folder.record(),
                        goes_on);
  for (size_t index = 0; index < config.observe.size(); ++index) {
    if (const auto columns = config.observe[index].info().catalogue_columns)
      files_[1 + index].begin(columns(config), has_copies_);
  }
  // An observable may have the name of events that the deck does not log.
  const auto events = names_.begin() + 1 + std::ssize(config.observe);
  for (const auto kind : {BodyEvent::Kind::merger, BodyEvent::Kind::encounter, BodyEvent::Kind::escape}) {
    const auto [name, row] = row_of({.kind = kind});
    if (const auto found = std::find(events, names_.end(), name); found != names_.end())
      files_[found - names_.begin()].begin(mapped(row, &Named<double>::value_type::first), has_copies_);
  }
  if (config.tempers()) files_.emplace_back(folder / RunFolder::exchanges, folder.record(), goes_on);
}

void RunTables::write(size_t file, int64_t copy, const Sample& row) {
  files_[file].write(row, has_copies_ ? std::optional(copy) : std::nullopt);
}

void RunTables::add_rows(int64_t copy, size_t observable, TimePoint now, const Rows& rows) {
  for (const Named<double>& row : rows) write(1 + observable, copy, {now.step, now.time, 0, row});
}

void RunTables::add_events(int64_t copy, std::span<const BodyEvent> events) {
  for (const BodyEvent& event : events) {
    const auto [name, row] = row_of(event);
    write(std::ranges::find(names_, name) - names_.begin(), copy, {event.step, event.time, 0, row});
  }
  flush();
}

void RunTables::add_exchanges(TimePoint now, std::span<const int64_t> walkers) {
  Sample row{now.step, now.time};
  for (const int64_t walker : walkers)
    row.columns.emplace_back("walker_in_" + std::to_string(row.columns.size()), walker);
  files_.back().write(row);
}

void RunTables::flush() {
  for (LogWriter& file : files_) file.flush();
}

void RunTables::save(Archive& checkpoint) {
  for (LogWriter& file : files_) file.save(checkpoint);
}

void RunTables::close() {
  for (LogWriter& file : files_) file.close();
}

bool ParticleFiles::has_topology(const System& system) {
  return !system.topology.empty() || !system.molecule_templates().charge.empty();
}

ParticleFiles::ParticleFiles(std::filesystem::path folder, FolderRecord* record, Device& device,
                             const System& system, const Config& config, const Archive* saved,
                             std::string resolved_deck, bool in_background)
    : folder_(std::move(folder)), record_(record), config_(config), resolved_deck_(std::move(resolved_deck)) {
  const std::optional<SnapshotsConfig> contents = trajectory_of(config_);
  if (!contents) return;
  snapshots_.emplace(device, folder_ / RunFolder::trajectory_name(config_), record_,
                     RunDescription{system, config_.units, resolved_deck_}, *contents, saved, in_background);
  if (has_topology(system)) write_topology(folder_, record_, *contents, system);
}

void ParticleFiles::change_system(const System& system) {
  if (snapshots_) snapshots_->change_system(system);
}

void ParticleFiles::save(Archive& checkpoint) {
  if (snapshots_) snapshots_->save(checkpoint);
}

void ParticleFiles::close() {
  if (snapshots_) snapshots_->finish();
  snapshots_.reset();
}

void ParticleFiles::write_final_state(Replica replica, TimePoint now) const {
  if (!config_.output.final_state) return;
  State state = replica.state();
  state.step = now.step;
  state.time = now.time;
  if (const System& system = replica.system();
      wraps_molecules(writable_format(*config_.output.final_state), system))
    WholeMolecules(system.topology, system.size()).wrap(state);
  with_pieces(replica.system(), state, [&] {
    const std::filesystem::path path = folder_ / *config_.output.final_state;
    record_->write(path, [&] {
      write_state(path, {replica.system(), config_.units, resolved_deck_}, state);
    });
  });
}

}  // namespace mote
