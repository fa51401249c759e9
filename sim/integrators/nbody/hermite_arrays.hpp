#pragma once

#include "kernels/hermite/hermite_state.hpp"
#include "sim/forces/gravity/one_sided_sums.hpp"
#include "sim/integrators/common/integrator.hpp"

namespace mote {

/// Owns the arrays of a HermiteState.
class HermiteArrays {
 public:
  explicit HermiteArrays(const StageContext& context);

  const HermiteState& state() const { return state_; }
  std::span<const int32_t> star_of_tag() const { return sums_.body_of_tag(); }
  std::span<const int32_t> tag_of_star() const { return tag_of_star_.span(); }

  /// Sets the clock's populations from the stars' levels.
  void count_levels(HermiteClock& clock) const;
  void persist(Archive& archive);

 private:
  void persist_multiples(Archive& archive);
  bool are_indices_sound() const;

  HermiteArrays(const StageContext& context, const OneSidedBodies& bodies);

  Device& device_;
  size_t count_, sources_;
  OneSidedSums sums_;
  Buffer<int32_t> tag_of_star_;
  Buffer<Star> stars_;
  Buffer<ExternalPotential> external_;
  Buffer<double> friction_{device_};
  Buffer<HermiteClock> clock_{device_, 1};
  Buffer<NodeMotion> motions_{device_, count_}, next_motions_{device_, count_};
  Buffer<NodeForces> forces_{device_, std::vector<NodeForces>(count_)};
  Buffer<Levels> next_levels_{device_, count_};
  Buffer<int32_t> active_{device_, count_}, followed_{device_, sources_};
  Buffer<int32_t> lists_{device_}, found_{device_};
  Buffer<NeighborSearch> searches_{device_};
  Buffer<Predicted> predicted_{device_};
  Buffer<Multiple> multiples_{device_};
  Buffer<MemberState> members_{device_};
  Buffer<Surroundings> next_surroundings_{device_};
  HermiteState state_;
};

}  // namespace mote
