// The log and the other tables of a run that has no folder.
#pragma once

#include <map>

#include "sim/measure/sample.hpp"

namespace mote {

class MemoryTables {
 public:
  /// Its first columns are `step` and `time`. One that a row lacks is not a number there.
  using Table = Named<std::vector<double>>;
  using Lengths = std::map<std::string, size_t>;

  /// A table has the name of its file in a folder.
  void add(const std::string& name, const Sample& row);
  const std::map<std::string, Table>& all() const { return tables_; }

  Lengths lengths() const;
  void shorten_to(const Lengths& lengths);

 private:
  std::map<std::string, Table> tables_;
};

}  // namespace mote
