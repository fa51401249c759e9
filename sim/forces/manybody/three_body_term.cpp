#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernels/manybody/tersoff.hpp"
#include "kernels/manybody/three_body.hpp"
#include "kernels/manybody/vashishta.hpp"
#include "sim/base/precision.hpp"
#include "sim/base/vectors.hpp"
#include "sim/forces/manybody/center_term.hpp"
#include "sim/forces/manybody/screened_nuclei.hpp"
#include "sim/forces/manybody/stillinger_weber_term.hpp"
#include "sim/forces/manybody/triplet_model.hpp"
#include "sim/forces/pair/pair_term.hpp"
#include "sim/forces/term/kind_bases.hpp"

namespace mote {

static void declare(Section& s, ThreeBodyConfig& c) {
  s.key("file", c.file, "In LAMMPS's format.").required();
  declare_elements(s, c.elements);
  declare_potential_units(s, c.units);
  s.key("file_style", c.file_style,
        "The LAMMPS style that the file is for, if its name or comments suggest another.")
      .otherwise("this term's");
}

namespace {

template <template <class> class Potential, class Real>
class ThreeBodyTerm final : public CenterTerm<Real> {
 public:
  ThreeBodyTerm(const TermContext& context, const TripletModel& model,
                const std::vector<Potential<Real>>& triplets)
      : CenterTerm<Real>(context, model.cutoff, model.map), triplets_(context.device, triplets) {}

  /// The energies and virials give all of a centre's terms to the centre, which is enough for the totals.
  void add_per_atom(std::span<EnergyVirial<double>> per_atom) const override {
    const CenterGradients<Real> centers = this->centers();
    this->device().for_each(
        {}, this->count(),
        ShareOutCenters<Potential, Real>{{centers.near, triplets_.data()}, centers.energies, per_atom});
  }

 private:
  void differentiate(const ForceRequest& request, int32_t count) override {
    const CenterGradients<Real> centers = this->centers();
    this->device().for_each(request.abort_flag, count,
                            DifferentiateCenters<Potential, Real>{{centers.near, triplets_.data()}, centers});
  }

  void store_forces(const ForceRequest& request) const override {
    this->device().for_each(request.abort_flag, this->count(),
                            GatherGradients<Real>{this->centers(), this->output_for(request)});
  }

  Buffer<Potential<Real>> triplets_;
};

template <template <class> class Potential, class Real>
TermPointer make_three_body(const TermContext& context, const TripletModel& model, size_t first_column = 0) {
  return std::make_unique<ThreeBodyTerm<Potential, Real>>(
      context, model, mapped(model.triplets, [&](const std::vector<double>& values) {
        return potential_from<Potential<Real>, Real>(values, first_column);
      }));
}

template <class Real>
TermPointer make_tersoff_zbl(const TermContext& context, const TripletModel& model) {
  const ZblConstants constants{.strengths = {0.1818, 0.5099, 0.2802, 0.02817},
                               .decays = {3.2, 0.9423, 0.4029, 0.2016},
                               .length = 0.8854 * 0.529,
                               .coulomb = 1 / (4 * half_turn * 0.00552635)};
  const double electron_volt = context.units.coulomb_constant / ZblConstants{}.coulomb;
  return std::make_unique<ThreeBodyTerm<TersoffZbl, Real>>(
      context, model, mapped(model.triplets, [&](const std::vector<double>& values) {
        return TersoffZbl<Real>{potential_from<Tersoff<Real>, Real>(values), static_cast<Real>(values[16]),
                                static_cast<Real>(values[17]),
                                constants.between(values[14], values[15], electron_volt).as<Real>()};
      }));
}

class ThreeBodyTermKind final : public ManyBodyKind<ThreeBodyConfig> {
 public:
  ThreeBodyTermKind(ThreeBodyStyle style, const char* key, const char* help)
      : ManyBodyKind(key, help, ListUse::many_body_with_ghosts, EvaluationOrder::by_neighbor),
        style_(style) {}

  std::vector<std::filesystem::path*> files(ForcesConfig& forces) const override {
    return {&edit(forces)->file.path};
  }

  void adopt_confirmations(ForcesConfig& forces, const ForcesConfig& later, UnitSystem units) const override {
    edit(forces)->file_style = config(later)->file_style;
    adopt_units(edit(forces)->units, config(later)->units, is_atomic(units) ? UnitSystem::metal : units);
  }

  TermSummary describe(const ForcesConfig& forces, const System& system,
                       const Units& /*units*/) const override {
    const TripletModel model(style_, *config(forces), system);
    return {fmt::format("{} for {}, cutoff {:g}", model.title, model.map.names_in(model.elements),
                        std::max(model.cutoff, model.pair_cutoff))};
  }

  TermReach reach(const ForcesConfig& forces, const System& system) const override {
    const TripletModel model(style_, *config(forces), system);
    return {std::max(model.cutoff, model.pair_cutoff), "forces." + key()};
  }

  std::vector<std::optional<Element>> elements(const ForcesConfig& forces,
                                               const System& system) const override {
    const TripletModel model(style_, *config(forces), system);
    return model.map.spread(model.elements);
  }

  double bytes_per_particle(const MemoryQuery& query) const override {
    return CenterTerm<float>::bytes_per_particle(query);
  }

  std::set<std::pair<size_t, size_t>> pairs_with_zbl(const ForcesConfig& forces,
                                                     const System& system) const override {
    const TripletModel model(style_, *config(forces), system);
    return model.map.pairs_of_types([&](size_t, size_t) { return model.has_zbl; });
  }

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    const TripletModel model(style_, *config(forces), replicas.front());
    return with_real(context.precision, [&]<class Real>(Real) -> TermPointer {
      if (style_ == ThreeBodyStyle::sw) return std::make_unique<StillingerWeberTerm<Real>>(context, model);
      if (style_ == ThreeBodyStyle::vashishta)
        return make_three_body<VashishtaTriplet, Real>(context, model, vashishta_column::triplet);
      return model.has_zbl ? make_tersoff_zbl<Real>(context, model)
                           : make_three_body<Tersoff, Real>(context, model);
    });
  }

 private:
  ThreeBodyStyle style_;
};

/// The energy and the force of a pair are shifted to zero at its cutoff.
template <class Real>
Smoothed<VashishtaPair<Real>, Real> vashishta_pair(const std::vector<double>& given,
                                                   double coulomb_constant) {
  namespace column = vashishta_column;
  const double cutoff = given[column::cutoff];
  if (cutoff == 0) return {};
  const auto inverse = [&](size_t k) { return given[k] > 0 ? 1 / given[k] : 0; };
  const std::vector values{given[column::steric],
                           given[column::eta],
                           coulomb_constant * given[column::charge_i] * given[column::charge_j],
                           inverse(column::lambda1),
                           given[column::dipole],
                           inverse(column::lambda4),
                           given[column::dispersion]};
  const PairResult<double> end = potential_from<VashishtaPair<double>, double>(values)(square(cutoff));
  const double force = end.force_over_r * cutoff;
  return {static_cast<Real>(square(cutoff)), static_cast<Real>(end.energy + force * cutoff),
          static_cast<Real>(force), static_cast<Real>(square(cutoff)),
          potential_from<VashishtaPair<Real>, Real>(values)};
}

/// Vashishta's pairs. The three-body term has the key and the cutoff.
class VashishtaPairKind final : public DerivedKind {
 public:
  VashishtaPairKind() : DerivedKind("vashishta") {}
  bool is_in(const ForcesConfig& forces) const override { return config(forces).has_value(); }
  bool has_heat_current() const override { return true; }
  double bytes_per_particle(const MemoryQuery& query) const override { return 2 * query.position_bytes; }

  TermNeeds needs(const ForcesConfig& /*forces*/) const override {
    return short_range_needs(ListUse::pairs, EvaluationOrder::pair);
  }

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    const TripletModel model(ThreeBodyStyle::vashishta, *config(forces), replicas.front());
    return with_real(context.precision, [&]<class Real>(Real) -> TermPointer {
      return std::make_unique<PairTerm<VashishtaPass<Real>>>(
          context, "many_body", model.map.of_type.size(), [&](size_t first, size_t second) {
            // Both ends of a pair must have the same bits.
            return vashishta_pair<Real>(model.pair_of(std::min(first, second), std::max(first, second)),
                                        context.units.coulomb_constant);
          });
    });
  }

 private:
  const std::optional<ThreeBodyConfig>& config(const ForcesConfig& forces) const {
    return forces.term<std::optional<ThreeBodyConfig>>(key());
  }
};

}  // namespace

void add_three_body_terms(TermKinds& kinds) {
  kinds.push_back(std::make_unique<ThreeBodyTermKind>(ThreeBodyStyle::sw, "sw", "Stillinger-Weber."));
  kinds.push_back(std::make_unique<ThreeBodyTermKind>(
      ThreeBodyStyle::tersoff, "tersoff", "Tersoff's bond-order potential, with or without ZBL."));
}

void add_vashishta_terms(TermKinds& kinds) {
  kinds.push_back(std::make_unique<ThreeBodyTermKind>(
      ThreeBodyStyle::vashishta, "vashishta", "Vashishta's potential, for oxides and semiconductors."));
  kinds.push_back(std::make_unique<VashishtaPairKind>());
}

}  // namespace mote
