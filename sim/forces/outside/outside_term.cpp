// The term `python`, which hands the neighbour lists to an OutsidePotential.
#include <fmt/format.h>

#include "kernels/scripting/exchange.hpp"
#include "sim/forces/manybody/center_term.hpp"
#include "sim/forces/term/kind_bases.hpp"
#include "sim/forces/term/outside_potential.hpp"

namespace mote {
namespace {

struct OutsideConfig {
  double cutoff = 0;
};

void declare(Section& s, OutsideConfig& c) {
  s.key("cutoff", c.cutoff, "The potential is given the pairs within this.")
      .in(dim::length)
      .positive()
      .required();
}

template <class Real>
class OutsideTerm final : public ShortRangeTerm<Real> {
 public:
  OutsideTerm(const TermContext& context, const OutsideConfig& config, const System& system)
      : ShortRangeTerm<Real>(context, "python"), cutoff_(config.cutoff), neighborhood_{.system = &system} {}

  bool waits_for_device() const override { return true; }

  void queue(const ForceRequest& request) override {
    const NearLists<Real> near = near_.queue(request, cutoff_, packed_positions_as_fields<Real>(request));
    Control control = download_array(device_, request.abort_flag.control, 1).front();
    if (AbortFlag{&control, request.abort_flag.launch_index}.is_set()) return;
    export_pairs(near);
    const OutsideForces result = this->context().outside_potential->evaluate(neighborhood_);
    const double* const energies = on_device(result.energies, energies_);
    const int32_t count = this->count();
    if (result.has_gradients) {
      const ScatteredForces<Real> scattered = scattered_.view();
      device_.for_each({}, count, ClearScatteredForces<Real>{scattered});
      device_.for_each({}, count,
                       ImportGradients<Real>{particles_.view(), near, first_pair_.data(), energies,
                                             vectors_on_device(result.gradients), scattered});
      device_.for_each({}, count, StoreScatteredForces<Real>{scattered, this->output_for(request)});
    } else {
      const auto [xx, yy, zz, xy, xz, yz] = result.virial;
      const EnergyVirial<double> share = EnergyVirial<double>{0, {xx, yy, zz}, {xy, xz, yz}} * (1.0 / count);
      device_.for_each({}, count,
                       ImportForces<Real>{energies, vectors_on_device(result.forces), share.as<Real>(),
                                          this->output_for(request)});
    }
    // The result's memory goes back to its owner now.
    device_.wait();
  }

 private:
  void export_pairs(const NearLists<Real>& near) {
    const ParticleView particles = particles_.view();
    const int32_t count = particles.count();
    if (near_.capacity() > std::numeric_limits<uint32_t>::max())
      throw RunError("forces.python: there may be more than 2^32 pairs");
    device_.for_each({}, count, CountNearPairs{particles, near.counts, first_pair_.data()});
    device_.exclusive_scan(first_pair_.span());
    const size_t pairs = first_pair_.download(count);
    Neighborhood& own = neighborhood_;
    own.box = download_array(device_, particles.boxes.data(), 1).front();
    device_.for_each(
        {}, count,
        ExportVectors{.particles = particles, .by_tag = own.positions.renew<Vec3d>(device_, count)});
    device_.for_each(
        {}, count,
        ExportPairs<Real>{particles, near, first_pair_.data(), own.centers.renew<int64_t>(device_, pairs),
                          own.neighbors.renew<int64_t>(device_, pairs),
                          own.vectors.renew<Vec3d>(device_, pairs)});
    device_.wait();
  }

  const double* on_device(OutsideForces::Array array, Buffer<double>& room) const {
    if (!array.is_on_host || !device_.info().is_gpu) return array.data;
    room.make_room(array.size);
    room.upload({array.data, array.size});
    return room.data();
  }

  const Vec3d* vectors_on_device(OutsideForces::Array array) {
    return reinterpret_cast<const Vec3d*>(on_device(array, vectors_));
  }

  Device& device_ = this->device();
  const Particles& particles_ = this->context().particles;
  double cutoff_;
  Neighborhood neighborhood_;
  NearListSpace<Real> near_{this->context()};
  ScatteredForceSpace<Real> scattered_{particles_};
  Buffer<uint32_t> first_pair_{device_, std::vector<uint32_t>(this->count() + 1)};
  Buffer<double> energies_{device_}, vectors_{device_};
};

class OutsideKind final : public ConfiguredKind<std::optional<OutsideConfig>> {
 public:
  OutsideKind()
      : ConfiguredKind({.key = "python", .place = KeyPlace::deck, .source = "", .column = "python"},
                       "A potential that a Python script gives to mote.Simulation.") {}

  std::vector<std::filesystem::path*> files(ForcesConfig& /*forces*/) const override { return {}; }
  void list_partners(const ForcesConfig& /*forces*/, const System& /*system*/,
                     const AddPartner& /*add*/) const override {}
  std::vector<std::optional<Element>> elements(const ForcesConfig& /*forces*/,
                                               const System& /*system*/) const override {
    return {};
  }
  double bytes_per_particle(const MemoryQuery& query) const override {
    return query.list_entries * (query.position_bytes + 2 * sizeof(int64_t) + sizeof(Vec3d));
  }

  TermNeeds needs(const ForcesConfig& /*forces*/) const override {
    TermNeeds own = short_range_needs(ListUse::many_body, EvaluationOrder::embedding);
    own.obstacle_to_batching = own.obstacle_to_dividing = "a potential in Python";
    own.obstacle_to_two_dimensions = "a potential in Python is for three dimensions";
    return own;
  }

  TermSummary describe(const ForcesConfig& forces, const System& system,
                       const Units& /*units*/) const override {
    if (system.topology.bonds.total() > 0 &&
        (!forces.special || !forces.special->has_lj || forces.special->lj != Vec3d{1, 1, 1}))
      throw KeyError("forces.python",
                     "bonded atoms would be hidden from this; give special: {lj: [1, 1, 1]}");
    return {fmt::format("a potential in Python, cutoff {:g}", config(forces)->cutoff)};
  }

  TermReach reach(const ForcesConfig& forces, const System& /*system*/) const override {
    return {config(forces)->cutoff, "forces.python.cutoff"};
  }

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    if (context.outside_potential == nullptr)
      throw KeyError("forces.python", "this runs only in Python, as in mote.Simulation(deck, potential=...)");
    return make_in_precision<OutsideTerm>(context, *config(forces), replicas.front());
  }
};

}  // namespace

void add_outside_term(TermKinds& kinds) { kinds.push_back(std::make_unique<OutsideKind>()); }

}  // namespace mote
