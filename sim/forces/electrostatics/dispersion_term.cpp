// LJ-PME (Essmann et al. 1995; Wennberg et al. 2015). Within the cutoff a pair has its own Lennard-Jones
// term. A mesh gives every pair the attraction of geometric mixing, and a sweep takes that away again from
// those within the cutoff.
#include "kernels/pair/any_potential.hpp"
#include "sim/base/precision.hpp"
#include "sim/forces/electrostatics/charges.hpp"
#include "sim/forces/pair/pair_term.hpp"
#include "sim/forces/term/kind_bases.hpp"
#include "sim/parameters/special_pairs.hpp"

namespace mote {

namespace {

/// Returns the square root of each type's own coefficient of r^-6.
std::vector<double> dispersion_roots(const PairTable& table) {
  return mapped(indices_below(table.types), [&](int32_t type) {
    const auto [epsilon, sigma] = table.first_vdw(type, type);
    return 2 * std::sqrt(epsilon) * std::pow(sigma, 3);
  });
}

/// The type that attracts most sets the mesh's error.
double strongest_sigma(const PairTable& table) {
  const std::vector<double> roots = dispersion_roots(table);
  const auto type = static_cast<int32_t>(std::ranges::max_element(roots) - roots.begin());
  const auto [epsilon, sigma] = table.first_vdw(type, type);
  return sigma;
}

ByTagTable<SpecialCharge>::Entries special_dispersion(const ForcesConfig& forces, const System& system) {
  ByTagTable<SpecialCharge>::Entries entries;
  for_each_special_pair(system, forces.special.value_or(SpecialConfig{}), 3,
                        [&](int32_t tag, int32_t other, PairFactors factors) {
                          if (factors.lj != 1) entries.push_back({tag, {other, false, factors.lj}});
                        });
  return entries;
}

double dispersion_accuracy(const ForcesConfig& forces) {
  return forces.pair(PairStyle::lj)
      ->accuracy.value_or(coulomb_in(forces).value_or(CoulombConfig{}).accuracy.value_or(1e-4));
}

template <class Real>
class DispersionTerm final : public ShortRangeTerm<Real> {
 public:
  DispersionTerm(const TermContext& context, const ForcesConfig& forces, const PairTable& table,
                 const System& system)
      : ShortRangeTerm<Real>(context, "vdw"),
        cutoff_(table.cutoff),
        sigma_(strongest_sigma(table)),
        accuracy_(dispersion_accuracy(forces)),
        roots_(dispersion_roots(table)),
        root_of_tag_(context.device,
                     mapped(system.molecule_templates().type, [&](int32_t type) { return roots_[type]; })),
        partners_(context.device, context.particles.entries(),
                  special_dispersion(forces, system.molecule_templates())),
        sweep_(
            context, PairStyle::lj, table,
            [this, shift = forces.pair(PairStyle::lj)->shift](
                size_t pair, std::span<const double> /*values*/) { return near_pair(pair, shift); },
            AnyPotentialPass<Real>::template for_one<SmoothDispersion>()) {
    this->key = "forces.lj: the mesh";
    make_mesh(plan_.shape);
  }

  bool runs_past_halts() const override { return true; }

  void queue_ahead(const ForceRequest& request) override {
    const bool with_virial = this->output_for(request).wants_energy_virial();
    this->device().overlap(Urgency::high, [&] {
      mesh_->queue_potential(request.abort_flag, gaussian_kernel<Real>(plan_.alpha, true), with_virial);
    });
  }

  void queue(const ForceRequest& request) override {
    ForceRequest near = request;
    near.is_last = false;
    sweep_.queue(near);
    near.adds = true;
    this->device().for_each(
        request.abort_flag, this->count(),
        CorrectDispersion<Real>{partners_.view(), this->context().particles.index_of_tag(),
                                root_of_tag_.data(), square(plan_.alpha), this->output_for(near)});
    this->device().join();
    ForceOutput<Real> output = this->output_for(request);
    output.adds = output.adds_energy_virials = true;
    mesh_->queue_forces(request.abort_flag, output);
  }

  bool has_error_check() const override { return true; }

  /// A box that has grown gets a finer mesh.
  bool error_check(const ForceRequest& /*request*/, CheckPurpose purpose) override {
    const Vec3i wanted = plan_for_now().shape.size;
    const Vec3i size = mesh_->shape().size;
    if (purpose == CheckPurpose::measure || (wanted.x <= size.x && wanted.y <= size.y && wanted.z <= size.z))
      return false;
    make_mesh(plan_for_now().shape);
    return true;
  }

  void persist(const ReplicaArchives& archives) override {
    MeshShape shape = mesh_->shape();
    keep_shape(archives.only(), "lj_pme/shape", shape);
    if (archives.restoring()) make_mesh(shape);
  }

  void add_totals(std::span<ForceTotals> replicas) override {
    sweep_.add_totals(replicas);
    ShortRangeTerm<Real>::add_totals(replicas);
  }
  void add_per_atom(std::span<EnergyVirial<double>> per_atom) const override {
    sweep_.add_per_atom(per_atom);
    ShortRangeTerm<Real>::add_per_atom(per_atom);
  }

 private:
  EwaldPlan plan_for_now() const {
    return plan_dispersion(this->context().particles.box(0), cutoff_, sigma_, accuracy_);
  }
  void make_mesh(MeshShape shape) {
    mesh_.emplace(this->context(), MeshSources{root_of_tag_.data(), std::ranges::max(roots_)}, shape);
  }

  Smoothed<AnyPotential<Real>, Real> near_pair(size_t pair, bool shift) const {
    const double strength =
        roots_[pair / roots_.size()] * roots_[pair % roots_.size()] * std::pow(plan_.alpha, 6);
    if (strength == 0) return {};
    const auto cutoff2 = static_cast<Real>(square(cutoff_));
    const double at_cutoff = SmoothDispersion<double>{strength, square(plan_.alpha)}(square(cutoff_)).energy;
    return {cutoff2, static_cast<Real>(shift ? at_cutoff : 0), 0, cutoff2,
            AnyPotential<Real>::of(
                SmoothDispersion<Real>{static_cast<Real>(strength), static_cast<Real>(square(plan_.alpha))})};
  }

  double cutoff_, sigma_, accuracy_;
  EwaldPlan plan_ = plan_for_now();
  std::vector<double> roots_;
  Buffer<double> root_of_tag_;
  ByTagTable<SpecialCharge> partners_;
  PairTerm<AnyPotentialPass<Real>> sweep_;
  std::optional<ChargeMesh<Real>> mesh_;
};

class DispersionKind final : public DerivedKind {
 public:
  DispersionKind() : DerivedKind("lj") {}

  bool is_in(const ForcesConfig& forces) const override {
    return forces.pair(PairStyle::lj) && forces.pair(PairStyle::lj)->method == VdwMethod::pme;
  }
  bool wants_double(const ForcesConfig& forces) const override { return dispersion_accuracy(forces) < 1e-5; }

  double bytes_per_particle(const MemoryQuery& query) const override {
    const PairTable table = resolve_pairs(*query.forces.pair(PairStyle::lj), query.system);
    const MeshShape shape = plan_dispersion(query.system.state.box, table.cutoff, strongest_sigma(table),
                                            dispersion_accuracy(query.forces))
                                .shape;
    return with_real(query.precision, [&]<class Real>(Real) {
      return sizeof(MeshPosition<Real>) + sizeof(MeshReading<Real>) + 2.0 * sizeof(EnergyVirial<Real>) +
             4.0 * sizeof(Real) * shape.points() / query.system.size();
    });
  }

  TermNeeds needs(const ForcesConfig& /*forces*/) const override {
    return {.family = TermFamily::molecular,
            .lists = ListUse::pairs,
            .momentum = MomentumChange::none,
            .order = EvaluationOrder::pair,
            .reads_first_box = false,
            .obstacle_to_batching = "lj with method: pme",
            .obstacle_to_dividing = "",
            .obstacle_to_two_dimensions = "pme needs three dimensions"};
  }

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    return make_in_precision<DispersionTerm>(
        context, forces, resolve_pairs(*forces.pair(PairStyle::lj), replicas.front()), replicas.front());
  }
};

}  // namespace

void add_dispersion_mesh(TermKinds& kinds) { kinds.push_back(std::make_unique<DispersionKind>()); }

}  // namespace mote
