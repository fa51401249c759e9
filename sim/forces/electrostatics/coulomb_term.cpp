#include <fmt/format.h>

#include "kernels/electrostatics/near_charges.hpp"
#include "sim/base/precision.hpp"
#include "sim/forces/electrostatics/charged_sweep.hpp"
#include "sim/forces/electrostatics/ewald_check.hpp"
#include "sim/forces/electrostatics/screening_fit.hpp"
#include "sim/forces/electrostatics/triad_sweep.hpp"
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

double longest_cutoff(const ForcesConfig& forces, const System& system) {
  double longest = 0;
  for (const TermKind* kind : kinds_in(forces))
    longest = std::max(longest, kind->reach(forces, system).cutoff);
  return longest;
}

/// Whether these forces are all worked out over triad lists.
bool uses_triad_lists(const ForcesConfig& forces, const System& system) {
  if (coulomb_in(forces)->method == CoulombMethod::direct || forces.shears || !system.id_range.is_whole())
    return false;
  const int64_t terms_with_lists = std::ranges::count_if(
      kinds_in(forces), [&](const TermKind* kind) { return kind->needs(forces).lists != ListUse::none; });
  return terms_with_lists == (coulomb_includes_vdw(forces, system) ? 2 : 1) &&
         suits_triad_lists(system, longest_cutoff(forces, system));
}

template <class Real>
class DirectTerm final : public ShortRangeTerm<Real> {
 public:
  DirectTerm(const TermContext& context, const ForcesConfig& forces, const System& system)
      : ShortRangeTerm<Real>(context, "coulomb"), charges_(context, forces, system) {}

  void queue(const ForceRequest& request) override {
    ForceOutput<Real> output = this->output_for(request);
    output.stress.with_motion = false;
    this->device().for_each(request.abort_flag, this->count(),
                            SumAllCharges<Real>{charges_.by_tag.data(), output});
    queue_corrections(this->context().particles, charges_, request.abort_flag, {}, this->output_for(request));
  }

 private:
  Charges charges_;
};

/// The reaction field, and the near part of an Ewald sum.
template <class Real>
class CoulombTerm : public ShortRangeTerm<Real> {
 public:
  CoulombTerm(const TermContext& context, const ForcesConfig& forces, std::span<const System> replicas)
      : ShortRangeTerm<Real>(context, "coulomb"), charges_(context, forces, replicas.front()) {
    const CoulombConfig& config = coulomb_in(forces).value();
    if (config.epsilon_rf)
      screening_ = reaction_field_screening<Real>(*config.epsilon_rf / config.dielectric, *config.cutoff);
    const System& system = replicas.front();
    const PairConfig* lennard_jones =
        coulomb_includes_vdw(forces, system) ? &*forces.pair(PairStyle::lj) : nullptr;
    if (uses_triad_lists(forces, system)) {
      sweep_ = std::make_unique<TriadSweep<Real>>(context, charges_, forces, replicas, lennard_jones,
                                                  longest_cutoff(forces, system));
    } else {
      sweep_ = std::make_unique<ChargedSweep<Real>>(context, charges_, system, lennard_jones);
    }
    if (lennard_jones == nullptr) return;
    vdw_.emplace(context);
    tail_.emplace(context.particles, *lennard_jones, resolve_pairs(*lennard_jones, system), replicas);
  }

  TriadLists* triad_lists() override { return sweep_->triad_lists(); }
  void recover_from_overflow() override {
    if (triad_lists() != nullptr) triad_lists()->make_room();
    if (mesh_) mesh_->clear();
  }

  void queue_ahead(const ForceRequest& request) override { queue_beside(request, near_request_for(request)); }
  void queue(const ForceRequest& request) override { sweep_->queue(request, near_request_for(request)); }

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

  /// A new mesh has new addresses, which voids the launch graphs that hold the old plan.
  void use_mesh(const MeshPlan& plan) {
    screening_ = plan.cloud.screening<Real>();
    mesh_.emplace(this->context(), charges_.sources(), plan.shape,
                  OpenAxis::of(this->context().particles.box(0), plan.cloud.radius), sweep_->mesh_sequence());
    // The cloud has next to nothing in waves that are much shorter than the spacing that it was made for.
    auto [cubics, axis] = plan.cloud.transform<Real>(1.5 / plan.spacing);
    cloud_ = {this->device(), cubics};
    kernel_ = {static_cast<Real>(plan.cloud.width2()), cloud_.data(), axis};
  }

  /// Queues the forces of the charges alone.
  void queue_charges(const ForceRequest& request, const ForceOutput<Real>& output) const {
    const NearRequest<Real> near{screening_, output, false, {}, mesh_ ? &*mesh_ : nullptr};
    queue_beside(request, near);
    sweep_->queue(request, near);
  }

 private:
  NearRequest<Real> near_request_for(const ForceRequest& request) const {
    return {screening_, this->output_for(request), true,
            vdw_ ? vdw_->wanted_by(request) : std::span<EnergyVirial<Real>>(), mesh_ ? &*mesh_ : nullptr};
  }

  void queue_beside(const ForceRequest& request, const NearRequest<Real>& near) const {
    if (mesh_) {
      const Activity activity(this->device(), mesh_activity);
      this->device().overlap(Urgency::high, [&] {
        mesh_->queue_potential(request.abort_flag, kernel_, near.output.wants_energy_virial());
      });
    }
    sweep_->queue_ahead(request, near);
  }

  Charges charges_;
  Screening<Real> screening_;
  std::unique_ptr<NearSweep<Real>> sweep_;
  std::optional<TermEnergies<Real>> vdw_;
  std::optional<TailCorrection> tail_;
  std::optional<ChargeMesh<Real>> mesh_;
  Buffer<Cubic<Real>> cloud_{this->device()};
  MeshKernel<Real> kernel_;
};

/// The replicas share one plan, which serves the one that needs most.
template <class Real>
class EwaldTerm final : public CoulombTerm<Real> {
 public:
  EwaldTerm(const TermContext& context, const ForcesConfig& forces, std::span<const System> replicas)
      : CoulombTerm<Real>(context, forces, replicas),
        cutoff_(coulomb_in(forces)->cutoff.value()),
        check_(context, this->charges(), replicas.front()),
        error_{.wanted = coulomb_in(forces)->accuracy.value(), .sample = check_.sample_size()},
        planned_error_(error_.wanted) {
    follow(plan_for(indices_below(replicas.size()), planned_error_));
  }

  bool runs_past_halts() const override { return true; }

  bool error_check(const ForceRequest& request, CheckPurpose purpose) override {
    const bool may_adjust = purpose != CheckPurpose::measure;
    const MeshPlan first = plan_;
    check_.take_reference(error_.wanted, cutoff_, request.checked_replicas);
    const MeshError found = measure(request);
    const MeshError error = may_adjust ? tighten(request, replan(request, found)) : found;
    // Floats round to about this share of the typical force, though a perfect lattice does not show it. A
    // slab's potential has long waves that are larger.
    const double rounding = this->context().particles.box(0).fully_periodic() ? 3e-6 : 3e-5;
    needs_double_ = may_adjust && std::is_same_v<Real, float> &&
                    (error.faded > alarm() || error_.wanted * error.faded_force < rounding);
    // No step is taken with settings that are about to be replaced.
    error_.note(found.now, needs_double_ ? 0 : error.now, purpose);
    return plan_ != first;
  }

  /// A charge that has left a slab may spoil every force, so any particle may be the one that is named.
  std::string explain_blow_up(const State& state, int32_t /*tag*/) const override {
    const OpenAxis open = OpenAxis::of(state.box, cutoff_);
    if (std::ranges::all_of(state.position, [&](Vec3d at) { return open.holds(state.box, at); })) return "";
    return fmt::format(
        "a particle has left the box along {}, and PME for a slab reaches only half a cutoff beyond that. "
        "Keep charges in "
        "with forces.walls, or make the box thicker",
        "xyz"[open.axis]);
  }

  std::optional<ForceError> last_error() const override { return error_; }
  bool needs_double() const override { return needs_double_; }

  void persist(const ReplicaArchives& archives) override {
    // Replicas that were saved from different engines may have different plans.
    std::vector<std::tuple<double, MeshPlan>> plans;
    const ForceError saved = error_;
    if (archives.restoring()) error_.latest = error_.worst = 0;
    for (const auto& [replica, archive] : archives) {
      auto& [planned_error, plan] = plans.emplace_back(planned_error_, plan_);
      ForceError own = saved;
      archive.keep("pme/planned_error", planned_error);
      archive.keep("pme/latest_error", own.latest);
      archive.keep("pme/worst_error", own.worst);
      error_.latest = std::max(error_.latest, own.latest);
      error_.worst = std::max(error_.worst, own.worst);
      // A checkpoint whose charges were Gaussians has no cloud, and a run in double may have a longer one.
      if (!archive.is_kept("pme/cloud", true) ||
          (archive.restoring() && archive.template size_of<double>("pme/cloud") >= Screening<Real>::terms)) {
        plan = plan_for(std::array{replica}, planned_error);
        continue;
      }
      archive.keep("pme/cloud", plan.cloud.weights);
      archive.keep("pme/spacing", plan.spacing);
      keep_shape(archive, "pme/shape", plan.shape);
    }
    const auto [planned_error, plan] = std::ranges::max(plans, {}, [](const auto& one) {
      return std::pair(std::get<1>(one).shape.points(), -std::get<0>(one));
    });
    planned_error_ = planned_error;
    follow(plan);
  }

 private:
  /// The margin is for the sample's own scatter, which is wider where there are few charges.
  double alarm() const { return std::clamp(1 - 2.9 / std::sqrt(error_.sample), 0.5, 0.87) * error_.wanted; }
  double aim() const { return 0.8 * alarm(); }

  /// A start of repeated cells needs a finer mesh than the liquid that it becomes. A perfect lattice shows
  /// less error than it soon will, so no plan is looser than randomly placed charges would need.
  MeshError replan(const ForceRequest& request, const MeshError& error) {
    const double loosest = error_.wanted * error.faded_force;
    const bool has_room = error.faded < 0.7 * alarm();
    const double planned = std::min(loosest, planned_error_ * (has_room ? aim() / error.faded : 1));
    // A new mesh voids the launch graphs, so a small change is not worth it.
    if (planned == planned_error_ ||
        (planned < error_.wanted && std::abs(std::log(planned / planned_error_)) < 0.2))
      return error;
    planned_error_ = planned;
    follow(plan_for(request.checked_replicas, planned));
    return measure(request);
  }

  /// Returns the least error that it finds, and keeps those settings. Past some point, tighter ones only add
  /// to the errors of rounding.
  MeshError tighten(const ForceRequest& request, MeshError error) {
    constexpr int patience = std::is_same_v<Real, float> ? 3 : 6;
    constexpr double largest_step = 30;
    std::tuple best(error, planned_error_, plan_);
    for (int idle = 0; error.faded > alarm() && idle < patience && planned_error_ > 1e-6 * error_.wanted;
         ++idle) {
      // A box that has grown may need no more than a mesh to match.
      if (plan_for(request.checked_replicas, planned_error_).shape == plan_.shape)
        planned_error_ *= std::max(aim() / error.faded, 1 / largest_step);
      follow(plan_for(request.checked_replicas, planned_error_));
      error = measure(request);
      if (error.faded < 0.9 * std::get<0>(best).faded) idle = -1;
      if (error.faded < std::get<0>(best).faded) best = {error, planned_error_, plan_};
    }
    follow(std::get<2>(best));
    planned_error_ = std::get<1>(best);
    return std::get<0>(best);
  }

  MeshPlan plan_for(std::span<const int32_t> replicas, double error) const {
    return plan_mesh(this->charges().census, largest_box(this->context().particles, replicas), cutoff_, error,
                     this->context().precision);
  }

  void follow(const MeshPlan& plan) {
    if (std::exchange(plan_, plan) != plan) this->use_mesh(plan);
  }

  MeshError measure(const ForceRequest& request) {
    this->queue_charges(request, {check_.scratch()});
    return check_.error_in_scratch(request.checked_replicas);
  }

  double cutoff_;
  EwaldCheck check_;
  ForceError error_;
  double planned_error_;
  bool needs_double_ = false;
  MeshPlan plan_;
};

void check_box_suits_mesh(const Box& box) {
  const std::vector<int32_t> open = indices_where(3, [&](int32_t axis) { return !box.periodic(axis); });
  if (open.size() > 1)
    throw InputError(
        "pme needs a box that is periodic along two or three axes; an open system takes method: direct");
  for (const int32_t axis : open) {
    if ((axis != 2 && box.xy != 0) || (axis != 1 && box.xz != 0) || (axis != 0 && box.yz != 0))
      throw InputError(fmt::format(
          "for a slab, the box's open edge must lie along {}, at right angles to the others", "xyz"[axis]));
  }
}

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

  bool has_own_lists(const ForcesConfig& forces, const System& system) const override {
    return uses_triad_lists(forces, system);
  }

  /// A particle has its charge, copies of that for the sweep, the mesh and the check, and a part of the mesh.
  double bytes_per_particle(const MemoryQuery& query) const override {
    const CoulombConfig& coulomb = *config(query.forces);
    const System& system = query.system;
    return with_real(query.precision, [&]<class Real>(Real) {
      double near = 20 + sizeof(PackedPosition<Real>) +
                    48.0 * static_cast<double>(system.topology.bonds.size()) / system.size();
      if (has_own_lists(query.forces, system))
        near += TriadLists::bytes_per_particle(system, longest_cutoff(query.forces, system)) +
                sizeof(PairForce<Real>) + sizeof(EnergyVirial<Real>);
      if (coulomb.method != CoulombMethod::pme) return near;
      const MeshPlan plan = plan_mesh(ChargeCensus(system.charge), system.state.box, *coulomb.cutoff,
                                      *coulomb.accuracy, query.precision);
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
            .obstacle_to_batching = "",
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

    with_key(key, [&] { check_box_suits_mesh(box); });
    const MeshPlan plan = with_key(key, [&] {
      return plan_mesh(ChargeCensus(scaled_charges(coulomb, system, units), system.id_range), box, cutoff,
                       coulomb.accuracy.value(), wants_double(forces) ? Precision::full : Precision::mixed);
    });
    const Vec3i size = plan.shape.size;
    TermSummary summary{
        fmt::format("Coulomb by PME{} to an accuracy of {:g}, cutoff {:g}, at first with "
                    "{} x {} x {} points of order {}",
                    box.fully_periodic() ? "" : " for a slab,", *coulomb.accuracy, cutoff, size.x, size.y,
                    size.z, plan.shape.order)};
    if (std::abs(given.net) > 1e-3 * given.largest) {
      summary.warnings.push_back(fmt::format(
          "the charges add up to {:.6g}; {}. Counter-ions are more realistic", given.net,
          box.fully_periodic()
              ? "PME cancels that with a uniform background, which is in the energy and the pressure"
              : "a charged slab's energy is taken against sheets of zero potential at their own planes"));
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
    if (config(forces)->method == CoulombMethod::direct)
      return make_in_precision<DirectTerm>(context, forces, replicas.front());
    return make_in_precision<CoulombTerm>(context, forces, replicas);
  }
};

}  // namespace

void add_coulomb_term(TermKinds& kinds) { kinds.push_back(std::make_unique<CoulombTermKind>()); }

}  // namespace mote
