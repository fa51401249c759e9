#pragma once

#include "sim/base/vectors.hpp"
#include "sim/forces/bonded/bonded_table.hpp"
#include "sim/forces/term/term_bases.hpp"
#include "sim/state/by_tag_table.hpp"
#include "sim/state/step_table.hpp"

namespace mote {

/// Any term of bonds, angles or torsions.
template <template <class> class Apply, template <class> class Potential, class Item, class Real>
class BondedTerm : public ShortRangeTerm<Real> {
 public:
  /// This is given a type whose ramps have been evaluated.
  using Make = Potential<Real> (*)(const BondedType& type);

  BondedTerm(const TermContext& context, const std::string& name, const std::vector<BondedType>& types,
             const typename ByTagTable<Item>::Entries& entries, Make make)
      : ShortRangeTerm<Real>(context, name),
        interactions_(context.device, context.particles.entries(), entries),
        potentials_(context.device, std::ranges::any_of(types, &BondedType::changes),
                    [types, make, span = context.ramps](int64_t step) {
                      return mapped(types, [&](const BondedType& type) {
                        return type.changes() ? make(type.at(span.share(step))) : make(type);
                      });
                    }) {}

  bool ramps() const override { return potentials_.changes(); }
  void plan(int64_t first_step, int32_t queued_steps) override { potentials_.plan(first_step, queued_steps); }

  void queue(const ForceRequest& request) override {
    this->device().for_each(
        request.abort_flag, this->count(),
        Apply<Real>{interactions_.view(), this->context().particles.index_of_tag(),
                    potentials_.row(request.queued_step).data(), this->output_for(request)});
  }

 private:
  ByTagTable<Item> interactions_;
  StepTable<Potential<Real>> potentials_;
};

template <class Real>
Real value_of(const BondedType& type, std::string_view name) {
  return static_cast<Real>(type[name].from);
}

template <class Real>
BondPotential<Real> bond_potential(const BondedType& type) {
  const BondStyle style = type.style == "fene"            ? BondStyle::fene
                          : type.style == "one_four_pair" ? BondStyle::one_four_pair
                          : type.style == "gromos"        ? BondStyle::gromos
                                                          : BondStyle::harmonic;
  return {style, value_of<Real>(type, "k"), value_of<Real>(type, "r0"), value_of<Real>(type, "epsilon"),
          value_of<Real>(type, "sigma")};
}

inline ByTagTable<BondEnd>::Entries ends_of(const BondedList& bonds) {
  ByTagTable<BondEnd>::Entries entries;
  for (size_t bond = 0; bond < bonds.size(); ++bond) {
    for (const int end : {0, 1})
      entries.push_back({bonds[bond][end], {bonds[bond][1 - end], bonds.type[bond]}});
  }
  return entries;
}

}  // namespace mote
