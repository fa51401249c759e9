#include "io/output/copy_tables.hpp"

#include <fmt/format.h>

#include <limits>
#include <map>
#include <tuple>

#include "io/support/output_file.hpp"
#include "sim/builders/astro/perturbation.hpp"
#include "sim/measure/statistics.hpp"
#include "sim/text/csv_fields.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

enum CopyField : size_t { copy_field, step_field, time_field, first_value_field };

/// Rows of different copies belong together if they have the same place.
struct RowPlace {
  static constexpr int64_t end = std::numeric_limits<int64_t>::max();

  size_t stage = 0;
  int64_t time_point = 0;  ///< Counts the stage's time points that have rows, or is `end`.
  int64_t row = 0;         ///< Counts the rows of that time point, or is a body's id.

  bool operator<(const RowPlace& other) const {
    return std::tie(stage, time_point, row) < std::tie(other.stage, other.time_point, other.row);
  }
};

/// A minimisation has no set length, so any end will do.
bool ran_its_length(const StageConfig& stage, TimePoint first, TimePoint last) {
  if (stage.minimize) return true;
  if (stage.expansion) return last.step - first.step == stage.expansion->steps;
  if (stage.steps) return last.step - first.step == *stage.steps;
  return std::abs(first.time + stage.direction() * stage.time.value() - last.time) <=
         1e-14 * (std::abs(first.time) + std::abs(last.time));
}

/// Places one copy's rows, in their order. Their times cannot do that: after a stage that ends by itself,
/// each copy's clock is its own.
class RowPlacer {
 public:
  explicit RowPlacer(const CopyOutcome& copy) : copy_(copy) {}

  /// The last rows of a stage that was cut short have no place, since they match no other copy's.
  std::optional<RowPlace> place_of(TimePoint now, std::optional<size_t> stated_stage, bool is_series) {
    const std::vector<TimePoint>& ends = copy_.result.stage_ends;
    const auto end =
        std::ranges::find_if(ends, [&](TimePoint one) { return now.step < one.step || now == one; });
    const size_t stage = stated_stage.value_or(end - ends.begin());
    if (stage >= ends.size()) return std::nullopt;
    if (!last_time_point_ || stage != place_.stage) {
      place_ = {stage};
    } else if (now != *last_time_point_) {
      place_ = {stage, place_.time_point + 1};
    } else {
      ++place_.row;
    }
    last_time_point_ = now;
    const bool blew_up_in_it = !copy_.error.empty() && stage + 1 == ends.size();
    if (now != ends[stage] || blew_up_in_it) return place_;
    if (is_series && !ran_its_length(copy_.config.run[stage], stage > 0 ? ends[stage - 1] : TimePoint{}, now))
      return std::nullopt;
    return RowPlace{stage, RowPlace::end, place_.row};
  }

 private:
  const CopyOutcome& copy_;
  std::optional<TimePoint> last_time_point_;
  RowPlace place_;
};

class MeanTable {
 public:
  MeanTable(std::vector<std::string> names, bool is_series, std::span<const CopyOutcome> copies)
      : names_(std::move(names)),
        is_series_(is_series),
        stages_(copies.front().config.run),
        placers_(copies.begin(), copies.end()) {}

  void add(std::span<const double> row) {
    std::optional<size_t> stage;
    if (names_.at(first_value_field) == "stage") stage = std::llround(row[first_value_field]);
    std::optional<RowPlace> place =
        placers_.at(std::llround(row[copy_field]))
            .place_of({std::llround(row[step_field]), row[time_field]}, stage, is_series_);
    if (!place) return;
    if (names_[first_value_field] == "id") place->row = std::llround(row[first_value_field]);
    std::vector<Spread>& spreads = rows_.try_emplace(*place, row.size()).first->second;
    for (size_t column = 0; column < row.size(); ++column) spreads[column].add(row[column]);
  }

  void write(OutputFile& file) const {
    file.write("step,time" +
               line([&](size_t column) { return names_[column]; },
                    [&](size_t column) { return names_[column] + "_error"; }) +
               ",copies\n");
    const int64_t fewest = std::min<int64_t>(2, std::ssize(placers_));
    for (const auto& row : rows_) {
      const auto estimate = [&](size_t column) { return row.second[column].estimate(); };
      if (estimate(copy_field).samples < fewest || lags_its_minimisation(row.first)) continue;
      file.write(fmt::format("{},{}{},{}\n", std::llround(estimate(step_field).mean),
                             estimate(time_field).mean,
                             line([&](size_t column) { return estimate(column).mean; },
                                  [&](size_t column) { return estimate(column).error; }),
                             estimate(copy_field).samples));
    }
  }

 private:
  /// The slowest copies go on past the mean of the last steps, and the table must not run backwards.
  bool lags_its_minimisation(RowPlace place) const {
    const auto end = rows_.find({place.stage, RowPlace::end});
    if (!stages_[place.stage].minimize || place.time_point == RowPlace::end || end == rows_.end())
      return false;
    return rows_.at(place)[step_field].estimate().mean >= end->second[step_field].estimate().mean;
  }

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
  std::span<const StageConfig> stages_;
  std::vector<RowPlacer> placers_;
  std::map<RowPlace, std::vector<Spread>> rows_;
};

void write_means(LineReader& lines, OutputFile& file, bool is_series, std::span<const CopyOutcome> copies) {
  std::vector<std::string> fields;
  split_fields(lines.line(), ',', fields);
  MeanTable table(fields, is_series, copies);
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

/// A minimisation is meant to converge, so that counts only if nothing follows it.
std::optional<size_t> first_stage_ended_early(const CopyOutcome& copy) {
  const std::vector<StageResult>& stages = copy.result.stages;
  for (size_t stage = 0; stage < stages.size(); ++stage) {
    if (!stages[stage].ended_by.empty() && (!copy.config.run[stage].minimize || stage + 1 == stages.size()))
      return stage;
  }
  return std::nullopt;
}

std::string first_reason(const CopyOutcome& copy) {
  const std::optional<size_t> stage = first_stage_ended_early(copy);
  return stage ? copy.result.stages[*stage].ended_by : "";
}

TimePoint time_point_of_outcome(const CopyOutcome& copy) {
  const std::optional<size_t> stage = first_stage_ended_early(copy);
  return stage && copy.error.empty() ? copy.result.stage_ends[*stage]
                                     : TimePoint{copy.result.step, copy.result.time};
}

void add_drawn_elements(const Config& config, Named<double>& figures) {
  for (uint32_t part = 0; part < config.system.size(); ++part) {
    const auto& bodies = config.system[part].bodies;
    for (uint32_t index = 0; bodies && index < bodies->size(); ++index) {
      const BodyConfig& body = (*bodies)[index];
      Named<double> drawn;
      perturbed(body, index, {static_cast<uint64_t>(config.seed), part}, &drawn);
      const std::string prefix = (config.system.size() > 1 ? fmt::format("part{}_", part) : "") +
                                 body.name.value_or(fmt::format("body{}", index));
      for (const auto& [element, value] : drawn)
        figures.emplace_back(fmt::format("{}_{}", prefix, element), value);
    }
  }
}

Named<double> figures_of_copy(const CopyOutcome& copy) {
  Named<double> figures;
  add_drawn_elements(copy.config, figures);
  if (copy.result.stages.empty() || !copy.error.empty()) return figures;
  for (size_t stage = 0; stage < copy.result.stages.size(); ++stage) {
    const StageConfig& settings = copy.config.run[stage];
    if (!settings.tempering) continue;
    entry_for(figures, "thermostat") = settings.thermostat->temperature.from;
    entry_for(figures, "exchange_rate") = copy.result.stages[stage].exchange_rate.value_or(std::nan(""));
  }
  const StageResult& last = copy.result.stages.back();
  if (last.energy_drift) figures.emplace_back("energy_drift", last.energy_drift->relative);
  const auto add = [&](const std::string& name, const Estimate& estimate) {
    figures.emplace_back(name + "_mean", estimate.mean);
    figures.emplace_back(name + "_error", estimate.error);
  };
  for (const auto& [name, estimate] : last.averages) {
    if (StageReport::holds_last_value(name)) {
      figures.emplace_back(name, estimate.mean);
    } else {
      add(name, estimate);
    }
  }
  for (const auto& [observable, estimates] : last.observables) {
    for (const auto& [name, estimate] : estimates) add(fmt::format("{}_{}", observable, name), estimate);
  }
  return figures;
}

/// Writes a row for each copy, with what it was given and what became of it.
void write_outcomes(OutputFile& file, std::span<const CopyOutcome> copies) {
  Named<std::vector<double>> columns;
  for (size_t copy = 0; copy < copies.size(); ++copy) {
    for (const auto& [name, value] : figures_of_copy(copies[copy])) {
      std::vector<double>& column = entry_for(columns, name);
      column.resize(copies.size(), std::nan(""));
      column[copy] = value;
    }
  }
  std::string text = "copy,seed,outcome,steps,time";
  for (const auto& [name, column] : columns) text += "," + csv_text(name);
  file.write(text + ",detail\n");
  for (size_t copy = 0; copy < copies.size(); ++copy) {
    const CopyOutcome& own = copies[copy];
    const TimePoint when = time_point_of_outcome(own);
    text = fmt::format("{},{},{},{},{}", copy, own.config.seed, own.kind(), when.step, when.time);
    for (const auto& [name, column] : columns)
      text += std::isnan(column[copy]) ? "," : fmt::format(",{}", column[copy]);
    file.write(text + "," + csv_text(own.detail()) + "\n");
  }
}

}  // namespace

std::string CopyOutcome::kind() const {
  if (!error.empty()) return error.starts_with(out_of_range_prefix) ? "out_of_range" : "blow_up";
  const std::string reason = first_reason(*this);
  if (!reason.empty()) return reason.substr(0, reason.find(':'));
  return is_done ? "completed" : "unfinished";
}

std::string CopyOutcome::detail() const {
  if (!error.empty()) return error;
  const std::string reason = first_reason(*this);
  return reason.empty() ? reason : reason.substr(reason.find(':') + 2);
}

void write_copy_tables(const RunFolder& folder, const Config& config, std::span<const CopyOutcome> copies) {
  const auto write = [&](const std::string& name, bool is_series) {
    const fs::path rows = folder / RunFolder::rows_of_copies(name);
    std::ifstream text = open_input(rows);
    LineReader lines(text, rows.string());
    folder.record().write_text(folder / name, [&](OutputFile& file) {
      if (lines.next())
        config.tempers() ? write_first_copy(lines, file) : write_means(lines, file, is_series, copies);
    });
  };
  write(RunFolder::log, true);
  const std::vector<std::string> names = RunFolder::table_names(config);
  for (size_t index = 0; index < config.observe.size(); ++index) {
    if (RunFolder::has_means(config, names[index])) write(names[index], config.observe[index].is_series());
  }
  folder.record().write_text(folder / RunFolder::outcomes,
                             [&](OutputFile& file) { write_outcomes(file, copies); });
}

}  // namespace mote
