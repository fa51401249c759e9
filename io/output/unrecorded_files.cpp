#include "io/output/unrecorded_files.hpp"

#include <set>

#include "io/folder/snapshot_series.hpp"
#include "io/formats/common/file_format.hpp"
#include "sim/config/output_plan.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

bool begins_like_ours(const fs::path& file) {
  const std::string text = first_bytes(file, 512);
  const auto has = [&](std::string_view words) { return text.find(words) != std::string::npos; };
  const std::string name = file.filename().string();
  if (text.empty()) return fs::is_regular_file(file) && fs::is_empty(file);
  if (name == RunFolder::resolved_deck) return text.starts_with("# Resolved by mote");
  if (name == RunFolder::summary) return text.starts_with("{") && has("\"status\"");
  if (name == RunFolder::topology) return text.starts_with("PSF") && has("written by Mote");
  if (name == RunFolder::outcomes) return text.starts_with("copy,seed,outcome");
  // The library that writes the pictures puts this chunk straight after the header.
  if (file.extension() == ".png") return text.starts_with("\x89PNG") && text.find("sRGB") == 37;
  // Mote's movies have their index first, and the encoder notes the quality that it was asked for.
  if (file.extension() == ".mp4")
    return text.find("ftyp") == 4 && has("moov") &&
           first_bytes(file, 4 << 20).find(" crf=18.0 ") != std::string::npos;
  const FileFormat* format = format_of(file);
  return format != nullptr && format->is_ours.value(file, text);
}

void adopt_if_ours(FolderRecord& record, const fs::path& file) {
  if (!begins_like_ours(file)) return;
  // A long series of large snapshots should not be read whole for this.
  constexpr int64_t most_read = 1 << 20;
  record.adopt(file, fs::file_size(file) > most_read ? std::optional(Extent{0, most_read}) : std::nullopt);
}

}  // namespace

void adopt_files_of(const Config& deck, const Config& next, const RunFolder& folder,
                    PictureFolder& pictures) {
  // People edit or replace these, and nothing in them shows it. So they go only to make room.
  std::set<fs::path> doubtful{folder / RunFolder::xyz_trajectory, folder / RunFolder::dump_trajectory};
  for (const fs::path& file : folder.final_files_of(deck)) doubtful.insert(file);
  for (const fs::path& file : folder.files_of(next, true)) doubtful.erase(file);
  std::map<fs::path, int64_t> snapshots_in;
  for (const fs::path& file : folder.files_of(deck, true)) {
    // A run leaves no gap in its series.
    if (const std::optional<int64_t> index = SnapshotSeries::index_of(file.filename().string())) {
      const auto [count, is_new] = snapshots_in.try_emplace(file.parent_path());
      if (is_new) count->second = SnapshotSeries(file.parent_path()).first_missing();
      if (*index >= count->second) continue;
    }
    if (!doubtful.contains(file)) adopt_if_ours(folder.record(), file);
  }
  adopt_if_ours(folder.record(), folder / RunFolder::damaged_checkpoint);
  if (!movie_of(deck) || pictures.record().was_found()) return;
  for (const fs::path& file : pictures.files_from(0)) adopt_if_ours(pictures.record(), file);
}

}  // namespace mote
