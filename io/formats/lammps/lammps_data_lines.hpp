// The lines of a LAMMPS data file as words, and the names that it gives its types.
#pragma once

#include <functional>
#include <map>

#include "kernels/math/vec3.hpp"
#include "sim/structure/structure.hpp"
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
  /// Joins the words in lower case, with single spaces.
  std::string words_from(size_t first) const;
  /// A hint is the first word of the line's comment, as in "Atoms # full".
  std::string hint() const;

  /// Returns the first unit system that a line of nothing but a comment has named, if any.
  const std::string& unit_system() const { return unit_system_; }

  void expect_words(size_t count, std::string_view form) const;
  Vec3d vector_at(size_t first, std::string_view what) const;

  /// Callers' arrays grow with the rows that are there, never with the count that the header claims.
  void read_rows(std::string_view name, int64_t rows, const std::function<void()>& read_row);

  static const std::vector<std::string>& section_names();
  /// Returns the section that the line starts, if any, as section_names() spells it.
  std::optional<std::string> section() const;

  std::string_view comment() const { return comment_; }
  /// Returns the comments so far, up to a limit, since they may mention units.
  const std::string& remarks() const { return remarks_; }

 private:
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
  /// Indices count from 0, where the file's numbers count from 1.
  std::optional<int32_t> find(std::string_view word) const;
  int32_t at(const DataLines& lines, size_t word) const;
  void read_labels(DataLines& lines, std::string_view section);

  const std::string& label(size_t index) const { return labels_[index]; }
  /// A type's name is its label, or else its number.
  std::string name(size_t index) const {
    return labels_[index].empty() ? std::to_string(index + 1) : labels_[index];
  }

 private:
  std::string kind_;
  std::vector<std::string> labels_;
  std::map<std::string, int32_t, std::less<>> index_;
};

struct AtomsSection {
  int64_t rows = 0;
  bool has_bonded = false;  ///< Whether the header counts any bonds, angles and so on.
  std::string_view title;   ///< The file's, which may name the style.
};

/// Reads the Atoms section, starting on its first line. Throws InputError.
void read_data_atoms(DataLines& lines, const AtomsSection& section, const DataTypes& types, Structure& data);

}  // namespace mote
