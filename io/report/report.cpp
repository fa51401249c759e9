#include "io/report/report.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>
#include <sstream>

#include "io/deck/deck.hpp"
#include "io/output/run_folder.hpp"
#include "io/output/summary.hpp"
#include "io/output/sweep_folder.hpp"
#include "io/report/svg_chart.hpp"
#include "io/support/time_series.hpp"
#include "io/support/yaml.hpp"
#include "io/version.hpp"
#include "sim/measure/statistics.hpp"
#include "sim/observables/common/column_units.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

constexpr size_t most_profiles = 6;

constexpr std::string_view page_start =
    "<!doctype html>\n<html lang='en'>\n<meta charset='utf-8'>\n<meta name='viewport' "
    "content='width=device-width'>\n<meta name='generator' content='mote ";
constexpr std::string_view checksum_start = "<meta name='checksum' content='";

constexpr const char* page_style = R"(
:root { color-scheme: light dark; --text: #23272e; --faint: #e4e7eb; --page: #fff; }
@media (prefers-color-scheme: dark) { :root { --text: #d8dce2; --faint: #30353d; --page: #16191e; } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--text); background: var(--page); margin: 2em; }
section { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 460px), 1fr)); gap: 1.5em; }
figure { margin: 0; break-inside: avoid; } figcaption { font-weight: 600; }
th { text-align: left; font-weight: 600; } th, td { padding: 0 1.5em 0 0; } table { margin-bottom: 1em; }
pre { overflow-x: auto; } svg text { font-size: 12.5px; fill: var(--text); }
.grid { stroke: var(--faint); } .frame { stroke: var(--text); fill: none; stroke-width: .7; }
.line { fill: none; stroke-linejoin: round; stroke-linecap: round; } .error { opacity: .5; }
)";

/// Curves with one title share a chart. The axes are named as columns are.
struct StageCurve {
  std::string title, x, y;
  ChartLine line;
  bool logarithmic_x = false;
};

constexpr size_t time_column = 1, stage_column = 2, first_value_column = 3;

/// The rows of one stage, in a table whose columns start with step, time and stage.
struct StageRows {
  const TimeSeries& table;
  size_t first, end;

  std::vector<double> of(size_t column) const {
    return {table[column].second.data() + first, table[column].second.data() + end};
  }

  /// The strain that grew most, or else time.
  size_t driving_column() const {
    size_t driving = time_column;
    double largest = 0;
    for (size_t column = first_value_column; column < table.size(); ++column) {
      if (!table[column].first.starts_with("strain_")) continue;
      for (const double strain : of(column)) {
        // The threshold lies below any real deformation, and above rounding.
        if (std::abs(strain) > std::max(largest, 1e-12)) {
          largest = std::abs(strain);
          driving = column;
        }
      }
    }
    return driving;
  }

  void add_curves(const std::string& stage, std::vector<StageCurve>& curves) const {
    const bool has_abscissa =
        std::set<std::string>{"r", "k", "lag", "x", "y", "z"}.contains(table[first_value_column].first);
    const size_t driving = has_abscissa ? first_value_column : driving_column();
    for (size_t column = first_value_column + (has_abscissa ? 1 : 0); column < table.size(); ++column) {
      const std::string& name = table[column].first;
      if (name.ends_with("_error") || name == "origins" || name == "vectors") continue;
      const bool is_stress = name.starts_with("stress_");
      const size_t x = has_abscissa || is_stress ? driving : time_column;
      StageCurve curve{name, table[x].first, is_stress ? "stress" : name, {stage, of(x), of(column)}};
      if (is_stress && x != time_column) curve.title += " against " + curve.x;
      if (column + 1 < table.size() && table[column + 1].first == name + "_error")
        curve.line.error = of(column + 1);
      curve.logarithmic_x = curve.x == "lag" && end - first > 2;
      // The lag zero has no place on that axis.
      if (curve.logarithmic_x && curve.line.x.front() == 0) curve.line.y.front() = std::nan("");
      curves.push_back(std::move(curve));
    }
  }
};

/// Gives each quantity a curve for each stage: against the distance, wave number, lag or strain if the table
/// has one, and otherwise against time. A stage with an empty name goes by its number.
std::vector<StageCurve> stage_curves(const TimeSeries& table, std::span<const std::string> stage_names) {
  const std::vector<double>& stages = table[stage_column].second;
  std::vector<StageCurve> curves;
  for (size_t first = 0, end = 1; first < stages.size(); first = end++) {
    while (end < stages.size() && stages[end] == stages[first]) ++end;
    const double stage = stages[first];
    const bool is_known = stage >= 0 && stage < static_cast<double>(stage_names.size());
    const std::string name = is_known ? stage_names[static_cast<size_t>(stage)] : "";
    StageRows{table, first, end}.add_curves(name.empty() ? fmt::format("stage {}", stage) : name, curves);
  }
  return curves;
}

constexpr std::string_view mean_suffix = "_mean";

/// A number, and its unit if it has one.
std::pair<std::optional<double>, std::string> amount_of(const FinishedJob& job, size_t variable) {
  const std::string& text = job.parameters.items.at(variable).scalar;
  const size_t space = std::min(text.find(' '), text.size());
  return {parse_real(text.substr(0, space)), text.substr(std::min(space + 1, text.size()))};
}

bool suits_an_axis(std::span<const FinishedJob> jobs, size_t variable) {
  std::set<double> values;
  for (const FinishedJob& job : jobs) {
    const auto [value, unit] = amount_of(job, variable);
    if (!value || !std::isfinite(*value) || unit != amount_of(jobs.front(), variable).second) return false;
    values.insert(*value);
  }
  return values.size() > 1;
}

std::string line_name_of(const FinishedJob& job, size_t axis) {
  Document others = Document::map();
  for (size_t variable = 0; variable < job.parameters.keys.size(); ++variable) {
    if (variable != axis && job.parameters.keys[variable] != "seed")
      others.add(job.parameters.keys[variable], job.parameters.items[variable]);
  }
  return others.keys.empty() ? "" : to_inline_yaml(others);
}

struct SweepPoint {
  Spread seeds;
  double own_error = NAN;  ///< For a lone job.
};

ChartLine line_through(const std::string& name, const std::map<double, SweepPoint>& points) {
  ChartLine line{name};
  for (const auto& [x, point] : points) {
    const Estimate estimate = point.seeds.estimate();
    line.x.push_back(x);
    line.y.push_back(estimate.mean);
    line.error.push_back(estimate.samples > 1 ? estimate.error : point.own_error);
  }
  return line;
}

/// Charts each mean against the first variable that takes several numbers, apart from the seed. Jobs that
/// differ only in their seeds are averaged, and each combination of the other variables has a line.
Named<Chart> sweep_charts(std::span<const FinishedJob> jobs, std::optional<UnitSystem> units) {
  if (jobs.empty()) return {};
  const std::vector<std::string>& variables = jobs.front().parameters.keys;
  size_t axis = 0;
  while (axis < variables.size() && (variables[axis] == "seed" || !suits_an_axis(jobs, axis))) ++axis;
  if (axis == variables.size()) return {};

  Named<Named<std::map<double, SweepPoint>>> figures;
  for (const FinishedJob& job : jobs) {
    const std::string line = line_name_of(job, axis);
    for (size_t index = 0; index + 1 < job.figures.size(); ++index) {
      const auto& [column, text] = job.figures[index];
      const std::optional<double> mean = parse_real(text);
      if (!mean || !column.ends_with(mean_suffix)) continue;
      auto& lines = entry_for(figures, column.substr(0, column.size() - mean_suffix.size()));
      SweepPoint& point = entry_for(lines, line)[amount_of(job, axis).first.value_or(0)];
      point.seeds.add(*mean);
      point.own_error = parse_real(job.figures[index + 1].second).value_or(NAN);
      if (lines.size() > most_chart_lines) lines.pop_back();
    }
  }

  const std::string unit = amount_of(jobs.front(), axis).second;
  Named<Chart> charts;
  for (const auto& [figure, lines] : figures) {
    Chart chart{label_of(figure, std::nullopt) + " against " + variables[axis],
                variables[axis] + (unit.empty() ? "" : " (" + unit + ")"), label_of(figure, units)};
    for (const auto& [name, points] : lines) chart.lines.push_back(line_through(name, points));
    charts.emplace_back(chart.title, chart);
  }
  return charts;
}

bool is_error_bar(const TimeSeries& table, size_t column) {
  return table[column].first == table[column - 1].first + "_error";
}

/// The charts of each file, gathered over one run or over a sweep's jobs.
class Charts {
 public:
  explicit Charts(std::vector<std::string>& warnings) : warnings_(warnings) {}

  void add_run(const fs::path& folder, const std::string& name) {
    run_ = name;
    units_ = std::nullopt;
    stage_names_.clear();
    try {
      const Deck deck = read_resolved_deck(folder);
      units_ = deck.config().units;
      for (const StageConfig& stage : deck.config().run) stage_names_.push_back(stage.name.value_or(""));
    } catch (const InputError& error) {
      warnings_.push_back(fmt::format("the axes have no units: {}", error.what()));
    }
    std::set<fs::path> others(fs::directory_iterator(folder), {});
    if (others.erase(folder / RunFolder::log) > 0 && !add_file(folder / RunFolder::log)) {
      throw InputError((folder / RunFolder::log).string() + " has no header that starts with step and time");
    }
    for (const fs::path& path : others) {
      try {
        if (path.extension() == ".csv") add_file(path);
      } catch (const InputError& error) {
        warnings_.emplace_back(error.what());
      }
    }
  }

  /// A sweep's charts come first, in the units of the last run that was added.
  void add_results(const SweepResults& results) {
    Named<Chart> charts = sweep_charts(results.finished, units_);
    if (!charts.empty()) files_.emplace(files_.begin(), results_name, std::move(charts));
  }

  std::string html() const {
    std::string page;
    for (const auto& [file, charts] : files_) {
      page += fmt::format("<h2>{}</h2>\n<section>\n", escaped(file));
      for (const auto& [title, chart] : charts) {
        page +=
            fmt::format("<figure><figcaption>{}</figcaption>{}</figure>\n", escaped(title), to_svg(chart));
      }
      page += "</section>\n";
    }
    return page;
  }

 private:
  Chart& add_line(const std::string& x, const std::string& y, ChartLine line,
                  const std::string& caption = "") {
    const std::string title = label_of(caption.empty() ? y : caption, std::nullopt);
    Chart& chart = entry_for(entry_for(files_, file_), title);
    chart = {title, label_of(x, units_), label_of(y, units_), std::move(chart.lines)};
    if (!run_.empty()) line.name = line.name.empty() ? run_ : run_ + ", " + line.name;
    if (chart.lines.size() < most_chart_lines) chart.lines.push_back(std::move(line));
    return chart;
  }

  /// Adds a line for each value of the key's column, or for `most` of them, evenly spread.
  void add_families(const TimeSeries& table, size_t key, size_t x, size_t most) {
    std::map<double, std::vector<size_t>> rows;
    for (size_t row = 0; row < table[key].second.size(); ++row) {
      if (std::isfinite(table[key].second[row])) rows[table[key].second[row]].push_back(row);
    }
    const size_t count = std::min(most, rows.size());
    for (size_t pick = 0; pick < count; ++pick) {
      const auto& [value, family] =
          *std::next(rows.begin(), pick * (rows.size() - 1) / std::max<size_t>(count - 1, 1));
      for (size_t column = 3; column < table.size(); ++column) {
        if (is_error_bar(table, column)) continue;
        ChartLine line{fmt::format("{} {:.9g}", table[key].first, value)};
        for (const size_t row : family) {
          line.x.push_back(table[x].second[row]);
          line.y.push_back(table[column].second[row]);
        }
        const bool spans_decades = x == 2 && line.x.front() > 0 && line.x.back() > 30 * line.x.front();
        add_line(table[x].first, table[column].first, std::move(line)).logarithmic_x = spans_decades;
      }
    }
  }

  bool add_file(const fs::path& path) {
    const std::optional<TimeSeries> read = read_time_series(path);
    if (!read) return false;
    const TimeSeries& table = *read;
    file_ = path.filename().string();
    const std::string& third = table[2].first;
    if (third == "stage" && table.size() > 3) {
      for (StageCurve& curve : stage_curves(table, stage_names_))
        add_line(curve.x, curve.y, std::move(curve.line), curve.title).logarithmic_x = curve.logarithmic_x;
    } else if (third == "id" || third == "fraction") {
      add_families(table, 2, 1, most_chart_lines);
    } else if (third == "radius") {
      add_families(table, 1, 2, run_.empty() ? most_profiles : 2);
    } else {
      for (size_t column = 2; column < table.size(); ++column) {
        if (is_error_bar(table, column)) continue;
        add_line("time", table[column].first, {"", table[1].second, table[column].second});
      }
    }
    return true;
  }

  std::vector<std::string>& warnings_;
  Named<Named<Chart>> files_;
  std::string run_, file_;
  std::vector<std::string> stage_names_;
  std::optional<UnitSystem> units_;
};

std::string rounded(const std::string& number) {
  const std::optional<double> value = parse_real(number);
  return value && !parse_integer(number) ? fmt::format("{:.6g}", *value) : number;
}

std::string mean_and_error(const Document& average) {
  const std::optional<double> error = parse_real(average.scalar_at({"error"}));
  return escaped(rounded(average.scalar_at({"mean"}))) + (error ? fmt::format(" ± {:.2g}", *error) : "");
}

std::string observed_results(const Document& summary) {
  const Document* observables = summary.find("observables");
  std::string rows;
  for (size_t index = 0; observables != nullptr && index < observables->keys.size(); ++index) {
    const Document& results = observables->items[index];
    for (size_t item = 0; item < results.keys.size(); ++item) {
      const Document& result = results.items[item];
      if (result.is_null()) continue;
      rows += fmt::format("<tr><th>{}: {} in the last stage<td>{}\n", escaped(observables->keys[index]),
                          escaped(label_of(results.keys[item], std::nullopt)),
                          result.is_map() ? mean_and_error(result) : escaped(rounded(result.scalar)));
    }
  }
  return rows;
}

std::string facts_about(const fs::path& folder) {
  const Document summary = read_summary(folder);
  if (summary.is_null()) return "<p>There is no summary: the run is still going, or was killed.</p>\n";
  std::string page = "<table>\n";
  for (const char* key : {"status", "error", "particles", "copies", "steps", "device_name", "precision",
                          "particle_steps_per_second"}) {
    if (summary.find(key) == nullptr) continue;
    page += fmt::format("<tr><th>{}<td>{}\n", label_of(key, std::nullopt),
                        escaped(rounded(summary.scalar_at({key}))));
  }
  const Document* averages = summary.find("averages");
  for (size_t index = 0; averages != nullptr && index < averages->keys.size(); ++index) {
    page += fmt::format("<tr><th>mean {} in the last stage<td>{}\n", escaped(averages->keys[index]),
                        mean_and_error(averages->items[index]));
  }
  return page + observed_results(summary) + "</table>\n";
}

std::string add_jobs(const fs::path& folder, Charts& charts, std::vector<std::string>& warnings) {
  const SweepResults results = collect_results(folder);
  size_t added = 0;
  for (int64_t job = 0; job < results.jobs && added < most_chart_lines; ++job) {
    const fs::path path = folder / job_folder_name(job);
    if (!fs::exists(path / RunFolder::log)) continue;
    const Document summary = read_summary(path);
    const Document* parameters =
        summary.find("sweep") != nullptr ? summary.find("sweep")->find("parameters") : nullptr;
    try {
      charts.add_run(path, parameters != nullptr ? to_inline_yaml(*parameters) : job_folder_name(job));
      ++added;
    } catch (const InputError& error) {
      warnings.emplace_back(error.what());
    }
  }
  charts.add_results(results);
  return fmt::format("<p>{}. The charts of single jobs show the first {} that have a log.</p>\n",
                     escaped(results.outline()), added);
}

}  // namespace

std::string report_on(const fs::path& folder, std::vector<std::string>& warnings) {
  std::error_code ignored;
  const bool is_sweep = fs::exists(folder / manifest_name, ignored);
  if (!is_sweep && !fs::exists(folder / RunFolder::log, ignored)) {
    throw InputError(fmt::format("{} is not the folder of a run or a sweep: it has no {}", folder.string(),
                                 RunFolder::log));
  }
  Charts charts(warnings);
  if (!is_sweep) charts.add_run(folder, "");
  std::string body = is_sweep ? add_jobs(folder, charts, warnings) : facts_about(folder);
  body += charts.html();
  if (std::ifstream deck(folder / RunFolder::resolved_deck); deck) {
    body += "<h2>The deck</h2>\n<pre>" + escaped(read_rest(deck)) + "</pre>\n";
  }
  std::istringstream rest(fmt::format("<title>{0}</title>\n<style>{1}</style>\n<h1>{0}</h1>\n{2}</html>\n",
                                      escaped(fs::canonical(folder).filename().string()), page_style, body));
  const std::string checksum = fingerprint(rest);
  return fmt::format("{}{}'>\n{}{}'>\n{}", page_start, version, checksum_start, checksum, rest.str());
}

ReportState state_of_report(const fs::path& path) {
  if (first_bytes(path, page_start.size()) != page_start) return ReportState::foreign_or_edited;
  std::ifstream page(path, std::ios::binary);
  std::string line;
  std::getline(std::getline(page.seekg(page_start.size()), line), line);
  if (!line.starts_with(checksum_start)) return ReportState::unchecked;
  return line == fmt::format("{}{}'>", checksum_start, fingerprint(page)) ? ReportState::unchanged
                                                                          : ReportState::foreign_or_edited;
}

}  // namespace mote
