#include "io/report/report.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>
#include <sstream>

#include "io/deck/deck.hpp"
#include "io/output/run_folder.hpp"
#include "io/output/summary.hpp"
#include "io/report/body_names.hpp"
#include "io/report/cosmic_charts.hpp"
#include "io/report/sweep_charts.hpp"
#include "io/support/time_series.hpp"
#include "io/support/yaml.hpp"
#include "io/version.hpp"
#include "sim/config/schedule.hpp"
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
    body_names_.clear();
    try {
      const Deck deck = read_resolved_deck(folder);
      units_ = deck.config().units;
      body_names_ = body_names(deck.config());
      event_files_ = RunFolder::event_names(deck.config());
      if (time_unit_.first.empty()) choose_time_unit(deck.config());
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
    maps_ = sweep_maps(results.finished, units_);
  }

  std::string html() const {
    std::string page;
    for (const ColorMapChart& map : maps_)
      page +=
          fmt::format("<figure><figcaption>{}</figcaption>{}</figure>\n", escaped(map.title), to_svg(map));
    if (!page.empty()) page = "<h2>Maps</h2>\n<section>\n" + page + "</section>\n";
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
  /// Astronomers count in years, or in thousands, millions or billions of them.
  void choose_time_unit(const Config& config) {
    if (config.units != UnitSystem::solar && config.units != UnitSystem::galactic) return;
    const double years = units_of(config.units).si.value().time / si::year;
    double longest = 0;
    for (const StageClock& clock : stage_clocks(config)) longest = std::max(longest, clock.duration * years);
    if (longest == 0 && config.units == UnitSystem::galactic) longest = 1e8;
    const auto power = static_cast<size_t>(std::clamp(std::log10(longest / 2) / 3, 0.0, 3.0));
    time_unit_ = {std::array{"yr", "kyr", "Myr", "Gyr"}.at(power), years / std::pow(1e3, power)};
  }

  std::string family_name(const std::string& column, double value) const {
    if (column == "id" && body_names_.contains(value)) return body_names_.at(value);
    if (column == "time" && !time_unit_.first.empty())
      return fmt::format("{:.6g} {}", value * time_unit_.second, time_unit_.first);
    return fmt::format("{} {:.9g}", column, value);
  }

  Chart& add_line(const std::string& x, const std::string& y, ChartLine line,
                  const std::string& caption = "") {
    const std::string title = label_of(caption.empty() ? y : caption, std::nullopt);
    Chart& chart = entry_for(entry_for(files_, file_), title);
    chart = {title, label_of(x, units_), label_of(y, units_), std::move(chart.lines)};
    if (x == "time" && !time_unit_.first.empty()) {
      chart.x_label = "time (" + time_unit_.first + ")";
      for (double& time : line.x) time *= time_unit_.second;
    }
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
    // Among very many bodies, those with names are the ones to follow.
    const auto has_no_name = [&](const auto& own) { return !body_names_.contains(own.first); };
    if (table[key].first == "id" && rows.size() > most && !std::ranges::all_of(rows, has_no_name))
      std::erase_if(rows, has_no_name);
    const size_t count = std::min(most, rows.size());
    for (size_t pick = 0; pick < count; ++pick) {
      const auto& [value, family] =
          *std::next(rows.begin(), pick * (rows.size() - 1) / std::max<size_t>(count - 1, 1));
      for (size_t column = 3; column < table.size(); ++column) {
        if (is_error_bar(table, column)) continue;
        ChartLine line{family_name(table[key].first, value)};
        for (const size_t row : family) {
          line.x.push_back(table[x].second[row]);
          line.y.push_back(table[column].second[row]);
        }
        // A radial profile's shells are logarithmic, and its empty ones must not force a linear scale.
        Chart& chart = add_line(table[x].first, table[column].first, std::move(line));
        chart.logarithmic_x = table[x].first == "radius";
        chart.logarithmic_y = chart.logarithmic_x &&
                              (table[column].first == "density" || table[column].first == "enclosed_mass");
      }
    }
  }

  /// Shows every body's eccentricity against its semi-major axis, at the first time and the last.
  void add_scatter(const TimeSeries& table) {
    const auto a = std::ranges::find(table, "a", &TimeSeries::value_type::first);
    const auto e = std::ranges::find(table, "e", &TimeSeries::value_type::first);
    const std::vector<double>& times = table[1].second;
    if (a == table.end() || e == table.end() || times.empty()) return;
    for (const double time : std::set{times.front(), times.back()}) {
      ChartLine line{.name = family_name("time", time), .is_scatter = true};
      for (size_t row = 0; row < times.size(); ++row) {
        if (times[row] != time || e->second[row] >= 1) continue;
        line.x.push_back(a->second[row]);
        line.y.push_back(e->second[row]);
      }
      if (line.x.size() < 2) continue;
      Chart& chart = add_line("a", "e", std::move(line), "e against a");
      chart.logarithmic_y = false;
      chart.logarithmic_x = std::ranges::any_of(chart.lines, [](const ChartLine& own) {
        return std::ranges::max(own.x) > 30 * std::ranges::min(own.x);
      });
    }
  }

  void add_events(const TimeSeries& table) {
    ChartLine line{"", table[1].second};
    while (line.y.size() < line.x.size()) line.y.push_back(static_cast<double>(line.y.size() + 1));
    add_line("time", "count so far", std::move(line)).logarithmic_y = false;
  }

  void add_chart(Chart own) {
    for (ChartLine& line : std::exchange(own.lines, {})) {
      Chart& chart = add_line("", own.title, std::move(line));
      own.lines = std::move(chart.lines);
      chart = own;
    }
  }

  bool add_file(const fs::path& path) {
    const std::optional<TimeSeries> read = read_time_series(path);
    if (!read) return false;
    const TimeSeries& table = *read;
    file_ = path.filename().string();
    const std::string& third = table[2].first;
    const size_t most_times = run_.empty() ? most_profiles : 2;
    if (std::optional<Chart> cosmic = cosmic_chart(table, units_ && units_of(*units_).si, most_times)) {
      add_chart(std::move(*cosmic));
    } else if (std::ranges::count(event_files_, file_) > 0) {
      add_events(table);
    } else if (third == "stage" && table.size() > 3) {
      for (StageCurve& curve : stage_curves(table, stage_names_))
        add_line(curve.x, curve.y, std::move(curve.line), curve.title).logarithmic_x = curve.logarithmic_x;
    } else if (third == "id" || third == "fraction") {
      if (third == "id") add_scatter(table);
      add_families(table, 2, 1, most_chart_lines);
    } else if (third == "radius") {
      add_families(table, 1, 2, most_times);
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
  std::vector<ColorMapChart> maps_;
  std::vector<std::string> stage_names_, event_files_;
  std::map<double, std::string> body_names_;
  std::pair<std::string, double> time_unit_;  ///< Its name and how many make the deck's, or empty for that.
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
    const Document& average = averages->items[index];
    page += fmt::format("<tr><th>{}{} in the last stage<td>{}\n", average.is_map() ? "mean " : "",
                        escaped(averages->keys[index]),
                        average.is_map() ? mean_and_error(average) : escaped(rounded(average.scalar)));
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
