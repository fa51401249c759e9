#pragma once

#include "kernels/triad_lists/triad_order.hpp"
#include "kernels/triad_lists/triad_search.hpp"
#include "sim/neighbors/grid_layout.hpp"
#include "sim/neighbors/triad_layout.hpp"
#include "sim/state/particles.hpp"

namespace mote {

template <class Real>
class TriadPositionArrays {
 public:
  TriadPositionArrays(Device& device, size_t count)
      : anchors_(device, count), arms_(device, (triad_atoms - 1) * count), first_charges_(device, count) {}

  TriadPositions<Real> view() const {
    return {anchors_.data(), {arms_.data(), arms_.data() + anchors_.size()}, first_charges_.data()};
  }

 private:
  Buffer<TriadAnchor<Real>> anchors_;
  Buffer<TriadArm<Real>> arms_;
  Buffer<Real> first_charges_;
};

/// Owns the tables of kernels/triad_lists. The device rebuilds the lists by itself, and the particles are
/// never sorted. The host is needed only to make room, since every capacity starts at its least and grows.
class TriadLists {
 public:
  /// `headroom` is the share of spare capacity.
  TriadLists(const Particles& particles, std::span<const System> replicas, const TriadLayout& layout,
             double cutoff, double headroom);

  /// Estimates the memory of the lists and their tables.
  static double bytes_per_particle(const System& system, double cutoff);

  /// Counts the triads of all replicas.
  int32_t count() const { return tables_.triads * tables_.replicas; }
  double cutoff() const { return range_.cutoff; }
  const TriadTables& tables() const { return tables_; }
  std::vector<int64_t> rebuilds() const;

  /// Packs the positions, and rebuilds the lists that need it. If there is no room for that, it halts as if
  /// the launch before these had, with Halt::overflow. `dt` is zero between steps.
  template <class Real>
  void queue_update(AbortFlag abort_flag, double dt, const Vec3<Real>* charges,
                    const TriadPositions<Real>& packed) const {
    const Activity activity(device_, "neighbour lists: sorting");
    const PackTriads<Real> packing{tables_, particles_.view(), particles_.index_of_tag(), charges, packed};
    const Lead lead{range_.steps_ahead * dt, 0.8 * range_.allowed_displacement()};
    device_.for_each(abort_flag, count(), packing);
    device_.for_each(abort_flag, count(),
                     BinTriads{abort_flag.later(-1), tables_, packing.particles, packing.index_of_tag, lead});
    device_.for_each(abort_flag, tables_.replicas * tables_.most_rows * tables_.row_capacity,
                     OrderTriads<Real>{packing});
    const Activity searching(device_, "neighbour lists: searching");
    device_.for_each(abort_flag, count(), SearchTriads{abort_flag.later(-1), tables_});
  }

  /// Call this after an overflow. Throws RunError if a box has become too thin.
  void make_room();
  /// Marks replicas that have been given other particles.
  void renew(std::span<const ReplicaSwap> swaps);
  /// Keeps the reference positions, from which a resumed run builds the same lists.
  void persist(const ReplicaArchives& archives);

 private:
  void allocate();

  const Particles& particles_;
  Device& device_ = particles_.device();
  ListRange range_;
  double headroom_;
  TriadTables tables_;
  Buffer<TriadMembers> members_;
  Buffer<TriadShape> shapes_;
  ByTagTable<TriadPartner> partners_;
  Buffer<TriadState> states_{device_};
  Buffer<TriadCensus> census_{device_, std::vector<TriadCensus>(1)};
  Buffer<TriadReference> references_{device_, std::vector<TriadReference>(count())};
  Buffer<int32_t> slots_{device_, std::vector<int32_t>(count())};
  TriadPositionArrays<float> sorted_references_{device_, slots_.size()};
  Buffer<float> moves_{device_, slots_.size()};
  Buffer<TriadMembers> indices_{device_, slots_.size()}, band_indices_{device_, slots_.size()};
  Buffer<ListHead> heads_{device_, slots_.size()};
  Buffer<int32_t> shell_ends_{device_, slots_.size() * list_shells};
  Buffer<uint32_t> lists_{device_};
  Buffer<std::array<int32_t, 4>> row_counts_{device_};
  Buffer<uint64_t> row_keys_{device_};
  Buffer<int32_t> row_starts_{device_}, row_extents_{device_}, tickets_{device_, 1};
};

}  // namespace mote
