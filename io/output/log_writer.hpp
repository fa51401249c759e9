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

  /// Gives the file its header, unless it has one. A table that may get no row needs this.
  void begin(const std::vector<std::string>& columns, bool has_copies);
  /// Values go by their names. The file gains any column that it lacks, with nan in the earlier rows.
  void write(const Sample& sample, std::optional<int64_t> copy = std::nullopt);
  void flush() { file_.flush(); }
  /// Syncs the file, and records how to roll it back to this point.
  void save(Archive& checkpoint);
  void close();

 private:
  void add_columns(const std::vector<std::string>& names);

  std::filesystem::path path_;
  FolderRecord& record_;
  OutputFile file_;
  std::vector<std::string> header_;
  bool awaits_first_row_ = false;
  /// Two checkpoints are kept, and each that is from before the file gained columns needs its earlier form.
  int checkpoints_of_earlier_form_ = 1;
};

}  // namespace mote
