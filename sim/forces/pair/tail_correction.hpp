#pragma once

#include "sim/forces/term/force_term.hpp"
#include "sim/parameters/pair_table.hpp"

namespace mote {

/// The Lennard-Jones energy and pressure that a cutoff and any switch leave out, if the density is uniform.
class TailCorrection {
 public:
  /// It adds nothing unless the term asks for it.
  TailCorrection(const Particles& particles, const PairConfig& config, const PairTable& table,
                 std::span<const System> replicas);

  /// Returns the virial's trace times the volume.
  double virial() const { return tails_.empty() ? 0 : tails_.front().virial; }
  void add_totals(std::span<ForceTotals> replicas) const;
  /// Returns the energy of one particle, for each replica and type.
  std::vector<double> energies_by_type() const;

 private:
  /// Each value is multiplied by the volume, so that it holds as the box changes.
  struct Tail {
    std::vector<double> energy_by_type;
    double energy = 0;
    double virial = 0;
  };

  static Tail tail_of(const PairConfig& config, const PairTable& table, const System& system);
  double volume(size_t replica) const { return particles_.box(static_cast<int32_t>(replica)).volume(); }

  const Particles& particles_;
  std::vector<Tail> tails_;
};

}  // namespace mote
