#include "io/output/text_snapshots.hpp"

#include "io/folder/rollback.hpp"
#include "io/formats/text_trajectory.hpp"

namespace mote {

TextSnapshots::TextSnapshots(const std::filesystem::path& path, FolderRecord& record, UnitSystem units,
                             SnapshotsConfig contents, bool goes_on)
    : path_(path),
      record_(record),
      units_(units),
      contents_(std::move(contents)),
      file_(open_growing(path, record, goes_on)),
      is_empty_(std::filesystem::is_empty(path)) {}

void TextSnapshots::append(const System& system, const State& state) {
  if (is_empty_) record_.begin(path_);
  write_text_state(file_, writable_format(path_), system, state, units_, contents_);
  file_.flush();
  if (std::exchange(is_empty_, false)) record_.note_growing(path_);
  // Syncing as the file grows leaves little for a checkpoint to wait for.
  constexpr size_t particles_between_syncs = 1 << 19;
  unsynced_particles_ += system.total();
  if (unsynced_particles_ < particles_between_syncs) return;
  sync_to_disk(path_);
  unsynced_particles_ = 0;
}

void TextSnapshots::save(Archive& checkpoint) const { Rollback::of_text(path_).save(checkpoint, path_); }

}  // namespace mote
