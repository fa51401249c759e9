// Which particles an observable is about.
#pragma once

#include "kernels/observe/members.hpp"
#include "sim/engine/replica.hpp"

namespace mote {

/// The tags of a group, or failing that of a type; with no name, all. Throws InputError.
std::vector<int32_t> members_of(const System& system, const std::optional<std::string>& name);

/// Members on a device. Their slots follow the order of the tags given.
class Selection {
 public:
  Selection(Replica replica, std::span<const int32_t> tags);

  int32_t count() const { return count_; }
  /// Counts the members on all ranks.
  double total() const { return total_; }
  Members members() const { return {slots_.span()}; }

 private:
  int32_t count_;
  double total_;
  Buffer<int32_t> slots_;
};

/// Counts the particles on this rank that the observable watches.
inline double members_in(const ObservableConfig& observable, const System& system) {
  return static_cast<double>(observable.group ? members_of(system, observable.group).size() : system.size());
}

}  // namespace mote
