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
  write_text_state(file_, format_of(path_), system, state, units_, contents_);
  file_.flush();
  // Syncing as the file grows leaves little for a checkpoint to wait for.
  constexpr size_t particles_between_syncs = 1 << 19;
  unsynced_particles_ += system.total();
  if (unsynced_particles_ < particles_between_syncs) return;
  sync_to_disk(path_);
  unsynced_particles_ = 0;
}

void TextSnapshots::save(Archive& checkpoint) const { Rollback::of_text(path_).save(checkpoint, path_); }

}  // namespace mote
