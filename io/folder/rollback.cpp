#include "io/folder/rollback.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>

#include "io/folder/folder_record.hpp"
#include "io/folder/snapshot_series.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

constexpr const char* snapshot_lengths_entry = "snapshots/lengths";
constexpr const char* snapshot_fingerprint_entry = "snapshots/fingerprint";
/// The newest snapshot is known by its start, which holds its header and its first positions.
constexpr Extent snapshot_witness{0, 1 << 16};

std::string entry(const fs::path& path, std::string_view name) {
  return fmt::format("outputs/{}/{}", path.filename().string(), name);
}

/// Returns the stretches that lie between the frozen ones.
std::vector<Extent> gaps(std::vector<Extent> frozen, int64_t length) {
  std::ranges::sort(frozen, {}, &Extent::offset);
  frozen.push_back({length, 0});
  std::vector<Extent> result;
  int64_t end = 0;
  for (const Extent extent : frozen) {
    if (extent.offset > end) result.push_back({end, extent.offset - end});
    end = extent.offset + extent.bytes;
  }
  return result;
}

std::vector<fs::path> known_files(const Archive& checkpoint, const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& [name, value] : checkpoint.entries()) {
    const fs::path file = folder / fs::path(name).parent_path().filename();
    if (name == entry(file, "length")) files.push_back(file);
  }
  return files;
}

[[noreturn]] void refuse_to_resume(const fs::path& path, const char* problem) {
  throw InputError(
      fmt::format("cannot resume: {} {}. Put it back, or start a new run with the checkpoint as its 'file'",
                  path.string(), problem));
}

void check_not_cut(const fs::path& path, std::span<const Extent> needed) {
  std::error_code missing;
  const auto length = static_cast<int64_t>(fs::file_size(path, missing));
  if (missing) refuse_to_resume(path, "is missing");
  if (std::ranges::any_of(needed, [&](Extent extent) { return extent.offset + extent.bytes > length; }))
    refuse_to_resume(path, "is shorter than it was at the checkpoint");
}

void check_not_changed(const fs::path& path, Extent witness, const std::string& fingerprint) {
  if (fingerprint_of(path, witness) != fingerprint)
    refuse_to_resume(path, "has been changed or replaced since the checkpoint");
}

/// Returns the file, or its earlier form if that is what the checkpoint knew.
fs::path known_form(const Archive& checkpoint, const fs::path& path) {
  const fs::path earlier = earlier_form_of(path);
  const Extent witness = Rollback::in(checkpoint, path).witness;
  const bool is_known =
      fs::exists(earlier) && std::cmp_greater_equal(fs::file_size(earlier), witness.offset + witness.bytes) &&
      fingerprint_of(earlier, witness) == checkpoint.get<std::string>(entry(path, "fingerprint"));
  return is_known ? earlier : path;
}

void roll_back(const Archive& checkpoint, const fs::path& path) {
  const auto length = checkpoint.get<int64_t>(entry(path, "length"));
  std::string_view saved = checkpoint.get<std::string>(entry(path, "loose_bytes"));
  std::fstream file(path, std::ios::binary | std::ios::in | std::ios::out);
  for (const Extent gap : gaps(Rollback::in(checkpoint, path).frozen, length)) {
    if (gap.bytes > std::ssize(saved)) Archive::fail(entry(path, "loose_bytes"));
    file.seekp(gap.offset).write(saved.data(), gap.bytes);
    saved.remove_prefix(gap.bytes);
  }
  file.close();
  if (!file) throw RunError(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
  fs::resize_file(path, length);
}

}  // namespace

void Rollback::save(Archive& checkpoint, const fs::path& path) const {
  sync_to_disk(path);
  const auto length = static_cast<int64_t>(fs::file_size(path));
  std::ifstream file(path, std::ios::binary);
  std::string loose;
  for (const Extent gap : gaps(frozen, length)) {
    loose.resize(loose.size() + gap.bytes);
    file.seekg(gap.offset).read(&loose[loose.size() - gap.bytes], gap.bytes);
  }
  if (!file) throw RunError(fmt::format("cannot read {} back for the checkpoint", path.string()));
  std::vector<int64_t> flat;
  for (const Extent extent : frozen) flat.insert(flat.end(), {extent.offset, extent.bytes});
  checkpoint.put(entry(path, "length"), length);
  checkpoint.put(entry(path, "frozen"), std::move(flat));
  checkpoint.put(entry(path, "loose_bytes"), std::move(loose));
  checkpoint.put(entry(path, "witness"), std::vector{witness.offset, witness.bytes});
  checkpoint.put(entry(path, "fingerprint"), fingerprint_of(path, witness));
}

Rollback Rollback::of_appended(const fs::path& path, int64_t changing_bytes) {
  const auto length = static_cast<int64_t>(fs::file_size(path));
  const int64_t tail = std::min<int64_t>(length - changing_bytes, 4096);
  return {{{changing_bytes, length - changing_bytes}}, {length - tail, tail}};
}

Rollback Rollback::in(const Archive& checkpoint, const fs::path& path) {
  const std::vector<int64_t>& witness = checkpoint.array<int64_t>(entry(path, "witness"), 2);
  Rollback rollback{.witness = {witness[0], witness[1]}};
  const auto& flat = checkpoint.get<std::vector<int64_t>>(entry(path, "frozen"));
  for (size_t i = 0; i + 1 < flat.size(); i += 2) rollback.frozen.push_back({flat[i], flat[i + 1]});
  return rollback;
}

fs::path earlier_form_of(const fs::path& table) { return fs::path(table) += ".mote-earlier"; }

void SnapshotRecord::save(Archive& checkpoint, const fs::path& folder) const {
  sync_to_disk(folder);
  checkpoint.put(snapshot_lengths_entry, lengths);
  if (lengths.empty()) return;
  const fs::path newest = SnapshotSeries(folder).file(std::ssize(lengths) - 1);
  checkpoint.put(snapshot_fingerprint_entry, fingerprint_of(newest, snapshot_witness));
}

bool SnapshotRecord::is_in(const Archive& checkpoint) { return checkpoint.has(snapshot_lengths_entry); }

SnapshotRecord SnapshotRecord::in(const Archive& checkpoint) {
  return {checkpoint.get<std::vector<int64_t>>(snapshot_lengths_entry)};
}

bool describes_outputs(const std::string& entry) {
  return entry.starts_with("outputs/") || entry.starts_with("snapshots/");
}

Archive rollbacks_in(const Archive& checkpoint) {
  Archive::Entries kept;
  for (const auto& item : checkpoint.entries()) {
    if (describes_outputs(item.first)) kept.insert(item);
  }
  return Archive(std::move(kept));
}

void check_outputs_intact(const Archive& checkpoint, const fs::path& folder, FolderRecord& record) {
  for (const fs::path& file : known_files(checkpoint, folder)) {
    if (known_form(checkpoint, file) != file) {
      record.check_not_foreign(file);
      continue;
    }
    const Rollback rollback = Rollback::in(checkpoint, file);
    check_not_cut(file, rollback.frozen);
    check_not_changed(file, rollback.witness, checkpoint.get<std::string>(entry(file, "fingerprint")));
    if (rollback.witness.bytes > 0) record.adopt(file, rollback.witness);
  }
  if (!SnapshotRecord::is_in(checkpoint)) return;
  const SnapshotSeries series(folder);
  const std::vector<int64_t> lengths = SnapshotRecord::in(checkpoint).lengths;
  const int64_t count = std::ssize(lengths);
  for (int64_t index = 0; index < count; ++index)
    check_not_cut(series.file(index), std::array{Extent{0, lengths[index]}});
  if (count > 0)
    check_not_changed(series.file(count - 1), snapshot_witness,
                      checkpoint.get<std::string>(snapshot_fingerprint_entry));
  for (const fs::path& file : series.files_from(count)) record.check_not_foreign(file);
}

void roll_back_outputs(const Archive& checkpoint, const fs::path& folder, FolderRecord& record) {
  for (const fs::path& file : known_files(checkpoint, folder)) {
    record.begin(file);
    if (const fs::path known = known_form(checkpoint, file); known != file) {
      // It is copied, since the checkpoint before may need it too.
      replace_file(file, [&](const fs::path& partial) { fs::copy_file(known, partial); });
    }
    roll_back(checkpoint, file);
    const Extent witness = Rollback::in(checkpoint, file).witness;
    record.note_growing(file, witness.bytes > 0 ? witness : hdf5_signature);
  }
  if (SnapshotRecord::is_in(checkpoint))
    record.remove(SnapshotSeries(folder).files_from(std::ssize(SnapshotRecord::in(checkpoint).lengths)));
}

}  // namespace mote
