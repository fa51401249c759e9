#include "io/output/sweep_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "io/output/run_folder.hpp"
#include "io/output/summary.hpp"
#include "io/support/yaml.hpp"
#include "sim/text/csv_fields.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

std::string csv_value(const Document& value) {
  std::string text = to_inline_yaml(value);
  std::ranges::replace_if(
      text, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
  return parse_real(text) ? text : csv_text(text);
}

std::string manifest_row(int64_t job, const Document& parameters) {
  std::string row = fmt::format("{},{}", job, job_folder_name(job));
  for (const Document& value : parameters.items) row += "," + csv_value(value);
  return row;
}

/// Compares the fields' values, ignoring the mark that makes a spreadsheet take one as text.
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
  if (const std::string error = summary.scalar_at({"energy_error"}); parse_real(error))
    figures.insert(figures.end(), {{"energy_error", error}, {"particles", summary.scalar_at({"particles"})}});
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

/// Writes job numbers as Slurm's --array takes them.
std::string as_ranges(const std::vector<int64_t>& jobs) {
  std::string text;
  for (size_t first = 0, last = 0; first < jobs.size(); first = ++last) {
    while (last + 1 < jobs.size() && jobs[last + 1] == jobs[last] + 1) ++last;
    text += fmt::format("{}{}", first > 0 ? "," : "", jobs[first]);
    if (last > first) text += fmt::format("-{}", jobs[last]);
  }
  return text;
}

/// Unless `overwrite`, throws InputError if that would give an earlier sweep's jobs other parameters.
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

/// What one job's folder says.
struct JobResult {
  std::string status;
  std::string deck;  ///< Set, like `finished`, only for a job that is done.
  FinishedJob finished;
};

JobResult read_job(const fs::path& folder, int64_t job, std::string_view row_of_manifest) {
  const fs::path job_folder = folder / job_folder_name(job);
  const Document summary = fs::exists(job_folder) ? read_summary(job_folder) : Document();
  const std::string status = status_of(job_folder, summary, job, row_of_manifest);
  if (status != "done") return {status};
  return {status,
          summary.scalar_at({"sweep", "deck"}),
          {*summary.find("sweep")->find("parameters"), figures_of(summary)}};
}

constexpr const char* job_list_name = ".mote-jobs";
constexpr const char* tables_record_name = ".mote-tables";

/// The jobs whose rows may be out of date. The first line says which sweep the manifest was checked against.
struct JobList {
  std::string heading;
  bool has_all = false;
  std::set<int64_t> listed, running;

  explicit JobList(const fs::path& folder) {
    std::ifstream file(folder / job_list_name);
    std::getline(file, heading);
    for (std::string line; std::getline(file, line);) {
      const std::optional<int64_t> job = parse_integer(line.substr(line.find(' ') + 1));
      has_all |= !job || file.eof();
      if (!job) continue;
      listed.insert(*job);
      running.erase(*job);
      if (line.starts_with("began")) running.insert(*job);
    }
  }

  static std::string heading_of(const Sweep& sweep) {
    std::istringstream variables(sweep.variables());
    return "mote sweep: " + fingerprint(variables);
  }

  static void add(const fs::path& folder, const char* event, std::optional<int64_t> job) {
    OutputFile file(folder / job_list_name, OutputFile::Mode::append);
    file.write(fmt::format("{} {}\n", event, job ? std::to_string(*job) : "all"));
    file.close();
  }
};

/// The end of the CSV field that begins here.
size_t end_of_field(std::string_view row, size_t at) {
  for (bool quoted = false; at < row.size() && (quoted || row[at] != ','); ++at)
    quoted = quoted != (row[at] == '"');
  return at;
}

/// Each part but the first begins with its comma.
struct TableRow {
  std::string_view manifest, status, same_deck_as, figures;

  TableRow(std::string_view row, size_t manifest_fields) {
    size_t end = end_of_field(row, 0);
    for (size_t field = 1; field < manifest_fields; ++field) end = end_of_field(row, end + 1);
    manifest = row.substr(0, end);
    for (std::string_view* part : {&status, &same_deck_as}) {
      const size_t start = std::min(end, row.size());
      end = end_of_field(row, start + 1);
      *part = row.substr(start, end - start);
    }
    figures = row.substr(std::min(end, row.size()));
  }
};

/// A table that Mote wrote, with some jobs' rows made again.
class Revision {
 public:
  Revision(fs::path folder, const Sweep& sweep, const std::set<int64_t>& stale)
      : folder_(std::move(folder)), manifest_fields_(2 + sweep.parameters(0).keys.size()), stale_(stale) {}

  /// Returns nothing if the table lacks a row or a column.
  std::optional<SweepResults> apply(std::string_view table, int64_t jobs) {
    results_.table.reserve(table.size());
    const auto take_row = [&] {
      const std::string_view row = table.substr(0, table.find('\n'));
      table.remove_prefix(std::min(row.size() + 1, table.size()));
      return row;
    };
    const std::string_view header = take_row();
    split_fields(header, ',', columns_);
    if (columns_.size() <= manifest_fields_) return std::nullopt;
    columns_.erase(columns_.begin(), columns_.begin() + static_cast<int64_t>(manifest_fields_) + 1);
    (results_.table += header) += '\n';
    for (; !table.empty(); ++results_.jobs) {
      if (!add_row(results_.jobs, TableRow(take_row(), manifest_fields_))) return std::nullopt;
    }
    if (results_.jobs != jobs) return std::nullopt;
    return std::move(results_);
  }

 private:
  bool add_row(int64_t job, const TableRow& row) {
    const bool is_done = row.status == ",done";
    const auto deck = decks_.find(row.same_deck_as);
    if (!stale_.contains(job) && (!is_done || deck != decks_.end())) {
      append(job, row.manifest, row.status.substr(std::min<size_t>(1, row.status.size())),
             is_done ? deck->second : "", row.figures);
      return true;
    }
    // The first job that is met of each deck says which deck that is.
    const JobResult now = read_job(folder_, job, row.manifest);
    if (is_done && !stale_.contains(job) && now.status == "done") decks_.emplace(row.same_deck_as, now.deck);
    std::vector<std::string> values(columns_.size());
    for (const auto& [name, value] : now.finished.figures) {
      const auto column = std::ranges::find(columns_, name);
      if (column == columns_.end()) return false;
      values[column - columns_.begin()] = csv_value(Document::text(value));
    }
    std::string figures;
    for (size_t column = 1; column < values.size(); ++column) (figures += ',') += values[column];
    append(job, row.manifest, now.status, now.deck, figures);
    return true;
  }

  void append(int64_t job, std::string_view manifest, std::string_view status, const std::string& deck,
              std::string_view figures) {
    std::string& table = results_.table;
    ((table += manifest) += ',') += status;
    if (!columns_.empty()) table += ',';
    std::vector<int64_t>& alike = status == "done" ? entry_for(results_.deck_variants, deck)
                                                   : entry_for(results_.unfinished, std::string(status));
    alike.push_back(job);
    if (status == "done") table += std::to_string(alike.front());
    (table += figures) += '\n';
  }

  fs::path folder_;
  size_t manifest_fields_;
  const std::set<int64_t>& stale_;
  std::vector<std::string> columns_;               ///< Those after the status.
  std::map<std::string_view, std::string> decks_;  ///< By the old table's `same_deck_as`.
  SweepResults results_;
};

/// Writing a long table costs more than a short job, so jobs share that cost while others are running.
bool can_be_left_to_later_jobs(const fs::path& folder, const JobList& list, int64_t jobs) {
  constexpr int64_t most_rows_for_a_job = 1000;
  const int64_t ended = std::ssize(list.listed) - std::ssize(list.running);
  if (ended * most_rows_for_a_job >= jobs) return false;
  return std::ranges::any_of(list.running,
                             [&](int64_t job) { return FolderLock::is_held(folder / job_folder_name(job)); });
}

/// Whether it has a row for each job and nothing else, under no heading that Mote would not give it.
bool is_plain_results_table(const fs::path& folder) {
  std::ifstream file(folder / results_name);
  std::string line;
  if (!std::getline(file, line)) return false;
  const std::string fresh = collect_results(folder).table;
  std::vector<std::string> headings;
  std::vector<std::string> known;
  split_fields(line, ',', headings);
  split_fields(fresh.substr(0, fresh.find('\n')), ',', known);
  const auto is_known = [&](const std::string& heading) {
    return std::ranges::count(known, heading) > 0 || heading.ends_with("_mean") ||
           heading.ends_with("_error");
  };
  std::vector<std::string> fields;
  for (int64_t job = 0; std::getline(file, line); ++job) {
    split_fields(line, ',', fields);
    if (fields.size() != headings.size() || fields.front() != std::to_string(job)) return false;
  }
  return std::ranges::all_of(headings, is_known);
}

/// Where there is no record, the tables are known by their form.
void adopt_tables(const fs::path& folder, FolderRecord& record) {
  constexpr std::string_view header = "job,folder,";
  if (record.was_found() || first_bytes(folder / manifest_name, header.size()) != header) return;
  record.adopt(folder / manifest_name);
  if (is_plain_results_table(folder)) record.adopt(folder / results_name);
  record.save();
}

}  // namespace

std::string job_folder_name(int64_t job) { return fmt::format("job_{:04}", job); }

Document describe_job(const Sweep& sweep, int64_t job) {
  std::istringstream physics(sweep.physics());
  Document description =
      Document::map().add("job", Document::integer(job)).add("parameters", sweep.parameters(job));
  return description.add("deck", Document::text(fingerprint(physics)));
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

void begin_jobs(const fs::path& folder, const Sweep& sweep, std::optional<int64_t> job, bool overwrite) {
  const FolderLock lock(folder, FolderLock::IfHeld::wait);
  FolderRecord record(folder, tables_record_name);
  adopt_tables(folder, record);
  record.check_not_foreign(folder / results_name);
  const std::string heading = JobList::heading_of(sweep);
  if (JobList(folder).heading != heading || !fs::exists(folder / manifest_name)) {
    write_manifest(folder, record, sweep, overwrite);
    write_text_file(folder / job_list_name, heading + "\nbegan all\n");
  }
  JobList::add(folder, "began", job);
}

std::optional<SweepResults> end_jobs(const fs::path& folder, const Sweep& sweep, std::optional<int64_t> job) {
  const FolderLock lock(folder, FolderLock::IfHeld::wait);
  JobList::add(folder, "ended", job);
  const JobList list(folder);
  FolderRecord record(folder, tables_record_name);
  const fs::path path = folder / results_name;
  std::optional<SweepResults> results;
  std::string table;
  // The sweep may have gained jobs since this one began.
  if (!list.has_all && list.heading == JobList::heading_of(sweep) && record.owns(path)) {
    if (can_be_left_to_later_jobs(folder, list, sweep.jobs())) return std::nullopt;
    table = first_bytes(path, fs::file_size(path));
    results = Revision(folder, sweep, list.listed).apply(table, sweep.jobs());
  }
  if (!results) results = collect_results(folder);
  if (results->table != table) record.write_text(path, results->table);
  std::string rest = list.heading + '\n';
  for (const int64_t other : list.running) rest += fmt::format("began {}\n", other);
  write_text_file(folder / job_list_name, rest);
  return results;
}

}  // namespace mote
