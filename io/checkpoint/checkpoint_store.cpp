#include "io/checkpoint/checkpoint_store.hpp"

#include "io/checkpoint/checkpoint_file.hpp"
#include "io/output_file.hpp"

namespace mote {

namespace fs = std::filesystem;

std::optional<Archive> CheckpointStore::load(std::vector<std::string>& warnings, bool in_parts) {
  std::string damage;
  for (const char* name : {RunFolder::checkpoint, RunFolder::previous_checkpoint}) {
    if (!fs::exists(folder_ / name)) continue;
    try {
      Archive archive = read_checkpoint(folder_ / name, in_parts);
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

void CheckpointStore::set_aside_damaged() const {
  if (newest_is_damaged_) {
    rename_file(folder_ / RunFolder::checkpoint, folder_ / RunFolder::damaged_checkpoint);
  }
}

void CheckpointStore::save(const Archive& archive) const {
  const fs::path newest = folder_ / RunFolder::checkpoint;
  replace_file(newest, [&](const fs::path& partial) {
    write_checkpoint(partial, archive);
    if (partial != newest && fs::exists(newest)) {
      // A full quota may show only now.
      sync_to_disk(partial);
      rename_file(newest, folder_ / RunFolder::previous_checkpoint);
    }
  });
  sync_to_disk(folder_.path());
}

}  // namespace mote
