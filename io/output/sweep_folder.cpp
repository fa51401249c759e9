#include "io/output/sweep_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "io/output/run_folder.hpp"
#include "io/output/summary.hpp"
#include "io/support/csv_fields.hpp"
#include "io/support/yaml.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

std::string manifest_row(int64_t job, const Document& parameters) {
  std::string row = fmt::format("{},{}", job, job_folder_name(job));
  for (const Document& value : parameters.items) row += "," + csv_value(value);
  return row;
}

/// By their values, whichever of them have a mark that keeps them text.
bool are_same_rows(std::string_view one, std::string_view other) {
  if (one == other) return true;
  std::vector<std::string> fields;
  std::vector<std::string> others;
  split_fields(one, ',', fields);
  split_fields(other, ',', others);
  return std::ranges::equal(fields, others, [](const std::string& a, const std::string& b) {
    return trim(text_of_field(a)) == trim(text_of_field(b));
  });
}

std::vector<std::string> read_lines(const fs::path& path) {
  std::ifstream text = open_input(path);
  LineReader reader(text, path.string());
  std::vector<std::string> lines;
  while (reader.next()) lines.emplace_back(reader.line());
  return lines;
}

std::string status_of(const fs::path& job_folder, const Document& summary, int64_t job,
                      std::string_view row) {
  if (summary.is_null()) return fs::exists(job_folder / RunFolder::resolved_deck) ? "unfinished" : "missing";
  const Document* sweep = summary.find("sweep");
  const Document* parameters = sweep != nullptr ? sweep->find("parameters") : nullptr;
  return parameters != nullptr && are_same_rows(manifest_row(job, *parameters), row)
             ? summary.scalar_at({"status"})
             : "outdated";
}

void add_estimates(Named<std::string>& figures, const std::string& prefix, const Document& estimates) {
  for (size_t i = 0; i < estimates.keys.size(); ++i) {
    const std::string name = prefix + estimates.keys[i];
    const Document& estimate = estimates.items[i];
    if (estimate.keys.empty()) {
      figures.emplace_back(name, estimate.scalar);
    } else {
      figures.emplace_back(name + "_mean", estimate.scalar_at({"mean"}));
      figures.emplace_back(name + "_error", estimate.scalar_at({"error"}));
    }
  }
}

Named<std::string> figures_of(const Document& summary) {
  Named<std::string> figures = {{"steps", summary.scalar_at({"steps"})},
                                {"time", summary.scalar_at({"time"})},
                                {"energy_drift", summary.scalar_at({"energy_drift", "relative"})}};
  if (const Document* stages = summary.find("stages"); stages != nullptr && !stages->items.empty()) {
    if (const Document* reason = stages->items.back().find("ended_by"))
      figures.emplace_back("ended_by", reason->scalar);
  }
  if (const Document* averages = summary.find("averages")) add_estimates(figures, "", *averages);
  const Document* observables = summary.find("observables");
  for (size_t i = 0; observables != nullptr && i < observables->keys.size(); ++i)
    add_estimates(figures, observables->keys[i] + "_", observables->items[i]);
  return figures;
}

/// As Slurm's --array takes them.
std::string as_ranges(const std::vector<int64_t>& jobs) {
  std::string text;
  for (size_t first = 0, last = 0; first < jobs.size(); first = ++last) {
    while (last + 1 < jobs.size() && jobs[last + 1] == jobs[last] + 1) ++last;
    text += fmt::format("{}{}", first > 0 ? "," : "", jobs[first]);
    if (last > first) text += fmt::format("-{}", jobs[last]);
  }
  return text;
}

}  // namespace

std::string csv_value(const Document& value) {
  std::string text = to_inline_yaml(value);
  std::replace_if(
      text.begin(), text.end(), [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
  return parse_real(text) ? text : csv_text(text);
}

std::string job_folder_name(int64_t job) { return fmt::format("job_{:04}", job); }

Document describe_job(const Sweep& sweep, int64_t job) {
  std::istringstream physics(sweep.physics());
  Document description =
      Document::map().add("job", Document::integer(job)).add("parameters", sweep.parameters(job));
  return description.add("deck", Document::text(fingerprint(physics)));
}

void write_manifest(const fs::path& folder, FolderRecord& record, const Sweep& sweep, bool overwrite) {
  std::vector<std::string> rows = {"job,folder"};
  for (const std::string& name : sweep.parameters(0).keys) rows.front() += "," + csv_text(name);
  for (int64_t job = 0; job < sweep.jobs(); ++job) rows.push_back(manifest_row(job, sweep.parameters(job)));

  const fs::path path = folder / manifest_name;
  if (fs::exists(path)) {
    const std::vector<std::string> earlier = read_lines(path);
    if (earlier == rows) return;
    record.check_not_foreign(path);
    // Adding jobs at the end renumbers none.
    const auto [old_row, new_row] =
        std::mismatch(earlier.begin(), earlier.end(), rows.begin(), rows.end(), are_same_rows);
    if (old_row != earlier.end() && !overwrite) {
      throw InputError(
          fmt::format("{} belongs to another sweep: it has {} where this one has {}. To go on with it, "
                      "give the same deck and --set options. Otherwise choose another --out, or pass "
                      "--overwrite to replace it",
                      path.string(), shown(*old_row), new_row != rows.end() ? shown(*new_row) : "no job"));
    }
  }
  record.write_text(path, [&](OutputFile& file) {
    for (const std::string& row : rows) file.write(row + '\n');
  });
}

std::string SweepResults::outline() const {
  std::string details;
  int64_t done = jobs;
  for (const auto& [status, numbers] : unfinished) {
    details += fmt::format("; {}: {}", status, as_ranges(numbers));
    done -= std::ssize(numbers);
  }
  if (deck_variants.size() > 1) {
    details += "; the deck changed between jobs, so these groups may not be comparable:";
    for (const auto& [deck, numbers] : deck_variants) details += " [" + as_ranges(numbers) + "]";
  }
  return fmt::format("{} of {} jobs are done{}", done, jobs, details);
}

JobResult read_job(const fs::path& folder, int64_t job, std::string_view row_of_manifest) {
  const fs::path job_folder = folder / job_folder_name(job);
  const Document summary = fs::exists(job_folder) ? read_summary(job_folder) : Document();
  const std::string status = status_of(job_folder, summary, job, row_of_manifest);
  if (status != "done") return {status};
  return {status,
          summary.scalar_at({"sweep", "deck"}),
          {*summary.find("sweep")->find("parameters"), figures_of(summary)}};
}

SweepResults collect_results(const fs::path& folder) {
  std::vector<std::string> rows = read_lines(folder / manifest_name);
  if (rows.empty()) throw InputError((folder / manifest_name).string() + " is empty");
  SweepResults results{.jobs = std::ssize(rows) - 1};
  Named<std::vector<std::string>> columns;
  rows.front() += ",status";
  for (int64_t job = 0; job < results.jobs; ++job) {
    const JobResult own = read_job(folder, job, rows[job + 1]);
    rows[job + 1] += "," + csv_text(own.status);
    if (own.status != "done") {
      entry_for(results.unfinished, own.status).push_back(job);
      continue;
    }
    std::vector<int64_t>& same_deck = entry_for(results.deck_variants, own.deck);
    same_deck.push_back(job);
    Named<std::string> figures = results.finished.emplace_back(own.finished).figures;
    figures.emplace(figures.begin(), "same_deck_as", std::to_string(same_deck.front()));
    for (const auto& [name, value] : figures) {
      std::vector<std::string>& column = entry_for(columns, name);
      column.resize(rows.size());
      column.front() = name;
      column[job + 1] = value;
    }
  }
  for (size_t row = 0; row < rows.size(); ++row) {
    results.table += rows[row];
    for (const auto& [name, column] : columns) results.table += "," + csv_value(Document::text(column[row]));
    results.table += '\n';
  }
  return results;
}

}  // namespace mote
