#include <fmt/format.h>

#include "kernels/learned/nep/nep_angular.hpp"
#include "kernels/learned/nep/nep_network.hpp"
#include "kernels/learned/nep/nep_radial.hpp"
#include "sim/base/precision.hpp"
#include "sim/base/vectors.hpp"
#include "sim/forces/learned/nep_model.hpp"
#include "sim/forces/manybody/center_term.hpp"
#include "sim/forces/term/kind_bases.hpp"
#include "sim/forces/term/tile_sweeps.hpp"

namespace mote {
namespace {

struct NepConfig {
  PotentialFile<NepFile> file;
  Named<std::string> elements;
};

void declare(Section& s, NepConfig& c) {
  s.key("file", c.file, "GPUMD's nep.txt, of version 3, 4 or 5.").required();
  declare_elements(s, c.elements);
}

template <class Real>
class NepBasisTables {
 public:
  NepBasisTables(Device& device, const NepModel& model, const NepFile::Basis& basis)
      : per_cutoffs_(device, mapped(model.cutoffs(basis),
                                    [](double cutoff) {
                                      return cutoff > 0 ? static_cast<Real>(1 / cutoff)
                                                        : std::numeric_limits<Real>::infinity();
                                    })),
        firsts_(device, mapped(model.series(basis),
                               [](const std::array<double, nep_group>& own) {
                                 return NepQuad<Real>{rounded_to<Real, 4>({own[0], own[1], own[2], own[3]})};
                               })),
        lasts_(device,
               mapped(model.series(basis),
                      [](const std::array<double, nep_group>& own) { return static_cast<Real>(own[4]); })),
        view_{basis.functions,
              NepModel::groups_of(basis),
              basis.terms,
              per_cutoffs_.data(),
              {firsts_.data(), lasts_.data(), square(model.map().count())}} {}

  const NepBasis<Real>& view() const { return view_; }

 private:
  Buffer<Real> per_cutoffs_;
  Buffer<NepQuad<Real>> firsts_;
  Buffer<Real> lasts_;
  NepBasis<Real> view_;
};

template <class Real>
class NepTerm final : public ShortRangeTerm<Real> {
 public:
  NepTerm(const TermContext& context, const NepModel& model)
      : ShortRangeTerm<Real>(context, "many_body"),
        cutoff_(model.cutoff()),
        degrees_(model.padded_degrees()),
        quads_(model.padded_quads()),
        neurons_(model.file().neurons),
        radial_(context.device, model, model.file().radial),
        angular_(context.device, model, model.file().angular),
        repulsions_(context.device, mapped(model.repulsions(),
                                           [](const NepRepulsion<double>& own) {
                                             return NepRepulsion<Real>{static_cast<Real>(own.inner),
                                                                       static_cast<Real>(own.outer),
                                                                       own.nuclei.as<Real>()};
                                           })),
        weights_(context.device,
                 mapped(model.weights(),
                        [](const NepQuad<double>& own) { return NepQuad<Real>{rounded_to<Real>(own.of)}; })),
        energy_offsets_(context.device,
                        mapped(model.energy_offsets(), [](double own) { return static_cast<Real>(own); })),
        near_(context, model.map().of_type, model.map().count()),
        contracted_(context.particles, static_cast<size_t>(model.map().count()) * radial_.view().quads()),
        centers_{.radial = radial_.view(),
                 .angular = angular_.view(),
                 .repulsions = repulsions_.data(),
                 .repulsion_reach = static_cast<Real>(
                     std::ranges::max(model.repulsions(), {}, &NepRepulsion<double>::outer).outer),
                 .degrees = model.file().degrees,
                 .has_four_body = model.file().has_four_body,
                 .has_five_body = model.file().has_five_body,
                 .descriptor_rows = model.file().descriptors(),
                 .moment_rows = model.moments()} {}

  void queue(const ForceRequest& request) override {
    NepCenters<Real>& centers = centers_;
    centers.near = near_.queue(request, cutoff_, packed_positions_as_fields<Real>(request));
    const int32_t count = this->count();
    centers.descriptors = descriptors_.make_room(room_for_rows(count, centers.descriptor_rows)).data();
    centers.moments = moments_.make_room(room_for_rows(count, centers.moment_rows)).data();
    centers.contracted = contracted_.data();
    centers.held = this->context().particles.held();
    angular_slots_.reserve(near_.capacity());
    centers.angular_slots = angular_slots_.data();
    centers.angular_counts = angular_counts_.data();
    centers.scattered = scattered_.view();
    const auto launch = [&](const char* name, const auto& op) {
      const Activity activity(this->device(), name);
      this->device().for_each(request.abort_flag, count, op);
    };
    const auto with_degrees = [&]<template <class, int> class Op>(const char* name) {
      degrees_ == 4 ? launch(name, Op<Real, 4>{centers}) : launch(name, Op<Real, 8>{centers});
    };
    const auto evaluate = [&]<int Quads> {
      if (quads_ == Quads)
        launch("forces.nep: the network",
               EvaluateNetwork<Real, Quads>{centers, neurons_, weights_.data(), energy_offsets_.data()});
    };
    launch("forces.nep: radial descriptors", DescribeRadial<Real>{centers});
    with_degrees.template operator()<DescribeAngular>("forces.nep: angular descriptors");
    evaluate.template operator()<9>();
    evaluate.template operator()<17>();
    evaluate.template operator()<55>();
    launch("forces.nep: radial series", ContractRadial<Real>{centers});
    share_series(request);
    scatter(request, scattered_.view().forces,
            [&] { with_degrees.template operator()<DifferentiateAngular>("forces.nep: angular forces"); });
    const Activity activity(this->device(), "forces.nep: radial forces");
    this->device().for_each(request.abort_flag, this->count(),
                            GatherNepForces<Real>{centers, this->output_for(request)});
  }

  bool scatters_heat_shares() const override { return true; }
  void queue_heat_shares(const ForceRequest& request, const HeatShares& shares) const override {
    const auto launch = [&](const auto& op) {
      this->device().for_each(request.abort_flag, this->count(), op);
    };
    scatter(request, shares.scattered.data(), [&] {
      degrees_ == 4 ? launch(DifferentiateAngular<Real, 4>{centers_, shares})
                    : launch(DifferentiateAngular<Real, 8>{centers_, shares});
    });
    this->device().for_each(request.abort_flag, this->count(), GatherNepHeatShares<Real>{centers_, shares});
  }

 private:
  /// A centre takes so long that sending its results is far quicker than working out the ghosts again.
  void share_series(const ForceRequest& request) const {
    Domain* const domain = request.lists->order().domain();
    const int32_t planes = domain != nullptr ? centers_.near.elements * centers_.radial.quads() : 0;
    for (int32_t plane = 0; plane < planes;) {
      FieldList field_list;
      while (plane < planes && field_list.count < FieldList::capacity)
        field_list.add(centers_.contracted + plane++ * centers_.held);
      domain->refresh(field_list);
    }
  }

  /// `launch` scatters onto these sums. What lands on the ghosts then goes to their owners.
  template <size_t Words, class Launch>
  void scatter(const ForceRequest& request, std::array<uint64_t, Words>* sums, const Launch& launch) const {
    Domain* const domain = request.lists->order().domain();
    this->device().zero(sums + this->count(), (centers_.held - this->count()) * sizeof(*sums));
    launch();
    if (domain != nullptr) domain->return_sums(reinterpret_cast<uint64_t*>(sums), Words);
  }

  double cutoff_;
  int32_t degrees_, quads_, neurons_;
  NepBasisTables<Real> radial_, angular_;
  Buffer<NepRepulsion<Real>> repulsions_;
  Buffer<NepQuad<Real>> weights_;
  Buffer<Real> energy_offsets_;
  NearListSpace<Real> near_;
  Buffer<Real> descriptors_{this->device()}, moments_{this->device()};
  PerParticle<NepQuad<Real>> contracted_;
  ScatteredForceSpace<Real> scattered_{this->context().particles};
  Buffer<uint16_t> angular_slots_{this->device()};
  PerParticle<int32_t> angular_counts_{this->context().particles};
  NepCenters<Real> centers_;  ///< Each evaluation sets the particles' arrays, which may move.
};

class NepTermKind final : public ManyBodyKind<NepConfig> {
 public:
  NepTermKind()
      : ManyBodyKind("nep", "A neuroevolution potential.", ListUse::many_body, EvaluationOrder::by_neighbor) {
  }

  std::vector<std::filesystem::path*> files(ForcesConfig& forces) const override {
    return {&edit(forces)->file.path};
  }

  TermSummary describe(const ForcesConfig& forces, const System& system,
                       const Units& /*units*/) const override {
    const NepModel model = model_for(forces, system);
    return {fmt::format("NEP{} for {}, with {} descriptors and {} neurons, cutoff {:g}",
                        model.file().repulsion ? " and ZBL" : "", model.map().names_in(model.file().elements),
                        model.file().descriptors(), model.file().neurons, model.cutoff())};
  }

  TermReach reach(const ForcesConfig& forces, const System& system) const override {
    return {model_for(forces, system).cutoff(), "forces.nep"};
  }

  std::vector<std::optional<Element>> elements(const ForcesConfig& forces,
                                               const System& system) const override {
    const NepModel model = model_for(forces, system);
    return model.map().spread(model.file().elements);
  }

  /// The term keeps each neighbour's offset, and each centre's descriptors and moments.
  double bytes_per_particle(const MemoryQuery& query) const override {
    const NepModel model = model_for(query.forces, query.system);
    const double reals = model.file().descriptors() + model.moments() + 8 +
                         model.map().count() * (model.file().radial.terms + 3);
    return (query.list_entries + reals / 4) * query.position_bytes + query.list_entries * sizeof(uint16_t) +
           sizeof(ScatteredForces<float>::Force);
  }

  std::set<std::pair<size_t, size_t>> pairs_with_zbl(const ForcesConfig& forces,
                                                     const System& system) const override {
    const NepModel model = model_for(forces, system);
    return model.map().pairs_of_types([&](size_t, size_t) { return model.file().repulsion.has_value(); });
  }

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    return make_in_precision<NepTerm>(context, model_for(forces, replicas.front()));
  }

 private:
  NepModel model_for(const ForcesConfig& forces, const System& system) const {
    const NepConfig& own = *config(forces);
    return with_key("forces.nep.file", [&] {
      const NepFile& file = own.file.contents();
      const double energy_unit = file.units.energy_unit(std::nullopt);
      return NepModel(
          file,
          with_key("forces.nep.elements", [&] { return map_elements(own.elements, file.elements, system); }),
          energy_unit);
    });
  }
};

}  // namespace

void add_nep_term(TermKinds& kinds) { kinds.push_back(std::make_unique<NepTermKind>()); }

}  // namespace mote
