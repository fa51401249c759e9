#pragma once

#include "sim/forces/term_tallies.hpp"

namespace mote {

/// Needs no device. Throws KeyError if gravity cannot run on this system.
void check_gravity(const System& system);

/// Newtonian gravity by direct summation.
class GravityTerm final : public ForceTerm {
 public:
  GravityTerm(const TermContext& context, const GravityConfig& config, std::span<const System> replicas);

  void queue_pass(int pass, const ForceRequest& request) override;
  void add_totals(std::span<ForceTotals> replicas) override { tallies_.add_totals("gravity", replicas); }
  std::vector<double> particle_energies(int32_t replica) const override { return tallies_.energies(replica); }

  void queue_query(Gate gate, const GravityQuery& query) const;

 private:
  void queue_replica(int32_t replica, const ForceRequest& request);

  TermContext context_;
  double constant_;
  Softening<double> softening_;
  std::vector<double> per_mass_;
  Buffer<Totals> bounds_;
  Buffer<uint64_t> keys_, sorted_keys_;
  Buffer<int32_t> indices_, order_;
  Buffer<Body> bodies_;
  Buffer<Bounds> chunk_bounds_, group_bounds_;
  Buffer<uint64_t> sums_;
  TermTallies<double> tallies_;
};

}  // namespace mote
