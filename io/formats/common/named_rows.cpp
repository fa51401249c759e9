#include "io/formats/common/named_rows.hpp"
#include <fmt/format.h>

namespace mote {

ResidueId::ResidueId(std::string_view text) {
  const size_t end = std::min(text.find_first_not_of("-0123456789"), text.size());
  number = parse_integer(text.substr(0, end)).value_or(0);
  insertion_code = packed_name(trim(text.substr(end)));
}

std::string_view columns_of(std::string_view line, size_t first, size_t count) {
  return trim(line.substr(std::min(first, line.size()), count));
}

void NamedRows::add(const Row& row) {
  const std::string residue = fmt::format("{} {} {}", row.chain, row.resid, row.residue);
  residues_ += std::exchange(residue_, residue) != residue ? 1 : 0;
  const std::string_view symbol = element_in_any_case(row.element).value_or(Element{}).symbol;
  const bool has_name = !row.name.empty() && !parse_real(row.name);
  structure_.position.push_back(row.position);
  structure_.label.push_back(labels_(!symbol.empty() ? symbol : has_name ? row.name : "X", lines_));
  structure_.molecule.push_back(residues_);
  AtomNames& names = structure_.names;
  names.atom.push_back(packed_name(row.name));
  names.residue.push_back(packed_name(row.residue));
  names.chain.push_back(packed_name(row.chain));
  names.element.push_back(packed_name(symbol));
  names.residue_number.push_back(residues_);
  const ResidueId id(row.resid);
  names.resid.push_back(id.number);
  names.insertion_code.push_back(id.insertion_code);
}

}  // namespace mote
