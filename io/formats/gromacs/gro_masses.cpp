#include "io/formats/gromacs/gro_masses.hpp"

#include <algorithm>

#include "sim/base/elements.hpp"
#include "sim/base/names.hpp"

namespace mote {
namespace {

/// HB of 1HB2, and NA of NA+.
std::string_view letters_of_atom(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of("0123456789"), name.size()));
  return name.substr(0, name.find_first_of("0123456789+-'*"));
}

/// What a residue's names show of the model that it belongs to.
struct ResidueMakeUp {
  int64_t atoms = 0, hydrogens = 0, carbons = 0;
  int64_t polar_places = 0;  ///< How many hydrogens its other atoms could carry.

  void add(std::string_view letters, int64_t count) {
    atoms += count;
    if (letters.starts_with('H')) hydrogens += count;
    if (letters.starts_with('C') && !same_name(letters, "CL")) carbons += count;
    if (letters.find_first_of("NOS") == 0) polar_places += count * (letters.starts_with('N') ? 2 : 1);
  }
  bool has_atoms() const { return hydrogens > 0 && atoms > hydrogens; }
  /// United-atom models have hydrogens too, but only on polar atoms and on rings.
  bool has_bare_carbons() const { return hydrogens >= carbons && hydrogens > polar_places; }
};

std::optional<Element> element_of_gro_atom(std::string_view name, std::string_view residue,
                                           const ResidueMakeUp& make_up) {
  const std::string_view letters = letters_of_atom(name);
  if (letters == "OW" || letters == "HW") return element_named(letters.substr(0, 1));
  // This is the massless site of a water with four.
  if (letters == "OM") return std::nullopt;
  if (make_up.atoms == 1 && same_name(letters, letters_of_atom(residue))) {
    // One site may stand for a whole molecule.
    if (letters == "CO" || letters == "NO" || (letters.size() == 1 && name.ends_with('2')))
      return std::nullopt;
    // Single letters, like W, are the usual names of beads.
    if (letters.size() == 2 || is_unmistakable_symbol(letters)) return element_in_any_case(letters);
  }
  if (is_unmistakable_symbol(letters)) return element_named(letters);
  // CA may be a carbon or calcium, and Os an oxygen or osmium.
  const bool is_organic = letters.find_first_of("HCNOPS") == 0 &&
                          (letters.size() == 1 || !element_in_any_case(letters.substr(0, 2)));
  if (!is_organic || !make_up.has_atoms() || (letters.starts_with('C') && !make_up.has_bare_carbons()))
    return std::nullopt;
  return element_named(letters.substr(0, 1));
}

}  // namespace

void GroMasses::add_atom(int32_t label, std::string_view residue, bool starts_residue) {
  if (starts_residue) distinct_.insert(std::exchange(present_, Residue(std::string(residue), {})));
  ++present_.second[label];
}

void GroMasses::weigh(std::vector<TypeLabel>& labels) {
  distinct_.insert(present_);
  bool has_atoms = false;
  std::vector<bool> is_unclear(labels.size());
  for (const auto& [residue, counts] : distinct_) {
    ResidueMakeUp make_up;
    for (const auto& [label, count] : counts) make_up.add(letters_of_atom(labels[label].name), count);
    for (const auto& [label, count] : counts) {
      TypeLabel& type = labels[label];
      const std::optional<Element> element = element_of_gro_atom(type.name, residue, make_up);
      if (!element || type.mass.value_or(element->mass) != element->mass) is_unclear[label] = true;
      if (element) type.mass = element->mass;
      has_atoms |= make_up.has_atoms() || letters_of_atom(type.name) == "OW";
    }
  }
  // Among beads, even an ion's name stands for the ion with its water.
  const bool may_be_coarse = !has_atoms && std::ranges::count(is_unclear, true) > 0;
  for (size_t label = 0; label < labels.size(); ++label) {
    if (is_unclear[label] || may_be_coarse) labels[label].mass.reset();
  }
}

}  // namespace mote
