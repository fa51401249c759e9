#include "kernels/manybody/embedding/adp.hpp"
#include "sim/forces/manybody/center_term.hpp"
#include "sim/forces/manybody/eam_tables.hpp"
#include "sim/forces/term/kind_bases.hpp"

namespace mote {
namespace {

struct AdpConfig {
  PotentialFile<AdpFile> file;
  Named<std::string> elements;
  std::optional<UnitSystem> units;
  bool extrapolate = false;
};

void declare(Section& s, AdpConfig& c) {
  s.key("file", c.file, "A setfl file, with the dipole and quadrupole functions at its end.").required();
  declare_elements(s, c.elements);
  declare_potential_units(s, c.units);
  s.key("extrapolate", c.extrapolate, extrapolate_help);
}

struct AdpChoice {
  AdpChoice(const AdpConfig& config, const System& system)
      : file(*with_key("forces.adp.file", [&] { return &config.file.contents(); })),
        energy_unit(with_key("forces.adp.units", [&] { return file.units.energy_unit(config.units); })),
        map(with_key("forces.adp.elements",
                     [&] { return map_elements(config.elements, file.elements, system); })) {}

  const AdpFile& file;
  double energy_unit;
  ElementMap map;
};

template <class Real>
class AdpTerm final : public ScatteringTerm<Real> {
 public:
  AdpTerm(const TermContext& context, const AdpChoice& model, bool extrapolates)
      : ScatteringTerm<Real>(context, model.file.cutoff, model.map),
        tables_(context, model.file, model.map, model.energy_unit, extrapolates, "adp"),
        dipole_(context.device, cubics_of_roots(model, model.file.dipole)),
        quadrupole_(context.device, cubics_of_roots(model, model.file.quadrupole)) {}

  std::optional<RangeExcess> range_excess(int32_t replica) const override {
    return tables_.range_excess(replica);
  }
  std::string warning() const override { return tables_.warning(); }

 private:
  /// The squares of these functions are energies.
  static std::vector<Cubic<Real>> cubics_of_roots(const AdpChoice& model,
                                                  const std::vector<std::vector<double>>& tables) {
    return EamTableSpace<Real>::cubics(tables, model.map, model.file.elements.size(),
                                       std::sqrt(model.energy_unit));
  }

  void differentiate(const ForceRequest& request, int32_t count) override {
    this->device().for_each(
        request.abort_flag, count,
        DifferentiateAdp<Real>{this->centers(), tables_.tables(), dipole_.data(), quadrupole_.data(),
                               tables_.range(), this->context().particles.view()});
  }

  EamTableSpace<Real> tables_;
  Buffer<Cubic<Real>> dipole_, quadrupole_;
};

class AdpTermKind final : public ManyBodyKind<AdpConfig> {
 public:
  AdpTermKind()
      : ManyBodyKind("adp", "The angular-dependent potential.", ListUse::many_body_with_ghosts,
                     EvaluationOrder::by_neighbor) {}

  std::vector<std::filesystem::path*> files(ForcesConfig& forces) const override {
    return {&edit(forces)->file.path};
  }

  void adopt_confirmations(ForcesConfig& forces, const ForcesConfig& later,
                           UnitSystem /*units*/) const override {
    edit(forces)->extrapolate = config(later)->extrapolate;
  }

  TermSummary describe(const ForcesConfig& forces, const System& system,
                       const Units& /*units*/) const override {
    const AdpChoice model(*config(forces), system);
    return {
        fmt::format("ADP for {}, cutoff {:g}", model.map.names_in(model.file.elements), model.file.cutoff)};
  }

  TermReach reach(const ForcesConfig& forces, const System& system) const override {
    return {AdpChoice(*config(forces), system).file.cutoff, "forces.adp"};
  }

  std::vector<std::optional<Element>> elements(const ForcesConfig& forces,
                                               const System& system) const override {
    const AdpChoice model(*config(forces), system);
    return model.map.spread(mapped(indices_below(model.file.elements.size()), [&](int32_t place) {
      return Element{model.file.elements[place], model.file.masses[place]};
    }));
  }

  double bytes_per_particle(const MemoryQuery& query) const override {
    return ScatteringTerm<float>::bytes_per_particle(query);
  }

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    const AdpConfig& adp = *config(forces);
    return make_in_precision<AdpTerm>(context, AdpChoice(adp, replicas.front()), adp.extrapolate);
  }
};

}  // namespace

void add_adp_term(TermKinds& kinds) { kinds.push_back(std::make_unique<AdpTermKind>()); }

}  // namespace mote
