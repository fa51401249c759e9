#include "io/formats/gromacs/top_lines.hpp"
#include <fmt/format.h>
#include <map>
#include <set>
#include "io/formats/common/particle_rows.hpp"

namespace mote {

namespace {

namespace fs = std::filesystem;

std::vector<fs::path> folders_to_include_from(const TopologyInputs& inputs) {
  std::vector<fs::path> folders = inputs.include;
  // NOLINTBEGIN(concurrency-mt-unsafe): nothing sets the environment.
  if (const char* listed = std::getenv("GMXLIB"))
    std::ranges::copy(words_in(listed, ":"), std::back_inserter(folders));
  if (const char* data = std::getenv("GMXDATA")) folders.push_back(fs::path(data) / "top");
  // NOLINTEND(concurrency-mt-unsafe)
  return folders;
}

class TopPreprocessor {
 public:
  TopPreprocessor(const TopologyRequest& request, const std::function<void(TopLine)>& visit)
      : visit_(visit), folders_(folders_to_include_from(request.inputs)) {
    folders_.insert(folders_.begin(), request.path.parent_path());
    for (std::string_view given : request.inputs.define) {
      if (given.starts_with("-D")) given.remove_prefix(2);
      const size_t equals = std::min(given.find('='), given.size());
      const std::string name(trim(given.substr(0, equals)));
      macros_[name] = given.substr(std::min(equals + 1, given.size()));
      unused.insert(name);
    }
  }

  void read(const fs::path& path, int depth = 0) {
    TextInput input(path);
    LineReader lines(input, path.string());
    const auto name = std::make_shared<const std::string>(path.string());
    std::vector<bool> conditions;
    while (lines.next()) {
      const int64_t number = lines.number();
      const std::string text = joined_line(lines);
      if (text.starts_with('#')) {
        if (const std::optional<fs::path> included = obey(text, lines, conditions)) {
          if (depth == deepest || ++includes_ > most_includes)
            lines.fail("the files include each other without end");
          read(*included, depth + 1);
        }
      } else if (!text.empty() && std::ranges::count(conditions, false) == 0) {
        std::string expanded;
        expand(text, lines, 0, expanded);
        if (!trim(expanded).empty()) visit_({std::string(trim(expanded)), name, number});
      }
    }
    if (!conditions.empty()) lines.fail("the file ends before an #endif");
  }

  std::set<std::string, std::less<>> unused;

 private:
  static constexpr int deepest = 32;
  static constexpr int most_includes = 20'000;

  /// A backslash at its end continues a line.
  static std::string joined_line(LineReader& lines) {
    std::string text(trim(lines.line()));
    while (text.ends_with('\\')) {
      text.back() = ' ';
      if (lines.next()) text += trim(lines.line());
    }
    return std::string(trim(with_plain_spaces(std::string_view(text).substr(0, text.find(';')))));
  }

  /// Returns the file that the directive includes, if it does.
  std::optional<fs::path> obey(std::string_view text, const LineReader& lines,
                               std::vector<bool>& conditions) {
    text = trim(text.substr(1));
    const std::string_view directive = text.substr(0, text.find_first_of(" \t\"<"));
    const std::string_view rest = trim(text.substr(directive.size()));
    const std::string name(rest.substr(0, rest.find_first_of(" \t")));
    if (directive == "ifdef" || directive == "ifndef") {
      if (conditions.size() == deepest) lines.fail("the conditions are nested too deeply");
      unused.erase(name);
      conditions.push_back(macros_.contains(name) == (directive == "ifdef"));
    } else if (directive == "else" || directive == "endif") {
      if (conditions.empty()) lines.fail(fmt::format("this #{} has no #ifdef", directive));
      directive == "else" ? conditions.back().flip() : conditions.pop_back();
    } else if (std::ranges::count(conditions, false) > 0 && directive != "if" && directive != "elif") {
      return std::nullopt;
    } else if (directive == "include") {
      return find_included(rest, lines);
    } else if (directive == "define") {
      macros_[name] = trim(rest.substr(name.size()));
    } else if (directive == "undef") {
      macros_.erase(name);
    } else {
      lines.fail(directive == "error" ? "the file says: " + shown(rest)
                                      : fmt::format("the directive {} is not supported", shown(directive)));
    }
    return std::nullopt;
  }

  fs::path find_included(std::string_view quoted, const LineReader& lines) const {
    const size_t end = quoted.find_first_of("\">", 1);
    if (quoted.find_first_of("\"<") != 0 || end == std::string_view::npos)
      lines.fail("expected #include \"file\"");
    const std::string_view name = quoted.substr(1, end - 1);
    std::vector<fs::path> folders = folders_;
    folders.insert(folders.begin(), fs::path(lines.name()).parent_path());
    for (const fs::path& folder : folders) {
      if (std::error_code ignored; fs::is_regular_file(folder / name, ignored)) return folder / name;
    }
    lines.fail(fmt::format(
        "cannot find {}; list its folder under the part's include, or in GMXLIB. GROMACS keeps its "
        "force fields in share/gromacs/top",
        shown(name)));
  }

  void expand(std::string_view text, const LineReader& lines, int depth, std::string& expanded) {
    const auto is_in_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
    while (!text.empty()) {
      const size_t length = std::max<size_t>(std::ranges::find_if_not(text, is_in_name) - text.begin(), 1);
      const std::string_view word = text.substr(0, length);
      text.remove_prefix(length);
      const auto macro = macros_.find(word);
      if (macro == macros_.end()) {
        expanded += word;
        continue;
      }
      if (depth == deepest || expanded.size() > LineReader::max_line_bytes)
        lines.fail("the macros expand without end");
      unused.erase(macro->first);
      expand(macro->second, lines, depth + 1, expanded);
    }
  }

  const std::function<void(TopLine)>& visit_;
  std::vector<fs::path> folders_;
  std::map<std::string, std::string, std::less<>> macros_;
  int includes_ = 0;
};

}  // namespace

std::vector<std::string> TopLine::words(size_t least) const {
  std::vector<std::string> found = words_in(text);
  if (found.size() < least)
    throw InputError(fmt::format("expected at least {} values, but there are {}", least, found.size()));
  return found;
}

double top_real(const std::string& word) {
  // martinize writes products, of which GROMACS reads only the first number.
  const size_t times = word.find('*');
  const bool is_times_one = times != std::string::npos && parse_real(word.substr(times + 1)) == 1;
  if (const std::optional<double> value = parse_real(is_times_one ? word.substr(0, times) : word))
    return *value;
  throw InputError(fmt::format("expected a number, or a macro that is defined, and not {}", shown(word)));
}

int64_t top_integer(const std::string& word) {
  if (const std::optional<int64_t> value = parse_integer(word)) return *value;
  throw InputError(fmt::format("expected a whole number, and not {}", shown(word)));
}

std::vector<std::string> for_each_top_line(const TopologyRequest& request,
                                           const std::function<void(TopLine)>& visit) {
  TopPreprocessor preprocessor(request, visit);
  preprocessor.read(request.path);
  return {preprocessor.unused.begin(), preprocessor.unused.end()};
}

}  // namespace mote
