#include "io/output/log_writer.hpp"

#include <fmt/format.h>

#include <array>
#include <fstream>

#include "io/folder/rollback.hpp"
#include "kernels/core/errors.hpp"

namespace mote {

LogWriter::LogWriter(const std::filesystem::path& path, FolderRecord& record, bool goes_on)
    : path_(path), record_(record), file_(open_growing(path, record, goes_on)) {
  if (std::string header; std::getline(std::ifstream(path), header))
    fields_ = std::ranges::count(header, ',') + 1;
}

void LogWriter::write(const Sample& sample, std::optional<int64_t> copy) {
  const size_t first_fields = copy ? 3 : 2;
  const size_t fields = first_fields + sample.columns.size();
  const bool is_first = fields_ == 0;
  if (!is_first && fields > fields_) add_columns(std::span(sample.columns).last(fields - fields_));
  fields_ = fields;

  fmt::memory_buffer text;
  const auto out = std::back_inserter(text);
  if (is_first) {
    record_.begin(path_);
    fmt::format_to(out, "{}step,time", copy ? "copy," : "");
    for (const auto& [name, value] : sample.columns) fmt::format_to(out, ",{}", name);
    text.push_back('\n');
  }
  if (copy) fmt::format_to(out, "{},", *copy);
  fmt::format_to(out, "{},{}", sample.step, sample.time);
  for (const auto& [name, value] : sample.columns) fmt::format_to(out, ",{}", value);
  text.push_back('\n');
  file_.write({text.data(), text.size()});
  if (!is_first) return;
  flush();
  record_.note_growing(path_);
}

void LogWriter::add_columns(std::span<const Named<double>::value_type> columns) {
  file_.close();
  const std::filesystem::path earlier = earlier_form_of(path_);
  record_.write(earlier, [&] {
    replace_file(earlier, [&](const std::filesystem::path& partial) { copy_file(path_, partial); });
  });
  needs_earlier_form_ = true;
  std::string names;
  std::string blanks;
  for (const auto& [name, value] : columns) {
    names += "," + name;
    blanks += ",nan";
  }
  record_.write_text(path_, [&](OutputFile& wider) {
    std::ifstream rows(earlier);
    for (std::string row; std::getline(rows, row); names = blanks) wider.write(row + names + "\n");
    if (!rows.eof()) throw RunError(fmt::format("cannot read {} back", earlier.string()));
  });
  file_ = open_growing(path_, record_, true);
}

void LogWriter::save(Archive& checkpoint) {
  flush();
  Rollback::of_appended(path_).save(checkpoint, path_);
  needs_earlier_form_ = false;
}

void LogWriter::close() {
  file_.close();
  sync_to_disk(path_);
  if (!needs_earlier_form_) record_.remove(std::array{earlier_form_of(path_)});
}

}  // namespace mote
