#pragma once

#include <optional>
#include <variant>

#include "kernels/forces/force_output.hpp"
#include "kernels/forces/heat_shares.hpp"
#include "kernels/gravity/gravity_result.hpp"
#include "kernels/integrate/verlet.hpp"
#include "sim/base/units.hpp"
#include "sim/config/term_kind.hpp"
#include "sim/state/particles.hpp"

namespace mote {

class TriadLists;
class NeighborLists;
class OutsidePotential;
struct BoxStep;

/// xx, yy, zz, xy, xz, yz: the sum of r_ij (x) f_ij, positive when repulsive.
using Virial = std::array<double, 6>;

/// One replica's energies and virial, which each term adds to.
struct ForceTotals {
  Named<double> energies;
  Named<double> values;  ///< What a term logs besides, under its kind's value_names().
  Virial virial{};
  double tail_virial = 0;  ///< What corrections for a cutoff add to the trace.

  Virial motion_virial{};  ///< Of the constraints, with the corrections of MotionRules.

  /// Returns the virial with every correction that the pressure includes.
  Virial whole_virial() const {
    Virial whole = virial;
    for (size_t k = 0; k < whole.size(); ++k) whole[k] += motion_virial[k] + (k < 3 ? tail_virial / 3 : 0);
    return whole;
  }

  /// Adds a result of SumEnergyVirial. Terms with one name add up, and a term with none has no energy.
  void add(const std::string& name, const Totals& energy_virials) {
    const auto own = std::ranges::find(energies, name, &Named<double>::value_type::first);
    if (own != energies.end()) {
      own->second += energy_virials[0];
    } else if (!name.empty()) {
      energies.emplace_back(name, energy_virials[0]);
    }
    for (size_t k = 0; k < virial.size(); ++k) virial[k] += energy_virials[k + 1];
  }
};

using AnyOpenStep = std::variant<OpenStep<float>, OpenStep<double>>;
using AnyDisplacementTest = std::variant<DisplacementTest<float>, DisplacementTest<double>>;
using AnyPerAtomStress = std::variant<PerAtomStress<float>, PerAtomStress<double>>;

struct ForceRequest {
  AbortFlag abort_flag;
  int32_t queued_step = 0;  ///< Steps since the host began to queue them.
  int position_buffer = 0;
  bool energy_virials = false;  ///< Energy and virial are wanted too. This changes no bit of the forces.
  /// The last term runs this step with the new forces, if it can_open_step().
  const AnyOpenStep* next_step = nullptr;
  const AnyPerAtomStress* stress = nullptr;
  ActiveSet active;  ///< Only gravity heeds it.
  double dt = 0;     ///< Of the step that led here, or zero between steps. It is for noise.

  VelocityLag lag;

  // The engine sets these.
  const NeighborLists* lists = nullptr;
  const RandomStream* streams = nullptr;
  TimeFlow flow;                              ///< Its offset is the physical time now.
  std::span<const int32_t> checked_replicas;  ///< Those that an error check measures.
  bool adds = false;                          ///< An earlier term has set the accelerations.
  bool is_last = false;
};

enum class CheckPurpose {
  measure,      ///< No setting may change.
  after_steps,  ///< The forces since the last check are part of the results.
  before_steps  ///< They are not, as on the way to a minimum, or for a state that has just been set.
};

/// An approximate term's relative L2 error, against a far closer sum for a sample of the particles.
struct ForceError {
  double wanted = 0, latest = 0, worst = 0;  ///< The last two are zero before the first check.
  int32_t sample = 0;
  /// What the last check found, before it changed any setting. It is zero if no step was taken with those.
  double before_check = 0;

  /// Takes what a check found, and what is left of that with its new settings.
  void note(double found, double left, CheckPurpose purpose) {
    before_check = latest > 0 ? found : 0;
    latest = left;
    worst = std::max({worst, purpose == CheckPurpose::after_steps ? before_check : 0, left});
  }
};

/// A particle that has left the range in which a term holds.
struct RangeExcess {
  int32_t tag = 0;    ///< Among all id ranges.
  std::string cause;  ///< The message, which follows the particle's name.
};

struct TermContext {
  Device& device;
  const Particles& particles;
  const Units& units;
  Precision precision;
  RampSpan ramps;
  Communicator* ranks = nullptr;
  double list_headroom = 0;  ///< As in ListBudget.
  OutsidePotential* outside_potential = nullptr;
};

class ForceTerm {
 public:
  virtual ~ForceTerm() = default;

  std::string key;  ///< In the deck.

  virtual bool can_open_step() const { return false; }
  /// A term that has triad lists serves every pair, and the engine then keeps no tile lists.
  virtual TriadLists* triad_lists() { return nullptr; }
  /// This is called after those lists have halted a step for want of room. The step is then queued again.
  virtual void recover_from_overflow() {}
  virtual bool stores_stress() const { return false; }
  virtual bool ramps() const { return false; }
  /// This is called before a run of steps is queued.
  virtual void plan(int64_t /*first_step*/, int32_t /*queued_steps*/) {}
  /// This is called before any term is queued, for work that can run beside them.
  virtual void queue_ahead(const ForceRequest& /*request*/) {}
  virtual void queue(const ForceRequest& request) = 0;
  /// The term of the virtual sites places them after each move. `box_steps` has the change of each box.
  virtual void place_sites(AbortFlag /*abort_flag*/, const AnyDisplacementTest& /*lists*/,
                           const BoxStep* /*box_steps*/) const {}
  /// Whether some of the term's launches are a library's, which ignore the abort flag.
  virtual bool runs_past_halts() const { return false; }
  /// A term that waits for the device cannot be captured in a CUDA graph.
  virtual bool waits_for_device() const { return false; }

  /// For an approximate term: measures the error of the last evaluation. Returns true if it
  /// has changed its settings to suit, after which the forces must be evaluated again.
  virtual bool error_check(const ForceRequest& /*request*/, CheckPurpose /*purpose*/) { return false; }
  virtual std::optional<ForceError> last_error() const { return std::nullopt; }
  /// Whether the last error check found that rounding, and not its settings, limits the error.
  virtual bool needs_double() const { return false; }
  /// A term may adjust itself in error_check() though it measures no error.
  virtual bool has_error_check() const { return last_error().has_value(); }

  /// What a correction for the cutoff adds to the virial's trace, times the volume.
  virtual double tail_virial() const { return 0; }
  /// Returns a warning for the user, or an empty string.
  virtual std::string warning() const { return ""; }
  /// Says why this term may have given the particle too large a force, or returns an empty string.
  virtual std::string explain_blow_up(const State& /*state*/, int32_t /*tag*/) const { return ""; }

  /// Returns the particle for which this term stopped the run, if it did. Every rank must call it.
  virtual std::optional<RangeExcess> range_excess(int32_t /*replica*/) const { return std::nullopt; }

  /// A term that keeps state from one step to the next must override this.
  virtual void persist(const ReplicaArchives& /*archives*/) {}

  /// These two report on the last evaluation that asked for energies and virials.
  virtual void add_totals(std::span<ForceTotals> replicas) = 0;
  /// Adds each particle's energy and virial, in the particles' present order.
  virtual void add_per_atom(std::span<EnergyVirial<double>> per_atom) const = 0;
  /// Adds that evaluation's shares of the heat current, in launches that can be recorded. For a sum over
  /// pairs they are each particle's energy and virial.
  virtual void queue_heat_shares(const ForceRequest& /*request*/, const HeatShares& shares) const {
    add_per_atom(shares.gathered);
  }
  virtual bool scatters_heat_shares() const { return false; }
};

using TermPointer = std::unique_ptr<ForceTerm>;

}  // namespace mote
