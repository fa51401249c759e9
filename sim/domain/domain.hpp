// One rank's part of a system. The ranks' own particles, one rank after another, are always in the order that
// a single rank would have them. Every list and force is therefore the same on any number of ranks.
#pragma once

#include <optional>

#include "sim/domain/migration.hpp"
#include "sim/state/by_tag_table.hpp"
#include "sim/state/particles.hpp"

namespace mote {

/// What the terms need of the ghosts, beyond the neighbours of a rank's own particles.
struct GhostNeeds {
  ByTagTable<int32_t>::Entries partners;  ///< Whose positions each tag's bonded terms and constraints read.
  bool own_lists = false;            ///< For a many-body term, which then needs its neighbours' neighbours.
  std::vector<int32_t> held_by_all;  ///< The tags of large networks, which may span any number of domains.
};

class Domain {
 public:
  Domain(Device& device, Particles& particles, const GhostNeeds& needs);

  struct Sorted {
    std::span<const uint64_t> keys;
    const int32_t* particles;  ///< That have them.
    CellGrid grid;
    Vec3i reach;
    int key_bits;
  };
  /// Cuts the keys into runs with equally many particles, sends each particle to its rank in order, and finds
  /// the ghosts. `extras` are the arrays that travel with the particles' own, with the keys first. They go to
  /// those that `new_extras` gives for the particles held at the time.
  void redistribute(const Sorted& sorted, const FieldList& extras,
                    const std::function<FieldList()>& new_extras);

  /// Brings the ghosts' values up to date. `meanwhile` may queue work that reads none of them.
  void refresh(const FieldList& field_list, const std::function<void()>& meanwhile = {});
  /// Adds the integers that have been scattered onto ghosts to their owners'. Each particle has this many.
  void return_sums(uint64_t* sums, int32_t words);
  /// Links are in order with the launches, so nothing can be done meanwhile.
  bool can_overlap() const { return device_.links() == nullptr; }
  bool is_own_neighbor() const { return ranks_.is_own_neighbor(); }
  bool ghosts_have_lists() const { return ghosts_have_lists_; }

 private:
  void plan_ghosts(const Sorted& sorted, std::span<const uint64_t> keys);
  bool misses_partners();

  Device& device_;
  Particles& particles_;
  Communicator& ranks_;
  bool ghosts_have_lists_;
  std::optional<ByTagTable<int32_t>> partners_;
  Buffer<uint8_t> is_held_by_all_{device_};
  int32_t extra_reach_ = 0;  ///< In cells, for long bonded interactions. It changes no bit.
  Migration migrants_{device_, ranks_};
  HaloExchange ghosts_{device_, ranks_};
  TransferCounts halo_;
  Buffer<uint64_t> cuts_, unsorted_readers_{device_}, readers_{device_};
  Buffer<uint32_t> is_missing_{device_, 1}, offsets_{device_};
  Buffer<int32_t> unsorted_exports_{device_}, exported_{device_};
};

}  // namespace mote
