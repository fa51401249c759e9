#pragma once

#include <functional>
#include <set>

#include "sim/base/elements.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// Which of a potential file's elements each type is.
struct ElementMap {
  std::vector<size_t> used;      ///< Places in the file.
  std::vector<int32_t> of_type;  ///< Places in `used`. One past its end for a type that the term leaves out.
  bool leaves_some_out = false;

  /// The count includes one element that does not interact, if any type is left out.
  int32_t count() const { return static_cast<int32_t>(used.size()) + (leaves_some_out ? 1 : 0); }

  /// Returns each type's element, given a list in the file's order.
  std::vector<std::optional<Element>> spread(std::span<const Element> in_file) const;
  /// A name that is no element's symbol gives an element with no mass.
  std::vector<std::optional<Element>> spread(std::span<const std::string> in_file) const;
  /// Lists the pairs of types that the term acts on, if their places in `used` pass the test.
  std::set<std::pair<size_t, size_t>> pairs_of_types(const std::function<bool(size_t, size_t)>& test) const;
  /// Lists the elements that are used, for a message.
  std::string names_in(std::span<const std::string> in_file) const;
};

/// A type that the deck does not list is the element of its own name, or else the file's only one.
/// Throws InputError.
ElementMap map_elements(const Named<std::string>& listed, const std::vector<std::string>& in_file,
                        const System& system);

/// Throws KeyError if a type that is not settled has a mass that its element cannot have, which is then a
/// placeholder or a sign of the wrong element. An element's mass may be zero, for the periodic table's.
void check_element_masses(std::span<const std::optional<Element>> of_type,
                          const std::vector<bool>& is_settled, const System& system, const std::string& key);

}  // namespace mote
