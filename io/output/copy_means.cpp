#include "io/output/copy_means.hpp"

#include <fmt/format.h>

#include <map>
#include <tuple>

#include "io/formats/csv_fields.hpp"
#include "io/output_file.hpp"
#include "sim/observables/statistics.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

enum CopyField : size_t { copy_field, step_field, time_field, first_value_field };

/// Rows of different copies belong together if they have the same stage, the same time, and the same place
/// among their copy's rows with those. A table that is written as its stage ends has no time to match.
class MeanTable {
 public:
  MeanTable(std::vector<std::string> names, bool is_series)
      : names_(std::move(names)), is_series_(is_series) {}

  void add(std::span<const double> row) {
    const bool has_stage = names_.at(first_value_field) == "stage";
    Key key{has_stage ? row[first_value_field] : 0, is_series_ ? row[time_field] : 0, 0};
    const auto [last, is_first] = last_keys_.try_emplace(row[copy_field], key);
    if (!is_first && std::get<0>(last->second) == std::get<0>(key) &&
        std::get<1>(last->second) == std::get<1>(key))
      std::get<2>(key) = std::get<2>(last->second) + 1;
    last->second = key;
    std::vector<Spread>& spreads = rows_.try_emplace(key, row.size()).first->second;
    for (size_t column = 0; column < row.size(); ++column) spreads[column].add(row[column]);
  }

  void write(OutputFile& file) const {
    file.write("step,time" +
               line([&](size_t column) { return names_[column]; },
                    [&](size_t column) { return names_[column] + "_error"; }) +
               ",copies\n");
    const int64_t fewest = std::min<int64_t>(2, std::ssize(last_keys_));
    for (const auto& row : rows_) {
      const auto estimate = [&](size_t column) { return row.second[column].estimate(); };
      if (estimate(copy_field).samples < fewest) continue;
      file.write(fmt::format("{},{}{},{}\n", std::llround(estimate(step_field).mean),
                             estimate(time_field).mean,
                             line([&](size_t column) { return estimate(column).mean; },
                                  [&](size_t column) { return estimate(column).error; }),
                             estimate(copy_field).samples));
    }
  }

 private:
  using Key = std::tuple<double, double, int64_t>;

  template <class Mean, class Error>
  std::string line(const Mean& mean, const Error& error) const {
    std::string text;
    for (size_t column = first_value_field; column < names_.size(); ++column) {
      const std::string& name = names_[column];
      // A copy's own error bar gives way to that across the copies.
      if (name == names_[column - 1] + "_error") continue;
      text += fmt::format(",{}", mean(column));
      if (name != "stage" && name != "id" && name != "fraction") text += fmt::format(",{}", error(column));
    }
    return text;
  }

  std::vector<std::string> names_;
  bool is_series_;
  std::map<double, Key> last_keys_;
  std::map<Key, std::vector<Spread>> rows_;
};

void write_means(LineReader& lines, OutputFile& file, bool is_series) {
  std::vector<std::string> fields;
  split_fields(lines.line(), ',', fields);
  MeanTable table(fields, is_series);
  std::vector<double> row(fields.size());
  while (lines.next()) {
    split_fields(lines.line(), ',', fields);
    if (fields.size() != row.size()) lines.fail("the row does not match the header");
    for (size_t column = 0; column < row.size(); ++column)
      row[column] = parse_real(fields[column]).value_or(std::nan(""));
    table.add(row);
  }
  table.write(file);
}

void write_first_copy(LineReader& lines, OutputFile& file) {
  do {
    const std::string_view line = lines.line();
    if (lines.number() == 1 || line.starts_with("0,"))
      file.write(std::string(line.substr(line.find(',') + 1)) + '\n');
  } while (lines.next());
}

}  // namespace

void write_copy_means(const RunFolder& folder, const Config& config) {
  const auto write = [&](const std::string& name, bool is_series) {
    const fs::path rows = folder / RunFolder::rows_of_copies(name);
    std::ifstream text = open_input(rows);
    LineReader lines(text, rows.string());
    write_text_file(folder / name, [&](OutputFile& file) {
      if (lines.next())
        config.tempers() ? write_first_copy(lines, file) : write_means(lines, file, is_series);
    });
  };
  write(RunFolder::log, true);
  const std::vector<std::string> names = RunFolder::table_names(config);
  for (size_t index = 0; index < config.observe.size(); ++index)
    write(names[index], config.observe[index].is_series());
}

}  // namespace mote
