#include <fmt/format.h>

#include "kernels/electrostatics/near_charges.hpp"
#include "sim/base/precision.hpp"
#include "sim/forces/electrostatics/charged_sweep.hpp"
#include "sim/forces/electrostatics/ewald_check.hpp"
#include "sim/forces/electrostatics/screening_fit.hpp"
#include "sim/forces/pair/pair_terms.hpp"
#include "sim/forces/pair/tail_correction.hpp"
#include "sim/forces/term/kind_bases.hpp"
#include "sim/parameters/special_pairs.hpp"

namespace mote {

static Choices choices(CoulombMethod /*tag*/) { return {"pme", "reaction_field", "direct"}; }

static void declare(Section& s, CoulombConfig& c) {
  s.key("method", c.method, "pme is smooth particle-mesh Ewald. direct sums every pair of an open system.");
  s.key("cutoff", c.cutoff, "Of the pairs that are summed one by one. direct has none.")
      .in(dim::length)
      .positive()
      .otherwise("lj's");
  s.key("accuracy", c.accuracy,
        "For pme: the relative RMS error of the Coulomb forces, which the run measures. Below 1e-5, the "
        "default precision is double.")
      .at_least(1e-9)
      .at_most(1e-2)
      .otherwise("1e-4");
  s.key("epsilon_rf", c.epsilon_rf,
        "For reaction_field: the relative permittivity beyond the cutoff. 1e30 stands for GROMACS's 0.")
      .at_least(1)
      .at_most(1e30)
      .otherwise("78");
  s.key("dielectric", c.dielectric, "The relative permittivity, which divides every Coulomb force.")
      .at_least(1e-6)
      .at_most(1e6);
}

namespace {

/// The reaction field and the direct sum, and the near part of an Ewald sum.
template <class Real>
class CoulombTerm : public ShortRangeTerm<Real> {
 public:
  CoulombTerm(const TermContext& context, const ForcesConfig& forces, std::span<const System> replicas)
      : ShortRangeTerm<Real>(context, "coulomb"), charges_(context, forces, replicas.front()) {
    const CoulombConfig& config = coulomb_in(forces).value();
    if (config.method == CoulombMethod::direct) return;
    if (config.epsilon_rf)
      screening_ = reaction_field_screening<Real>(*config.epsilon_rf / config.dielectric, *config.cutoff);
    const System& system = replicas.front();
    const PairConfig* lennard_jones =
        coulomb_includes_vdw(forces, system) ? &*forces.pair(PairStyle::lj) : nullptr;
    sweep_.emplace(context, charges_, system, lennard_jones);
    if (lennard_jones == nullptr) return;
    vdw_.emplace(context);
    tail_.emplace(context.particles, *lennard_jones, resolve_pairs(*lennard_jones, system), replicas);
  }

  void queue(const ForceRequest& request) override { queue_forces(request, this->output_for(request), true); }

  double tail_virial() const override { return tail_ ? tail_->virial() : 0; }

  void add_totals(std::span<ForceTotals> replicas) override {
    if (vdw_) vdw_->add_totals("vdw", replicas);
    if (tail_) tail_->add_totals(replicas);
    ShortRangeTerm<Real>::add_totals(replicas);
  }

  void add_per_atom(std::span<EnergyVirial<double>> per_atom) const override {
    if (vdw_) vdw_->add_per_atom(per_atom, Buffer<double>(this->device(), tail_->energies_by_type()).span());
    ShortRangeTerm<Real>::add_per_atom(per_atom);
  }

 protected:
  const Charges& charges() const { return charges_; }
  void set_screening(const Screening<Real>& screening) { screening_ = screening; }

  virtual void queue_forces(const ForceRequest& request, ForceOutput<Real> output, bool with_vdw) const {
    const bool with_motion = std::exchange(output.stress.with_motion, false);
    if (sweep_) {
      sweep_->queue(request, screening_, output, with_vdw,
                    vdw_ ? vdw_->wanted_by(request) : std::span<EnergyVirial<Real>>());
    } else {
      this->device().for_each(request.abort_flag, this->count(),
                              SumAllCharges<Real>{charges_.by_tag.data(), output});
    }
    output.adds = output.adds_energy_virials = true;
    output.stress.with_motion = with_motion;
    this->device().for_each(
        request.abort_flag, this->count(),
        CorrectCharges<Real>{charges_.partners.view(), this->context().particles.index_of_tag(),
                             charges_.by_tag.data(), screening_, output});
  }

 private:
  Charges charges_;
  Screening<Real> screening_;
  std::optional<ChargedSweep<Real>> sweep_;
  std::optional<TermEnergies<Real>> vdw_;
  std::optional<TailCorrection> tail_;
};

template <class Real>
class EwaldTerm final : public CoulombTerm<Real> {
 public:
  EwaldTerm(const TermContext& context, const ForcesConfig& forces, std::span<const System> replicas)
      : CoulombTerm<Real>(context, forces, replicas),
        cutoff_(coulomb_in(forces)->cutoff.value()),
        check_(context, this->charges(), replicas.front()),
        error_{.wanted = coulomb_in(forces)->accuracy.value(), .sample = check_.sample_size()},
        planned_error_(error_.wanted) {
    follow(plan_for_now());
  }

  bool runs_past_halts() const override { return true; }

  void queue_ahead(const ForceRequest& request) override {
    const Activity activity(this->device(), mesh_activity);
    const bool with_virial = this->output_for(request).wants_energy_virial();
    this->device().overlap([&] {
      mesh_->queue_potential(request.abort_flag, plan_.alpha, with_virial, request.lists->tables());
    });
  }

  bool error_check(const ForceRequest& request, bool may_adjust) override {
    const EwaldPlan first = plan_;
    check_.take_reference(error_.wanted);
    double error = measure(request);
    // A crystalline start, or one of repeated cells, needs a finer mesh than the liquid that it becomes.
    if (may_adjust && error < 0.6 * error_.wanted && planned_error_ < error_.wanted) {
      planned_error_ = std::min(error_.wanted, planned_error_ * aim() / error);
      if (plan_for_now() != plan_) follow(plan_for_now());
      error = measure(request);
    }
    if (may_adjust) error = tighten(request, error);
    needs_double_ = may_adjust && std::is_same_v<Real, float> && error > alarm();
    error_.latest = error;
    error_.worst = std::max(error_.worst, error);
    return plan_ != first;
  }

  std::optional<ForceError> last_error() const override { return error_; }
  bool needs_double() const override { return needs_double_; }

  void persist(const ReplicaArchives& archives) override {
    Archive& archive = archives.only();
    EwaldPlan plan = plan_;

    archive.keep("pme/alpha", plan.alpha);
    keep_shape(archive, "pme/shape", plan.shape);
    archive.keep("pme/planned_error", planned_error_);
    archive.keep("pme/latest_error", error_.latest);
    archive.keep("pme/worst_error", error_.worst);
    if (archive.restoring()) follow(plan);
  }

 private:
  static constexpr const char* mesh_activity = "forces.coulomb: the mesh";

  /// The margin is for the sample's own scatter.
  double alarm() const { return 0.87 * error_.wanted; }
  double aim() const { return 0.7 * error_.wanted; }

  /// Returns the least error that it finds, and keeps those settings. Past some point, tighter ones only add
  /// to the errors of rounding and of the screening's polynomial.
  double tighten(const ForceRequest& request, double error) {
    constexpr int patience = std::is_same_v<Real, float> ? 3 : 6;
    constexpr double largest_step = 30;
    std::tuple best(error, planned_error_, plan_);
    for (int idle = 0; error > alarm() && idle < patience && planned_error_ > 1e-6 * error_.wanted; ++idle) {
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

  /// A new mesh has new addresses, which voids the launch graphs that hold the old plan.
  void follow(const EwaldPlan& plan) {
    plan_ = plan;
    mesh_.emplace(this->context(), this->charges().sources(), plan.shape);
    this->set_screening(ewald_screening<Real>(plan.alpha, cutoff_));
  }

  void queue_forces(const ForceRequest& request, ForceOutput<Real> output, bool with_vdw) const override {
    ForceOutput<Real> near = output;
    near.stress.with_motion = false;
    CoulombTerm<Real>::queue_forces(request, near, with_vdw);
    const Activity activity(this->device(), mesh_activity);
    this->device().join();
    output.adds = output.adds_energy_virials = true;
    mesh_->queue_forces(request.abort_flag, output);
  }

  double measure(const ForceRequest& request) {
    queue_ahead(request);
    queue_forces(request, {check_.scratch()}, false);
    return check_.error_in_scratch();
  }

  double cutoff_;
  EwaldCheck check_;
  ForceError error_;
  double planned_error_;
  bool needs_double_ = false;
  EwaldPlan plan_;
  std::optional<ChargeMesh<Real>> mesh_;
};

class CoulombTermKind final : public ConfiguredKind<std::optional<CoulombConfig>> {
 public:
  CoulombTermKind()
      : ConfiguredKind(
            {.key = "coulomb", .place = KeyPlace::deck_and_stages, .source = "charges", .column = "coulomb"},
            "Forces between charges.") {}

  std::vector<std::filesystem::path*> files(ForcesConfig& /*forces*/) const override { return {}; }
  std::vector<std::optional<Element>> elements(const ForcesConfig& /*forces*/,
                                               const System& /*system*/) const override {
    return {};
  }

  /// A particle has its charge, copies of that for the sweep, the mesh and the check, and a part of the mesh.
  double bytes_per_particle(const MemoryQuery& query) const override {
    const CoulombConfig& coulomb = *config(query.forces);
    const System& system = query.system;
    return with_real(query.precision, [&]<class Real>(Real) {
      const double near = 20 + sizeof(PackedPosition<Real>) +
                          48.0 * static_cast<double>(system.topology.bonds.size()) / system.size();
      if (coulomb.method != CoulombMethod::pme) return near;
      const EwaldPlan plan =
          plan_ewald(ChargeCensus(system.charge), system.state.box, *coulomb.cutoff, *coulomb.accuracy);
      return near + sizeof(MeshPosition<Real>) + sizeof(MeshReading<Real>) + sizeof(MeshPosition<double>) +
             sizeof(MeshReading<double>) + sizeof(Vec3d) +
             4.0 * sizeof(Real) * plan.shape.points() / system.size();
    });
  }

  TermNeeds needs(const ForcesConfig& forces) const override {
    const CoulombMethod method = coulomb_in(forces)->method;
    return {.family = TermFamily::molecular,
            .lists = method == CoulombMethod::direct ? ListUse::none : ListUse::pairs,
            .momentum = MomentumChange::none,
            .order = EvaluationOrder::pair,
            .reads_first_box = false,
            .obstacle_to_batching = "coulomb",
            .obstacle_to_dividing = method == CoulombMethod::direct ? "coulomb with method: direct" : "",
            .obstacle_to_two_dimensions = method == CoulombMethod::pme ? "pme needs three dimensions" : ""};
  }

  void complete(ForcesConfig& forces, const ForcesConfig& in_effect, const Units& /*units*/,
                const ItemErrors& errors) const override {
    CoulombConfig& coulomb = *edit(forces);
    const std::optional<PairConfig>& lennard_jones = in_effect.pair(PairStyle::lj);
    const bool has_cutoff = coulomb.method != CoulombMethod::direct;
    errors.only_for(has_cutoff, "pme and reaction_field", "cutoff", coulomb.cutoff,
                    lennard_jones ? lennard_jones->cutoff : std::nullopt);
    errors.add_if(has_cutoff && !coulomb.cutoff, "",
                  "give a cutoff, since there is no lj term to take it from");
    errors.only_for(coulomb.method == CoulombMethod::pme, "pme", "accuracy", coulomb.accuracy, 1e-4);
    errors.only_for(coulomb.method == CoulombMethod::reaction_field, "reaction_field", "epsilon_rf",
                    coulomb.epsilon_rf, 78);
  }

  /// Rounding in single precision is too close to an accuracy below 1e-5.
  bool wants_double(const ForcesConfig& forces) const override {
    return config(forces)->accuracy.value_or(1) < 1e-5;
  }

  void check_count(const ForcesConfig& forces, double fewest, double /*most_with_mass*/) const override {
    constexpr int32_t most = 1'000'000;
    if (config(forces)->method == CoulombMethod::direct && fewest > most)
      throw KeyError("forces.coulomb", fmt::format("direct takes at most {} particles", most));
  }

  std::optional<TermReach> reach_in_deck(const ForcesConfig& forces) const override {
    return reach(forces, {});
  }

  TermSummary describe(const ForcesConfig& forces, const System& system, const Units& units) const override {
    constexpr const char* key = "forces.coulomb";
    const CoulombConfig& coulomb = *config(forces);
    const Box& box = system.state.box;
    const ChargeCensus given(system.charge, system.id_range);
    if (given.count == 0)
      throw KeyError(key, "no particle has a charge: give one under types, or use a file that has charges");
    if (given.largest > 1e6 || given.largest < 1e-6)
      throw KeyError(key,
                     fmt::format("the largest charge is {:g}, and must be from 1e-6 to 1e6", given.largest));
    if (coulomb.method == CoulombMethod::direct) {
      if (box.any_periodic())
        throw KeyError(key, "direct needs open boundaries: set box: {periodic: []}, or use pme");
      check_count(forces, system.size(), system.size());
      return {"Coulomb, by direct summation"};
    }
    const double cutoff = coulomb.cutoff.value();
    if (coulomb.method == CoulombMethod::reaction_field)
      return {fmt::format("Coulomb, cutoff {:g}, with a reaction field of {:g}", cutoff,
                          coulomb.epsilon_rf.value())};

    if (!box.fully_periodic())
      throw KeyError(
          key, "pme needs a box that is periodic along x, y and z; an open system takes method: direct");
    const EwaldPlan plan = with_key(key, [&] {
      return plan_ewald(ChargeCensus(scaled_charges(coulomb, system, units), system.id_range), box, cutoff,
                        coulomb.accuracy.value());
    });
    const Vec3i size = plan.shape.size;
    TermSummary summary{
        fmt::format("Coulomb by PME to an accuracy of {:g}, cutoff {:g}, at first with alpha {:.4g} and "
                    "{} x {} x {} points of order {}",
                    *coulomb.accuracy, cutoff, plan.alpha, size.x, size.y, size.z, plan.shape.order)};
    if (std::abs(given.net) > 1e-3 * given.largest) {
      summary.warnings.push_back(fmt::format(
          "the charges add up to {:.6g}; PME cancels that with a uniform background, which is in the energy "
          "and the pressure. Counter-ions are more realistic",
          given.net));
    }
    return summary;
  }

  TermReach reach(const ForcesConfig& forces, const System& /*system*/) const override {
    const std::optional<double> cutoff = coulomb_in(forces)->cutoff;
    return {
        .cutoff = cutoff.value_or(0), .key = "forces.coulomb.cutoff", .has_dense_kernel = cutoff.has_value()};
  }

  /// The term reads the partners of special pairs to correct their forces.
  void list_partners(const ForcesConfig& /*forces*/, const System& system,
                     const AddPartner& add) const override {
    for_each_special_pair(system, {}, 3,
                          [&](int32_t tag, int32_t other, PairFactors /*factors*/) { add(tag, other); });
  }

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    if (config(forces)->method == CoulombMethod::pme)
      return make_in_precision<EwaldTerm>(context, forces, replicas);
    return make_in_precision<CoulombTerm>(context, forces, replicas);
  }
};

}  // namespace

void add_coulomb_term(TermKinds& kinds) { kinds.push_back(std::make_unique<CoulombTermKind>()); }

}  // namespace mote
