// The lines of a LAMMPS data file as words, and the names that it gives its types.
#pragma once

#include <functional>
#include <map>

#include "kernels/math/vec3.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

/// Its functions throw InputError for the present line.
class DataLines {
 public:
  explicit DataLines(LineReader& lines) : lines_(lines) {}

  /// Skips blank lines and comments. At the end of the file, leaves no words.
  bool next();
  const LineReader& reader() const { return lines_; }
  const std::vector<std::string_view>& words() const { return words_; }
  /// In lower case, with single spaces.
  std::string words_from(size_t first) const;
  /// The first word of the line's comment.
  std::string hint() const;

  /// The first unit system that a line of nothing but a comment has named, if any.
  const std::string& unit_system() const { return unit_system_; }

  void expect_words(size_t count, std::string_view form) const;
  Vec3d vector_at(size_t first, std::string_view what) const;

  /// Callers' arrays grow with the rows that are there, never with the count that the header claims.
  void read_rows(std::string_view name, int64_t rows, const std::function<void()>& read_row);

  static const std::vector<std::string>& section_names();
  /// As section_names() spells it, if the line starts a section.
  std::optional<std::string> section() const;

  std::string_view comment() const { return comment_; }
  /// The first of the comments that have been read.
  const std::string& remarks() const { return remarks_; }

 private:
  void note_remark();

  std::string remarks_;
  LineReader& lines_;
  std::vector<std::string_view> words_;
  std::string_view comment_;
  std::string unit_system_;
};

/// The types of the atoms, or of the bonds and so on, which a row may give by number or by label.
class DataTypes {
 public:
  DataTypes(std::string kind, int64_t count) : kind_(std::move(kind)), labels_(count) {}

  int64_t size() const { return std::ssize(labels_); }
  /// From 0.
  std::optional<int32_t> find(std::string_view word) const;
  int32_t at(const DataLines& lines, size_t word) const;
  void read_labels(DataLines& lines, std::string_view section);

  const std::string& label(size_t index) const { return labels_[index]; }
  /// Its label, or else its number.
  std::string name(size_t index) const {
    return labels_[index].empty() ? std::to_string(index + 1) : labels_[index];
  }

 private:
  std::string kind_;
  std::vector<std::string> labels_;
  std::map<std::string, int32_t, std::less<>> index_;
};

}  // namespace mote
