#pragma once

#include <memory>
#include "io/formats/topology/topology_format.hpp"

namespace mote {

/// A line of a GROMACS topology, with its macros expanded and no comment. Its functions throw InputError
/// with no place, which place() supplies.
struct TopLine {
  std::string text;
  std::shared_ptr<const std::string> file;
  int64_t number = 0;

  std::string place() const { return *file + ":" + std::to_string(number); }
  /// Insists on at least this many.
  std::vector<std::string> words(size_t least = 0) const;
};

double top_real(const std::string& word);
int64_t top_integer(const std::string& word);

/// Follows includes and conditions, and visits each line that is left and is not blank. Returns the names in
/// `define` that the files never use. Throws InputError.
std::vector<std::string> for_each_top_line(const TopologyRequest& request,
                                           const std::function<void(TopLine)>& visit);

}  // namespace mote
