#pragma once

#include "kernels/ops/gravity_query.hpp"
#include "sim/forces/force_term.hpp"

namespace mote {

/// A system's bodies for one-sided summation, with their masses and softenings, and where each tag's is.
struct QueryBodies {
  /// With no gravity, no body is a source. With an order of the tags, places in it stand for them.
  QueryBodies(const std::optional<GravityConfig>& gravity, const System& system,
              std::span<const int32_t> order = {});

  std::vector<MovingBody> bodies;
  std::vector<int32_t> body_of_tag;
  int32_t sources = 0;
  bool is_spline = false;
};

/// The same on a device, with room for the answers.
class GravityQueries {
 public:
  GravityQueries(Device& device, const QueryBodies& bodies);

  GravityQuery query(bool with_jerk) const;
  std::span<const int32_t> body_of_tag() const { return body_of_tag_.span(); }

  /// Takes the particles' positions and velocities, and the active ones as targets, and sums.
  void queue_for(Gate gate, const ParticleView& particles, ActiveSet active, bool with_jerk,
                 WorkShare share = {});
  void queue_store(Gate gate, const GravityResult& result) const;

 private:
  Device& device_;
  int32_t sources_;
  bool is_spline_;
  int32_t threads_wanted_;
  Buffer<MovingBody> bodies_;
  Buffer<int32_t> body_of_tag_, particle_of_body_, targets_, target_count_;
  Buffer<GravityAtBody> partial_sums_;
};

}  // namespace mote
