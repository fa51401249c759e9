#pragma once

#include "sim/system.hpp"

namespace mote {

/// Which of a potential file's elements each type is.
struct ElementMap {
  std::vector<size_t> used;      ///< Places in the file.
  std::vector<int32_t> of_type;  ///< Places in `used`. One past its end for a type that the term leaves out.
  bool leaves_some_out = false;

  /// Counting one that does not interact, if there is need.
  int32_t count() const { return static_cast<int32_t>(used.size()) + (leaves_some_out ? 1 : 0); }
};

/// A type that the deck does not list is the element of its own name, or else the file's only one.
/// Throws InputError.
ElementMap map_elements(const Named<std::string>& listed, const std::vector<std::string>& in_file,
                        const System& system);

}  // namespace mote
