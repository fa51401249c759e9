#pragma once

#include "io/folder/folder_record.hpp"
#include "sim/comm/archive.hpp"
#include "sim/measure/sample.hpp"

namespace mote {

/// log.csv, or an observable's table. Its owner flushes it after each output step, so that a job can be
/// watched and a failed one keeps its rows.
class LogWriter {
 public:
  /// With `goes_on`, appends to a file that has been rolled back to a checkpoint.
  LogWriter(const std::filesystem::path& path, FolderRecord& record, bool goes_on);

  /// A row may have more columns at its end than those of a resumed file, which then gains them.
  void write(const Sample& sample, std::optional<int64_t> copy = std::nullopt);
  void flush() { file_.flush(); }
  /// Syncs the file, and records how to roll it back to this point.
  void save(Archive& checkpoint);
  void close();

 private:
  void add_columns(std::span<const Named<double>::value_type> columns);

  std::filesystem::path path_;
  FolderRecord& record_;
  OutputFile file_;
  size_t fields_ = 0;                ///< In the header, if there is one yet.
  bool needs_earlier_form_ = false;  ///< The last checkpoint is from before the file gained columns.
};

}  // namespace mote
