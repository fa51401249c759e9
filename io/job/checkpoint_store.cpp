#include "io/job/checkpoint_store.hpp"

#include "io/formats/checkpoint/checkpoint_file.hpp"
#include "io/support/output_file.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

/// These bytes of the preamble hold the length and checksum of the rest.
constexpr Extent checkpoint_witness{0, 64};

void rename_checkpoint(FolderRecord& record, const fs::path& from, const fs::path& to) {
  record.write(
      to, [&] { rename_file(from, to); }, checkpoint_witness);
}

}  // namespace

std::optional<Archive> CheckpointStore::load(std::vector<std::string>& warnings, bool in_parts) {
  std::string damage;
  for (const char* name : {RunFolder::checkpoint, RunFolder::previous_checkpoint}) {
    if (!fs::exists(folder_ / name)) continue;
    try {
      Archive archive = read_checkpoint(folder_ / name, in_parts);
      loaded_ = name;
      newest_is_damaged_ = !damage.empty();
      if (newest_is_damaged_) warnings.push_back(damage + "using " + name + " instead");
      return archive;
    } catch (const DamagedCheckpoint& error) {
      damage += std::string(error.what()) + "; ";
    }
  }
  if (damage.empty()) return std::nullopt;
  throw InputError(
      damage + "there is no whole checkpoint to resume from. Nothing was changed; --overwrite starts again");
}

void CheckpointStore::accept() const {
  FolderRecord& record = folder_.record();
  record.adopt(folder_ / loaded_, checkpoint_witness);
  if (newest_is_damaged_) record.check_not_foreign(folder_ / RunFolder::damaged_checkpoint);
}

void CheckpointStore::set_aside_damaged() const {
  if (!newest_is_damaged_) return;
  const fs::path newest = folder_ / RunFolder::checkpoint;
  const fs::path damaged = folder_ / RunFolder::damaged_checkpoint;
  // A file that the record does not know may be no checkpoint at all, so it stays unrecorded.
  folder_.record().owns(newest) ? rename_checkpoint(folder_.record(), newest, damaged)
                                : rename_file(newest, damaged);
}

void CheckpointStore::save(const Archive& archive) const {
  FolderRecord& record = folder_.record();
  const fs::path newest = folder_ / RunFolder::checkpoint;
  const fs::path partial = partial_path(newest);
  try {
    write_checkpoint(partial, archive);
    // A full quota may show only now.
    sync_to_disk(partial);
    if (record.owns(newest)) rename_checkpoint(record, newest, folder_ / RunFolder::previous_checkpoint);
    rename_checkpoint(record, partial, newest);
  } catch (...) {
    std::error_code ignored;
    fs::remove(partial, ignored);
    throw;
  }
  sync_to_disk(folder_.path());
}

}  // namespace mote
