#pragma once

#include <optional>
#include <variant>

#include "kernels/ops/gravity_result.hpp"
#include "kernels/ops/integrate.hpp"
#include "sim/forces/forces_config.hpp"
#include "sim/particles.hpp"
#include "sim/units.hpp"

namespace mote {

class NeighborLists;

/// xx, yy, zz, xy, xz, yz: the sum of r_ij (x) f_ij, positive when repulsive.
using Virial = std::array<double, 6>;

/// One replica's energies and virial, which each term adds to.
struct ForceTotals {
  Named<double> energies;
  Virial virial{};
  double tail_virial = 0;  ///< What corrections for a cutoff add to the trace.

  /// From the result of SumTallies.
  void add(const std::string& name, const Totals& tallies) {
    energies.emplace_back(name, tallies[0]);
    for (size_t k = 0; k < virial.size(); ++k) virial[k] += tallies[k + 1];
  }
};

using AnyOpenStep = std::variant<OpenStep<float>, OpenStep<double>>;

struct ForceRequest {
  Gate gate;
  const NeighborLists* lists = nullptr;
  int site_buffer = 0;
  bool adds = false;     ///< An earlier term has set the accelerations.
  bool tallies = false;  ///< Energy and virial are wanted too. This changes no bit of the forces.
  const AnyOpenStep* next_step = nullptr;  ///< For a term that can_open_step(): run this with the result.
  ActiveSet active;                        ///< Only gravity heeds it.
};

/// An approximate term's relative L2 error, against a direct sum for a sample of the bodies.
struct ForceAudit {
  double wanted = 0, latest = 0, worst = 0;
  int32_t sample = 0;
};

struct TermContext {
  Device& device;
  const Particles& particles;
  const Units& units;
  Precision precision;
};

class ForceTerm {
 public:
  virtual ~ForceTerm() = default;

  /// How far the neighbour lists must reach; zero for a term that uses none.
  virtual double cutoff() const { return 0; }
  /// A term that needs its neighbours' intermediate values splits into passes, with halos exchanged between.
  virtual int passes() const { return 1; }
  virtual bool can_open_step() const { return false; }
  virtual void queue_pass(int pass, const ForceRequest& request) = 0;

  /// Then its launches cannot be recorded.
  virtual bool waits_for_device() const { return false; }

  /// For an approximate term: measures the error of the last evaluation. Returns true if that was too large
  /// and it has tightened its settings, after which the forces must be evaluated again.
  virtual bool audit(bool /*may_tighten*/) { return false; }
  virtual std::optional<ForceAudit> last_audit() const { return std::nullopt; }

  /// For a term that remembers anything from one step to the next.
  virtual void persist(Archive& /*archive*/) {}

  /// These two report on the last evaluation that asked for tallies.
  virtual void add_totals(std::span<ForceTotals> replicas) = 0;
  /// Adds each particle's share, in the particles' present order.
  virtual void add_shares(std::span<Tally<double>> shares) const = 0;
};

}  // namespace mote
