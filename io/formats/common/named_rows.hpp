#pragma once

#include "io/formats/common/particle_rows.hpp"

namespace mote {

/// A residue's number, or else zero, and any insertion code after it, as in 52A.
struct ResidueId {
  explicit ResidueId(std::string_view text);

  int64_t number, insertion_code;
};

/// Returns the text in these columns of a line, with no blanks around it. The line may be shorter.
std::string_view columns_of(std::string_view line, size_t first, size_t count);

/// Collects the atoms of a file of coordinates, in angstrom. An atom's type is its element, or else its name.
class NamedRows {
 public:
  struct Row {
    std::string_view name, residue, resid, chain, element;
    Vec3d position;
  };

  NamedRows(const LineReader& lines, Structure& structure) : lines_(lines), structure_(structure) {}
  void add(const Row& row);

 private:
  const LineReader& lines_;
  Structure& structure_;
  LabelIndex labels_{structure_};
  std::string residue_;
  int64_t residues_ = 0;
};

}  // namespace mote
