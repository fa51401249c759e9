#include "io/output/text_snapshots.hpp"

#include "io/checkpoint/rollback.hpp"
#include "io/formats/text_trajectory.hpp"

namespace mote {

TextSnapshots::TextSnapshots(const std::filesystem::path& path, UnitSystem units, SnapshotsConfig contents,
                             bool goes_on)
    : path_(path),
      units_(units),
      contents_(std::move(contents)),
      file_(path, goes_on ? OutputFile::Mode::append : OutputFile::Mode::replace) {}

void TextSnapshots::append(const System& system, const State& state) {
  std::vector<Vec3d> forces = state.acceleration;
  const double unit = units_of(units_).mv2_to_energy;
  for (size_t i = 0; i < forces.size(); ++i) forces[i] = forces[i] * (system.mass[i] * unit);
  TextFrame frame{system, state, units_, {}, forces, contents_.precision == SnapshotPrecision::float32};
  if (contents_.has(SnapshotField::velocity)) frame.velocity = state.velocity;
  write_text_frame(file_, format_of(path_), frame);
  file_.flush();
  // Syncing as the file grows leaves little for a checkpoint to wait for.
  constexpr size_t particles_between_syncs = 1 << 19;
  unsynced_particles_ += state.position.size();
  if (unsynced_particles_ < particles_between_syncs) return;
  sync_to_disk(path_);
  unsynced_particles_ = 0;
}

void TextSnapshots::save(Archive& checkpoint) const { Rollback::of_text(path_).save(checkpoint, path_); }

}  // namespace mote
