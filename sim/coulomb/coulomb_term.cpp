#include <fmt/format.h>

#include "sim/coulomb/charged_sweep.hpp"
#include "sim/coulomb/ewald_check.hpp"
#include "sim/coulomb/screening_fit.hpp"
#include "sim/forces/tail_correction.hpp"
#include "sim/forces/terms.hpp"
#include "sim/precision.hpp"

namespace mote {
namespace {

/// The reaction field and the direct sum, and the near part of an Ewald sum.
template <class Real>
class CoulombTerm : public ShortRangeTerm<Real> {
 public:
  CoulombTerm(const TermContext& context, const ForcesConfig& forces, std::span<const System> replicas)
      : ShortRangeTerm<Real>(context, "coulomb"), charges_(context, forces, replicas.front()) {
    const CoulombConfig& config = forces.coulomb.value();
    if (config.method == CoulombMethod::direct) return;
    if (config.epsilon_rf)
      screening_ = reaction_field_screening<Real>(*config.epsilon_rf / config.dielectric, *config.cutoff);
    const System& system = replicas.front();
    const PairConfig* cores = coulomb_carries_cores(forces, system) ? &*forces.pair(PairStyle::lj) : nullptr;
    sweep_.emplace(context, charges_, system, cores);
    if (cores == nullptr) return;
    vdw_.emplace(context);
    tail_.emplace(context.particles, *cores, resolve_pairs(*cores, system), replicas);
  }

  void queue(const ForceRequest& request) override { queue_forces(request, this->output_for(request), true); }

  double tail_virial() const override { return tail_ ? tail_->virial() : 0; }

  void add_totals(std::span<ForceTotals> replicas) override {
    if (vdw_) vdw_->add_totals("vdw", replicas);
    if (tail_) tail_->add_totals(replicas);
    ShortRangeTerm<Real>::add_totals(replicas);
  }

  void add_shares(std::span<Tally<double>> shares) const override {
    if (vdw_) vdw_->add_shares(shares, Buffer<double>(this->device(), tail_->energies_by_type()).span());
    ShortRangeTerm<Real>::add_shares(shares);
  }

 protected:
  const Charges& charges() const { return charges_; }
  void set_screening(const Screening<Real>& screening) { screening_ = screening; }

  virtual void queue_forces(const ForceRequest& request, ForceOutput<Real> output, bool with_cores) const {
    const bool with_motion = std::exchange(output.stress.with_motion, false);
    if (sweep_) {
      sweep_->queue(request, screening_, output, with_cores,
                    vdw_ ? vdw_->wanted_by(request) : std::span<Tally<Real>>());
    } else {
      this->device().apply_to_charges(request.gate, this->count(),
                                      SumAllCharges<Real>{charges_.by_tag.data(), output});
    }
    output.adds = output.adds_tallies = true;
    output.stress.with_motion = with_motion;
    this->device().apply_to_charges(
        request.gate, this->count(),
        CorrectCharges<Real>{charges_.partners.view(), this->context().particles.index_of_tag(),
                             charges_.by_tag.data(), screening_, output});
  }

 private:
  Charges charges_;
  Screening<Real> screening_;
  std::optional<ChargedSweep<Real>> sweep_;
  std::optional<TermTallies<Real>> vdw_;
  std::optional<TailCorrection> tail_;
};

template <class Real>
class EwaldTerm final : public CoulombTerm<Real> {
 public:
  EwaldTerm(const TermContext& context, const ForcesConfig& forces, std::span<const System> replicas)
      : CoulombTerm<Real>(context, forces, replicas),
        cutoff_(forces.coulomb->cutoff.value()),
        check_(context, this->charges(), replicas.front()),
        audit_{.wanted = forces.coulomb->accuracy.value(), .sample = check_.sample_size()},
        planned_error_(audit_.wanted) {
    follow(plan_for_now());
  }

  bool runs_past_halts() const override { return true; }

  void queue_ahead(const ForceRequest& request) override {
    const Activity activity(this->device(), mesh_activity);
    const bool with_virial = this->output_for(request).wants_tally();
    this->device().overlap(
        [&] { mesh_->queue_potential(request.gate, plan_.alpha, with_virial, request.lists->tables()); });
  }

  bool audit(const ForceRequest& request, bool may_adjust) override {
    const EwaldPlan first = plan_;
    check_.take_reference(audit_.wanted);
    double error = measure(request);
    // A crystalline start, or one of repeated cells, needs a finer mesh than the liquid that it becomes.
    if (may_adjust && error < 0.6 * audit_.wanted && planned_error_ < audit_.wanted) {
      planned_error_ = std::min(audit_.wanted, planned_error_ * aim() / error);
      if (plan_for_now() != plan_) follow(plan_for_now());
      error = measure(request);
    }
    if (may_adjust) error = tighten(request, error);
    needs_double_ = may_adjust && std::is_same_v<Real, float> && error > alarm();
    audit_.latest = error;
    audit_.worst = std::max(audit_.worst, error);
    return plan_ != first;
  }

  std::optional<ForceAudit> last_audit() const override { return audit_; }
  bool needs_double() const override { return needs_double_; }

  void persist(const ReplicaArchives& archives) override {
    Archive& archive = archives.only();
    EwaldPlan plan = plan_;
    std::vector<int64_t> shape = {plan.shape.size.x, plan.shape.size.y, plan.shape.size.z, plan.shape.order};
    archive.keep("pme/alpha", plan.alpha);
    archive.keep("pme/shape", shape);
    archive.keep("pme/planned_error", planned_error_);
    archive.keep("pme/latest_error", audit_.latest);
    archive.keep("pme/worst_error", audit_.worst);
    if (!archive.restoring()) return;
    if (shape.size() != 4) Archive::fail("pme/shape");
    plan.shape = {Vec3<int64_t>{shape[0], shape[1], shape[2]}.as<int32_t>(), static_cast<int32_t>(shape[3])};
    follow(plan);
  }

 private:
  static constexpr const char* mesh_activity = "forces.coulomb: the mesh";

  /// The margin is for the sample's own scatter.
  double alarm() const { return 0.87 * audit_.wanted; }
  double aim() const { return 0.7 * audit_.wanted; }

  /// Returns the least error that it finds, and keeps those settings. Past some point, tighter ones only add
  /// to the errors of rounding and of the screening's polynomial.
  double tighten(const ForceRequest& request, double error) {
    constexpr int patience = std::is_same_v<Real, float> ? 3 : 6;
    constexpr double largest_step = 30;
    std::tuple best(error, planned_error_, plan_);
    for (int idle = 0; error > alarm() && idle < patience && planned_error_ > 1e-6 * audit_.wanted; ++idle) {
      // A box that has grown may need no more than a mesh to match.
      if (plan_for_now() == plan_) planned_error_ *= std::max(aim() / error, 1 / largest_step);
      follow(plan_for_now());
      error = measure(request);
      if (error < 0.9 * std::get<0>(best)) idle = -1;
      if (error < std::get<0>(best)) best = {error, planned_error_, plan_};
    }
    if (std::get<2>(best) != plan_) follow(std::get<2>(best));
    planned_error_ = std::get<1>(best);
    return std::get<0>(best);
  }

  EwaldPlan plan_for_now() const {
    return plan_ewald(this->charges().census, this->context().particles.box(0), cutoff_, planned_error_);
  }

  /// A new mesh has new addresses, which voids the recordings that hold the old plan.
  void follow(const EwaldPlan& plan) {
    plan_ = plan;
    mesh_.emplace(this->context(), this->charges(), plan.shape);
    this->set_screening(ewald_screening<Real>(plan.alpha, cutoff_));
  }

  void queue_forces(const ForceRequest& request, ForceOutput<Real> output, bool with_cores) const override {
    ForceOutput<Real> near = output;
    near.stress.with_motion = false;
    CoulombTerm<Real>::queue_forces(request, near, with_cores);
    const Activity activity(this->device(), mesh_activity);
    this->device().join();
    output.adds = output.adds_tallies = true;
    mesh_->queue_forces(request.gate, output);
  }

  double measure(const ForceRequest& request) {
    queue_ahead(request);
    queue_forces(request, {check_.scratch()}, false);
    return check_.error_in_scratch();
  }

  double cutoff_;
  EwaldCheck check_;
  ForceAudit audit_;
  double planned_error_;
  bool needs_double_ = false;
  EwaldPlan plan_;
  std::optional<ChargeMesh<Real>> mesh_;
};

}  // namespace

bool coulomb_carries_cores(const ForcesConfig& forces, const System& system) {
  // The type takes the lowest bits of the charge.
  constexpr int32_t most_types = 128;
  const std::optional<PairConfig>& cores = forces.pair(PairStyle::lj);
  if (!forces.coulomb || forces.coulomb->method == CoulombMethod::direct || !cores || cores->force_shift)
    return false;
  const PairTable table = resolve_pairs(*cores, system);
  return table.types <= most_types && !table.changes() && shared_cutoff(table);
}

TermPointer make_coulomb(const TermContext& context, const ForcesConfig& forces,
                         std::span<const System> replicas) {
  return with_real(context.precision, [&]<class Real>(Real) -> TermPointer {
    if (forces.coulomb->method == CoulombMethod::pme)
      return std::make_unique<EwaldTerm<Real>>(context, forces, replicas);
    return std::make_unique<CoulombTerm<Real>>(context, forces, replicas);
  });
}

}  // namespace mote
