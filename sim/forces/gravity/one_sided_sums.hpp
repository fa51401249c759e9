#pragma once

#include "kernels/gravity/one_sided_sum.hpp"
#include "sim/forces/term/force_term.hpp"

namespace mote {

/// A system's bodies for one-sided summation, with their masses and softenings, and where each tag's is.
struct OneSidedBodies {
  /// With no gravity, no body is a source. Given an order of the tags, body_of_tag is indexed by place in it.
  OneSidedBodies(const std::optional<GravityConfig>& gravity, const System& system,
                 std::span<const int32_t> order = {});

  std::vector<MovingBody> bodies;
  std::vector<int32_t> body_of_tag;
  int32_t sources = 0;
  bool is_spline = false;
};

/// Holds OneSidedBodies on a device, with room for their sums.
class OneSidedSums {
 public:
  OneSidedSums(Device& device, const OneSidedBodies& bodies);

  OneSidedSum query() const;
  std::span<const int32_t> body_of_tag() const { return body_of_tag_.span(); }

  /// Takes the particles' positions, and the active ones as targets, and sums.
  void queue_for(AbortFlag abort_flag, const ParticleView& particles, ActiveSet active, WorkShare share = {});
  void queue_store(AbortFlag abort_flag, const GravityResult& result) const;

 private:
  Device& device_;
  int32_t sources_;
  bool is_spline_;
  int32_t threads_wanted_;
  Buffer<MovingBody> bodies_;
  Buffer<int32_t> body_of_tag_, particle_of_body_{device_, bodies_.size()};
  Buffer<int32_t> targets_{device_, bodies_.size()}, target_count_{device_, 1};
  Buffer<GravityAtBody> partial_sums_;
};

}  // namespace mote
