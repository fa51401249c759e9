#pragma once

#include <fmt/format.h>

#include <fstream>

#include "io/folder/folder_record.hpp"
#include "io/folder/rollback.hpp"
#include "sim/measure/sample.hpp"

namespace mote {

/// log.csv, or an observable's table. Its owner flushes it after each output step, so that a job can be
/// watched and a failed one keeps its rows.
class LogWriter {
 public:
  /// With `goes_on`, appends to a file that has been rolled back to a checkpoint.
  LogWriter(const std::filesystem::path& path, FolderRecord& record, bool goes_on)
      : path_(path),
        record_(record),
        file_(open_growing(path, record, goes_on)),
        has_header_(std::filesystem::file_size(path) > 0) {
    std::string header;
    if (std::getline(std::ifstream(path), header)) fields_ = std::ranges::count(header, ',') + 1;
  }

  void write(const Sample& sample, std::optional<int64_t> copy = std::nullopt) {
    fmt::memory_buffer text;
    const auto out = std::back_inserter(text);
    const bool is_first = !std::exchange(has_header_, true);
    if (is_first) {
      record_.begin(path_);
      fmt::format_to(out, "{}step,time", copy ? "copy," : "");
      for (const auto& [name, value] : sample.columns) fmt::format_to(out, ",{}", name);
      text.push_back('\n');
    }
    if (copy) fmt::format_to(out, "{},", *copy);
    fmt::format_to(out, "{},{}", sample.step, sample.time);
    const size_t columns = std::min(sample.columns.size(), fields_ - (copy ? 3 : 2));
    for (size_t column = 0; column < columns; ++column)
      fmt::format_to(out, ",{}", sample.columns[column].second);
    text.push_back('\n');
    file_.write({text.data(), text.size()});
    if (!is_first) return;
    flush();
    record_.note_growing(path_);
  }

  void flush() { file_.flush(); }

  /// Syncs the file, and records how to roll it back to this point.
  void save(Archive& checkpoint) {
    flush();
    Rollback::of_appended(path_).save(checkpoint, path_);
  }

  void close() {
    file_.close();
    sync_to_disk(path_);
  }

 private:
  std::filesystem::path path_;
  FolderRecord& record_;
  OutputFile file_;
  bool has_header_;
  size_t fields_ = SIZE_MAX;  ///< A table that an earlier version began keeps the columns of its header.
};

}  // namespace mote
