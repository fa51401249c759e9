#include "sim/forces/bonded/site_term.hpp"
#include "sim/forces/term/term_bases.hpp"
#include "sim/molecules/site_table.hpp"
#include "sim/neighbors/neighbor_lists.hpp"
#include "sim/state/by_tag_table.hpp"

namespace mote {

namespace {

template <class Real>
class SiteTerm final : public ShortRangeTerm<Real> {
 public:
  SiteTerm(const TermContext& context, const SiteTable& table)
      : ShortRangeTerm<Real>(context, ""),
        rules_(context.device, table.rules),
        of_site_(context.device, context.particles.entries(),
                 mapped(table.constructions,
                        [](const SiteConstruction& one) { return std::pair(one.site, one); })),
        of_parent_(context.device, context.particles.entries(), by_parent(table)) {
    this->key = "virtual sites";
  }

  void queue(const ForceRequest& request) override {
    const Particles& particles = this->context().particles;
    if (particles.ranks() != nullptr)
      request.lists->order().domain()->refresh(FieldList().add(particles.view().acceleration));
    const ForceOutput<Real> output = this->output_for(request);
    this->device().for_each(
        request.abort_flag, this->count(),
        SpreadSiteForces<Real>{of_parent_.view(), particles.index_of_tag(), rules_.data(), output});
    this->device().for_each(request.abort_flag, this->count(),
                            ClearSiteForces<Real>{particles.view(), output.energy_virials});
  }

  void place_sites(AbortFlag abort_flag, const AnyDisplacementTest& lists,
                   const BoxStep* box_steps) const override {
    const Particles& particles = this->context().particles;
    this->device().for_each(
        abort_flag, this->count(),
        PlaceSites<Real>{abort_flag, particles.view(), of_site_.view(), particles.index_of_tag(),
                         rules_.data(), box_steps, std::get<DisplacementTest<Real>>(lists)});
  }

 private:
  static ByTagTable<SiteConstruction>::Entries by_parent(const SiteTable& table) {
    ByTagTable<SiteConstruction>::Entries entries;
    for (const SiteConstruction& construction : table.constructions) {
      for (const int32_t& tag : construction.parents) {
        if (&*std::ranges::find(construction.parents, tag) == &tag) entries.emplace_back(tag, construction);
      }
    }
    return entries;
  }

  Buffer<SiteRule> rules_;
  ByTagTable<SiteConstruction> of_site_, of_parent_;
};

}  // namespace

TermPointer make_site_term(const TermContext& context, const System& system) {
  return make_in_precision<SiteTerm>(context, SiteTable(system.molecule_templates()));
}

}  // namespace mote
