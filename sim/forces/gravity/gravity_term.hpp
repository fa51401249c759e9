#pragma once

#include "kernels/gravity/gravity_pass.hpp"
#include "sim/forces/gravity/gravity_sharing.hpp"
#include "sim/forces/gravity/one_sided_sums.hpp"
#include "sim/forces/term/field_term.hpp"

namespace mote {

/// Whether so few bodies, with no softening, suit the kernels that take many such systems at once.
bool is_few_body_gravity(const GravityConfig& config, const System& system);

/// Newtonian gravity by direct summation: each pair once where that is quicker, which needs one softening,
/// and otherwise one-sided from the bodies that have mass.
class GravityTerm final : public FieldTerm {
 public:
  GravityTerm(const TermContext& context, const GravityConfig& config, std::span<const System> replicas);

  void queue(const ForceRequest& request) override;

 private:
  void queue_replica(int32_t replica, const ForceRequest& request);

  GravityConfig config_;
  const System& system_;
  bool is_few_;
  size_t paired_;  ///< How many bodies are summed pair by pair: all of a replica, or none.
  Softening<double> softening_;
  std::vector<double> per_mass_;
  Buffer<Totals> bounds_;
  Buffer<uint64_t> keys_, sorted_keys_;
  Buffer<int32_t> indices_, order_;
  Buffer<Body> bodies_;
  Buffer<Bounds> chunk_bounds_, group_bounds_;
  Buffer<uint64_t> sums_;
  std::optional<OneSidedSums> queries_;
  GravitySharing sharing_{context()};
};

}  // namespace mote
