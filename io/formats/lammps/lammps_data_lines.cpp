#include "io/formats/lammps/lammps_data_lines.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/formats/common/stated_units.hpp"
#include "sim/base/names.hpp"

namespace mote {

bool DataLines::next() {
  constexpr size_t most_remarks = 10'000;
  words_.clear();
  while (words_.empty() && lines_.next()) {
    const size_t comment = lines_.line().find('#');
    comment_ = comment == std::string::npos ? "" : trim(lines_.line().substr(comment + 1));
    split_words(lines_.line().substr(0, comment), words_);
    if (words_.empty() && unit_system_.empty()) unit_system_ = unit_system_in(comment_);
    if (comment_.empty() || remarks_.size() > most_remarks) continue;
    // Beside the box or the velocities' heading, a comment is usually a bare unit. Beside a row it is a name.
    const bool labels_numbers =
        !words_.empty() && (words_.back().ends_with("hi") || same_name(words_.back(), "velocities"));
    remarks_ += fmt::format(", {}{}", labels_numbers ? "in " : "", comment_);
  }
  return !words_.empty();
}

std::string DataLines::words_from(size_t first) const {
  return lowercase(
      fmt::format("{}", fmt::join(words_.begin() + static_cast<std::ptrdiff_t>(first), words_.end(), " ")));
}

std::string DataLines::hint() const { return lowercase(comment_.substr(0, comment_.find_first_of(" \t"))); }

void DataLines::expect_words(size_t count, std::string_view form) const {
  if (words_.size() != count) {
    lines_.fail(fmt::format("expected '{}', but the row has {} values", form, words_.size()));
  }
}

Vec3d DataLines::vector_at(size_t first, std::string_view what) const {
  return {lines_.real(words_[first], what), lines_.real(words_[first + 1], what),
          lines_.real(words_[first + 2], what)};
}

void DataLines::read_rows(std::string_view name, int64_t rows, const std::function<void()>& read_row) {
  for (int64_t row = 0; row < rows; ++row) {
    if (!next() || section())
      lines_.fail(fmt::format("the {} section ends after {} of its {} rows", name, row, rows));
    read_row();
  }
}

const std::vector<std::string>& DataLines::section_names() {
  static const std::vector<std::string> names = {"Atoms",
                                                 "Velocities",
                                                 "Masses",
                                                 "Bonds",
                                                 "Angles",
                                                 "Dihedrals",
                                                 "Impropers",
                                                 "Atom Type Labels",
                                                 "Bond Type Labels",
                                                 "Angle Type Labels",
                                                 "Dihedral Type Labels",
                                                 "Improper Type Labels",
                                                 "Pair Coeffs",
                                                 "PairIJ Coeffs",
                                                 "Bond Coeffs",
                                                 "Angle Coeffs",
                                                 "Dihedral Coeffs",
                                                 "Improper Coeffs",
                                                 "BondBond Coeffs",
                                                 "BondAngle Coeffs",
                                                 "MiddleBondTorsion Coeffs",
                                                 "EndBondTorsion Coeffs",
                                                 "AngleTorsion Coeffs",
                                                 "AngleAngleTorsion Coeffs",
                                                 "BondBond13 Coeffs",
                                                 "AngleAngle Coeffs"};
  return names;
}

std::optional<std::string> DataLines::section() const {
  if (parse_real(words_.front()) || parse_real(words_.back())) return std::nullopt;
  const std::string typed = words_from(0);
  const auto found = std::ranges::find_if(section_names(),
                                          [&](const std::string& known) { return same_name(known, typed); });
  return found == section_names().end() ? std::nullopt : std::optional(*found);
}

std::optional<int32_t> DataTypes::find(std::string_view word) const {
  if (const std::optional<int64_t> number = parse_integer(word)) {
    return *number >= 1 && *number <= size() ? std::optional(static_cast<int32_t>(*number - 1))
                                             : std::nullopt;
  }
  const auto found = index_.find(word);
  return found == index_.end() ? std::nullopt : std::optional(found->second);
}

int32_t DataTypes::at(const DataLines& lines, size_t word) const {
  const std::optional<int32_t> index = find(lines.words()[word]);
  if (!index)
    lines.reader().fail(
        fmt::format("{} is not one of the {} {} types", shown(lines.words()[word]), size(), kind_));
  return *index;
}

void DataTypes::read_labels(DataLines& lines, std::string_view section) {
  lines.read_rows(section, size(), [&] {
    lines.expect_words(2, "type label");
    const std::string_view text = lines.words()[1];
    if (parse_real(text) || !is_plain_text(text)) lines.reader().fail("a type label must be a name in UTF-8");
    const int32_t index = at(lines, 0);
    if (!labels_[index].empty()) lines.reader().fail(fmt::format("type {} already has a label", index + 1));
    if (!index_.emplace(text, index).second)
      lines.reader().fail(fmt::format("the label {} is used twice", shown(text)));
    labels_[index] = text;
  });
}

}  // namespace mote
