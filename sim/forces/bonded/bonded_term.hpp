#pragma once

#include "sim/forces/term/short_range_term.hpp"
#include "sim/parameters/bonded_table.hpp"
#include "sim/state/by_tag_table.hpp"
#include "sim/state/step_table.hpp"

namespace mote {

/// Any term of bonds, angles or torsions.
template <template <class> class Apply, template <class> class Potential, class Item, class Real>
class BondedTerm : public ShortRangeTerm<Real> {
 public:
  /// From a type's style and its values at one moment.
  using Make = Potential<Real> (*)(size_t style, const std::array<double, 4>& values);

  BondedTerm(const TermContext& context, const std::string& name, const std::vector<BondedType>& types,
             const typename ByTagTable<Item>::Entries& entries, Make make)
      : ShortRangeTerm<Real>(context, name),
        interactions_(context.device, context.particles.entries(), entries),
        potentials_(context.device, any_changes(types), [types, make, span = context.ramps](int64_t step) {
          std::vector<Potential<Real>> row;
          for (const BondedType& type : types) {
            std::array<double, 4> values{};
            for (size_t k = 0; k < values.size(); ++k) values[k] = type.values[k].at(span.share(step));
            row.push_back(make(type.style, values));
          }
          return row;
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
  static bool any_changes(const std::vector<BondedType>& types) {
    return std::any_of(types.begin(), types.end(), [](const BondedType& type) {
      return std::any_of(type.values.begin(), type.values.end(),
                         [](const Ramp& value) { return value.changes(); });
    });
  }

  ByTagTable<Item> interactions_;
  StepTable<Potential<Real>> potentials_;
};

template <class Real>
BondPotential<Real> bond_potential(size_t style, const std::array<double, 4>& values) {
  const auto value = [&](size_t k) { return static_cast<Real>(values[k]); };
  return {static_cast<BondStyle>(style), value(0), value(1), value(2), value(3)};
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
