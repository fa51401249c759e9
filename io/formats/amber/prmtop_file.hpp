#pragma once

#include <map>
#include <span>
#include "sim/text/text_input.hpp"

namespace mote {

/// The sections of an AMBER topology, by their flags. Every function throws InputError.
class PrmtopFile {
 public:
  /// Refuses a section that stands for forces which Mote does not have.
  explicit PrmtopFile(const std::filesystem::path& path);

  bool has(const std::string& flag) const { return sections_.contains(flag); }
  /// These two insist on `count` values, if it is given.
  std::span<const double> numbers(const std::string& flag, std::optional<size_t> count = std::nullopt) const;
  std::span<const std::string> names(const std::string& flag, size_t count) const;
  std::span<const std::string> names_if_any(const std::string& flag) const {
    return has(flag) ? section(flag).names : std::span<const std::string>();
  }
  /// Returns the file's name, and the line and the flag of the section.
  std::string place_of(const std::string& flag) const;
  [[noreturn]] void fail(const std::string& flag, const std::string& message) const;

 private:
  struct Section {
    int64_t line = 0;
    size_t width = 0;
    bool is_text = false;
    std::vector<double> numbers;
    std::vector<std::string> names;
  };

  static void read_format(const LineReader& lines, Section& section);
  static void read_values(const LineReader& lines, Section& section);
  const Section& section(const std::string& flag) const;
  void check_count(const std::string& flag, size_t found, size_t wanted) const;

  std::string name_;
  std::map<std::string, Section> sections_;
};

}  // namespace mote
