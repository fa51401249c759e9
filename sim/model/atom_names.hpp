#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace mote {

/// Up to eight characters as one number, so that names are sorted, sent and stored like any other array. Zero
/// is no name.
constexpr int64_t packed_name(std::string_view name) {
  uint64_t bytes = 0;
  for (size_t k = 0; k < name.size() && k < sizeof(bytes); ++k)
    bytes |= uint64_t{static_cast<unsigned char>(name[k])} << (8 * k);
  return static_cast<int64_t>(bytes);
}

/// What a molecular file calls each atom. An array is empty if no file gives it.
struct AtomNames {
  std::vector<int64_t> atom, residue, chain, element, insertion_code;  ///< As packed_name() makes them.
  std::vector<int64_t> residue_number;                                 ///< From 1. No two residues share one.
  std::vector<int64_t> resid;  ///< The residue's number in its file, if that may repeat.

  /// The number by which users know an atom's residue. There must be residues.
  int64_t shown_residue(size_t index) const { return (resid.empty() ? residue_number : resid)[index]; }

  /// One atom's entry in one of the arrays of names.
  static std::string text(const std::vector<int64_t>& names, size_t index, std::string_view otherwise) {
    std::string name;
    for (auto bytes = static_cast<uint64_t>(names.empty() ? 0 : names[index]); bytes != 0; bytes >>= 8)
      name += static_cast<char>(bytes & 0xff);
    return name.empty() ? std::string(otherwise) : name;
  }

  /// Calls visit(name, member).
  template <class Visit>
  static void for_each_array(const Visit& visit) {
    visit("atom_name", &AtomNames::atom);
    visit("residue_name", &AtomNames::residue);
    visit("chain_name", &AtomNames::chain);
    visit("element", &AtomNames::element);
    visit("residue_number", &AtomNames::residue_number);
    visit("resid", &AtomNames::resid);
    visit("insertion_code", &AtomNames::insertion_code);
  }
};

/// The one list of the per-particle arrays that a Structure and a System both have, and that stay on the
/// host. Calls visit(name in a checkpoint, array).
template <class Owner, class Visit>
void for_each_label_array(Owner& owner, const Visit& visit) {
  visit("id", owner.id);
  visit("radius", owner.radius);
  visit("molecule", owner.molecule);
  visit("charge", owner.charge);
  AtomNames::for_each_array([&](const char* name, auto member) { visit(name, owner.names.*member); });
}

}  // namespace mote
