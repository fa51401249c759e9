#include "io/folder/folder_record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>

#include "kernels/core/errors.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view record_signature = "mote record 1";
constexpr std::string_view discarded_line = "discarded";
constexpr std::array<std::string_view, 3> mark_kinds = {"any", "part", "whole"};

/// A long file is known by its length and its two ends, so that a trajectory is never read back whole.
std::string checksum_of_whole(const fs::path& file, int64_t length) {
  constexpr int64_t end_bytes = 16 << 20;
  if (length <= 2 * end_bytes) return fingerprint_of(file, {0, length});
  return fingerprint_of(file, {0, end_bytes}) + " ... " +
         fingerprint_of(file, {length - end_bytes, end_bytes});
}

int64_t length_or_zero(const fs::path& file) {
  std::error_code missing;
  const auto length = static_cast<int64_t>(fs::file_size(file, missing));
  return missing ? 0 : length;
}

int64_t modification_time(const fs::path& file) {
  std::error_code ignored;
  return fs::last_write_time(file, ignored).time_since_epoch().count();
}

}  // namespace

std::string first_bytes(const fs::path& file, size_t count) {
  std::error_code ignored;
  // Opening a pipe would wait for its other end.
  if (fs::is_other(file, ignored)) return "";
  std::string text(count, '\0');
  std::ifstream input(file, std::ios::binary);
  text.resize(input.read(text.data(), std::ssize(text)).gcount());
  return text;
}

OutputFile open_growing(const fs::path& path, FolderRecord& record, bool goes_on) {
  if (!goes_on) record.begin(path);
  OutputFile file(path, goes_on ? OutputFile::Mode::append : OutputFile::Mode::replace);
  record.note_growing(path);
  return file;
}

FolderRecord::Mark FolderRecord::Mark::of(const fs::path& file, std::optional<Extent> witness) {
  const int64_t length = length_or_zero(file);
  if (!witness || length == 0)
    return {Kind::whole, {0, length}, modification_time(file), checksum_of_whole(file, length)};
  const Extent extent{witness->offset, std::min(witness->bytes, length - witness->offset)};
  return {Kind::part, extent, 0, fingerprint_of(file, extent)};
}

bool FolderRecord::Mark::matches(const fs::path& file) const {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return false;
  const int64_t length = length_or_zero(file);
  // A power cut can leave a file empty, and nothing is lost with one.
  if (kind == Kind::any || length == 0) return true;
  if (kind == Kind::part) return fingerprint_of(file, extent) == checksum;
  return length == extent.bytes &&
         (modification_time(file) == modified || checksum_of_whole(file, length) == checksum);
}

std::string FolderRecord::Mark::line(const std::string& name) const {
  return fmt::format("{} {} {} {}\t{}\t{}\n", mark_kinds.at(static_cast<size_t>(kind)), extent.offset,
                     extent.bytes, modified, checksum, name);
}

FolderRecord::FolderRecord(fs::path folder, const char* name)
    : folder_(std::move(folder)), path_(folder_ / name) {
  std::ifstream file(path_, std::ios::binary);
  std::string line;
  was_found_ = std::getline(file, line) && line == record_signature;
  // A line with no end was cut by a kill.
  while (was_found_ && std::getline(file, line) && !file.eof()) read_line(line);
  std::erase_if(marks_, [&](const auto& entry) {
    std::error_code ignored;
    return !fs::exists(folder_ / entry.first, ignored);
  });
}

void FolderRecord::read_line(const std::string& line) {
  is_discarded_ |= line == discarded_line;
  std::istringstream fields(line);
  std::string kind;
  std::string name;
  Mark mark;
  fields >> kind >> mark.extent.offset >> mark.extent.bytes >> mark.modified;
  std::getline(std::getline(fields.ignore(), mark.checksum, '\t'), name);
  const auto* const known = std::find(mark_kinds.begin(), mark_kinds.end(), kind);
  const fs::path path = name;
  const bool stays_inside = path.is_relative() && std::find(path.begin(), path.end(), "..") == path.end();
  if (!fields || known == mark_kinds.end() || !stays_inside) return;
  mark.kind = static_cast<Mark::Kind>(known - mark_kinds.begin());
  marks_[name] = std::move(mark);
}

std::string FolderRecord::name_of(const fs::path& file) const {
  return file.lexically_relative(folder_).generic_string();
}

std::optional<FolderRecord::Mark> FolderRecord::mark_of(const fs::path& file) const {
  const std::lock_guard lock(mutex_);
  const auto found = marks_.find(name_of(file));
  return found != marks_.end() ? std::optional(found->second) : std::nullopt;
}

bool FolderRecord::owns(const fs::path& file) const {
  const std::lock_guard lock(mutex_);
  const std::optional<Mark> mark = mark_of(file);
  return mark && mark->matches(file);
}

bool FolderRecord::is_foreign(const fs::path& file) const {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(file, ignored);
  // No file can be written over a folder, so one is never lost.
  return fs::exists(status) && !fs::is_directory(status) && !owns(file);
}

void FolderRecord::check_not_foreign(const fs::path& file) const {
  if (!is_foreign(file)) return;
  throw InputError(
      fmt::format("{} already holds results that would be replaced: {} was not written by Mote here, or has "
                  "been changed since, so even --overwrite leaves it. Move it, or choose another --out",
                  folder_.string(), name_of(file)));
}

std::vector<fs::path> FolderRecord::files() const {
  const std::lock_guard lock(mutex_);
  std::vector<fs::path> owned;
  for (const auto& [name, mark] : marks_) {
    if (mark.matches(folder_ / name)) owned.push_back(folder_ / name);
  }
  return owned;
}

void FolderRecord::adopt(const fs::path& file, std::optional<Extent> witness) {
  const std::lock_guard lock(mutex_);
  marks_[name_of(file)] = Mark::of(file, witness);
  lines_.reset();
}

void FolderRecord::save() {
  const std::lock_guard lock(mutex_);
  std::string text = fmt::format("{}\n", record_signature);
  if (is_discarded_) text += fmt::format("{}\n", discarded_line);
  for (const auto& [name, mark] : marks_) text += mark.line(name);
  lines_.reset();
  write_text_file(path_, text);
  lines_ = marks_.size();
}

void FolderRecord::set(const fs::path& file, const Mark& mark) {
  const std::lock_guard lock(mutex_);
  const std::string name = name_of(file);
  marks_[name] = mark;
  constexpr size_t spare_lines = 100;
  // Until the line is whole, the file on the disk cannot be added to.
  const std::optional<size_t> lines = std::exchange(lines_, std::nullopt);
  if (!lines || *lines > 4 * marks_.size() + spare_lines) return save();
  OutputFile record(path_, OutputFile::Mode::append);
  record.write(mark.line(name));
  record.close();
  // A checksum that a power cut loses leaves the line before it, which is this one.
  if (mark.kind == Mark::Kind::any) sync_to_disk(path_);
  lines_ = *lines + 1;
}

void FolderRecord::begin(const fs::path& file) {
  if (is_foreign(file)) {
    throw RunError(
        fmt::format("cannot write {}: someone else has made or changed that file meanwhile. Move it, "
                    "and run again",
                    file.string()));
  }
  set(file, {});
}

void FolderRecord::write(const fs::path& file, const std::function<void()>& make,
                         std::optional<Extent> witness) {
  const std::optional<Mark> earlier = mark_of(file);
  begin(file);
  std::error_code ignored;
  // What a link leads to is outside the folder.
  if (fs::is_symlink(file, ignored)) fs::remove(file, ignored);
  try {
    make();
  } catch (const std::exception&) {
    // The name must not stay Mote's whatever it later holds.
    set(file, earlier.value_or(Mark{Mark::Kind::whole}));
    throw;
  }
  set(file, Mark::of(file, witness));
}

void FolderRecord::write_text(const fs::path& file, std::string_view text) {
  write(file, [&] { write_text_file(file, text); });
}

void FolderRecord::write_text(const fs::path& file, const std::function<void(OutputFile&)>& fill) {
  write(file, [&] { write_text_file(file, fill); });
}

void FolderRecord::note_growing(const fs::path& file, Extent witness) {
  const std::lock_guard lock(mutex_);
  set(file, Mark::of(file, witness));
  growing_.insert(file);
}

void FolderRecord::note_whole(const fs::path& file) { set(file, Mark::of(file, std::nullopt)); }

void FolderRecord::note_all_closed() {
  const std::lock_guard lock(mutex_);
  for (const fs::path& file : std::exchange(growing_, {})) {
    if (owns(file)) note_whole(file);
  }
}

void FolderRecord::remove(std::span<const fs::path> files) {
  const std::lock_guard lock(mutex_);
  for (const fs::path& file : files) {
    std::error_code status;
    if (owns(file)) fs::remove(file, status);
    if (status) throw RunError(fmt::format("cannot remove {}: {}", file.string(), status.message()));
    if (marks_.erase(name_of(file)) > 0) lines_.reset();
  }
}

void FolderRecord::set_discarded(bool is_discarded) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(is_discarded_, is_discarded) != is_discarded) save();
}

void FolderRecord::remove_if_empty() {
  const std::lock_guard lock(mutex_);
  if (!files().empty()) return save();
  std::error_code ignored;
  fs::remove(path_, ignored);
  lines_.reset();
}

}  // namespace mote
