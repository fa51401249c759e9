#include "io/output/results_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "io/output/run_folder.hpp"
#include "io/support/csv_fields.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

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

  /// None if the table lacks a row or a column.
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
      const auto column = std::find(columns_.begin(), columns_.end(), name);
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
