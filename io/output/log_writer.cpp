#include "io/output/log_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <fstream>
#include <sstream>

#include "io/folder/rollback.hpp"
#include "kernels/core/errors.hpp"
#include "sim/base/vectors.hpp"

namespace mote {

LogWriter::LogWriter(const std::filesystem::path& path, FolderRecord& record, bool goes_on)
    : path_(path), record_(record), file_(open_growing(path, record, goes_on)) {
  std::string line;
  std::ifstream table(path);
  awaits_first_row_ = std::getline(table, line) && table.peek() == EOF;
  std::istringstream names(line);
  for (std::string name; std::getline(names, name, ',');) header_.push_back(name);
}

void LogWriter::begin(const std::vector<std::string>& columns, bool has_copies) {
  if (!header_.empty()) return;
  record_.begin(path_);
  awaits_first_row_ = true;
  if (has_copies) header_.emplace_back("copy");
  header_.insert(header_.end(), {"step", "time"});
  header_.insert(header_.end(), columns.begin(), columns.end());
  file_.write(fmt::format("{}\n", fmt::join(header_, ",")));
  flush();
  record_.note_growing(path_);
}

void LogWriter::write(const Sample& sample, std::optional<int64_t> copy) {
  constexpr auto name_of = &Named<double>::value_type::first;
  if (header_.empty()) begin(mapped(sample.columns, name_of), copy.has_value());
  fmt::memory_buffer text;
  const auto out = std::back_inserter(text);
  const auto names = [&] { return std::span(header_).subspan(copy ? 3 : 2); };
  if (copy) fmt::format_to(out, "{},", *copy);
  fmt::format_to(out, "{},{}", sample.step, sample.time);
  if (std::ranges::equal(names(), sample.columns, {}, {}, name_of)) {
    for (const auto& [name, value] : sample.columns) fmt::format_to(out, ",{}", value);
  } else {
    std::vector<std::string> missing;
    for (const auto& [name, value] : sample.columns) {
      if (std::ranges::count(names(), name) == 0) missing.push_back(name);
    }
    if (!missing.empty()) add_columns(missing);
    for (const std::string& name : names()) {
      const auto found = std::ranges::find(sample.columns, name, name_of);
      fmt::format_to(out, ",{}", found != sample.columns.end() ? found->second : std::nan(""));
    }
  }
  text.push_back('\n');
  file_.write({text.data(), text.size()});
  if (!std::exchange(awaits_first_row_, false)) return;
  // Another run's table may have the same header, but hardly the same first row.
  flush();
  record_.note_growing(path_);
}

void LogWriter::add_columns(const std::vector<std::string>& names) {
  file_.close();
  const std::filesystem::path earlier = earlier_form_of(path_);
  record_.write(earlier, [&] {
    replace_file(earlier, [&](const std::filesystem::path& partial) { copy_file(path_, partial); });
  });
  checkpoints_of_earlier_form_ = 2;
  header_.insert(header_.end(), names.begin(), names.end());
  const std::string blanks =
      fmt::format(",{}\n", fmt::join(std::vector<std::string>(names.size(), "nan"), ","));
  record_.write_text(path_, [&](OutputFile& wider) {
    wider.write(fmt::format("{}\n", fmt::join(header_, ",")));
    std::ifstream rows(earlier);
    std::string row;
    for (std::getline(rows, row); std::getline(rows, row);) wider.write(row + blanks);
    if (!rows.eof()) throw RunError(fmt::format("cannot read {} back", earlier.string()));
  });
  file_ = open_growing(path_, record_, true);
}

void LogWriter::save(Archive& checkpoint) {
  flush();
  Rollback::of_appended(path_).save(checkpoint, path_);
  checkpoints_of_earlier_form_ = std::max(checkpoints_of_earlier_form_ - 1, 0);
}

void LogWriter::close() {
  file_.close();
  sync_to_disk(path_);
  if (checkpoints_of_earlier_form_ == 0) record_.remove(std::array{earlier_form_of(path_)});
}

}  // namespace mote
