#pragma once

#include "kernels/bonded/bonded_forces.hpp"
#include "sim/base/vectors.hpp"
#include "sim/forces/bonded/bonded_table.hpp"
#include "sim/forces/term/term_bases.hpp"
#include "sim/state/by_tag_table.hpp"
#include "sim/state/step_table.hpp"

namespace mote {

/// Holds each particle's interactions of one kind, and launches their forces.
template <class Forces>
class BondedItems {
 public:
  using Table = ByTagTable<typename Forces::Item>;

  BondedItems(const TermContext& context, const typename Table::Entries& entries)
      : particles_(context.particles),
        items_(context.device, particles_.entries(), entries),
        tags_(context.device, tags_with_items(entries)) {}

  void queue(AbortFlag abort_flag, const Forces& forces,
             const ForceOutput<typename Forces::Real>& output) const {
    // The solvent has no such interactions, and needs a visit only if there is something to write.
    const bool visits_all =
        tags_.size() == 0 || !output.adds || !output.energy_virials.empty() || output.stress.with_motion;
    const std::span<const int32_t> tags = tags_.first(visits_all ? 0 : tags_.size());
    const int32_t count =
        visits_all ? particles_.count() : static_cast<int32_t>(tags.size()) * particles_.replicas();
    Device& device = particles_.device();
    device.for_each(abort_flag, count * (device.info().is_gpu ? Forces::lanes : 1),
                    ApplyBonded<Forces>{forces, items_.view(), tags, particles_.index_of_tag(), output});
  }

 private:
  /// Returns nothing where it is better to visit every particle.
  std::vector<int32_t> tags_with_items(const typename Table::Entries& entries) const {
    std::vector<bool> has_items(particles_.entries());
    for (const auto& entry : entries) has_items[entry.first] = true;
    std::vector<int32_t> tags = indices_where(has_items.size(), [&](int32_t tag) { return has_items[tag]; });
    if (particles_.ranks() != nullptr || 4 * tags.size() > 3 * has_items.size()) tags.clear();
    return tags;
  }

  const Particles& particles_;
  Table items_;
  Buffer<int32_t> tags_;
};

/// Any term of bonds, angles or torsions.
template <class Forces>
class BondedTerm : public ShortRangeTerm<typename Forces::Real> {
 public:
  using Potential = typename Forces::Potential;
  /// This is given a type whose ramps have been evaluated.
  using Make = Potential (*)(const BondedType& type);

  BondedTerm(const TermContext& context, const std::string& name, const std::vector<BondedType>& types,
             const typename BondedItems<Forces>::Table::Entries& entries, Make make)
      : ShortRangeTerm<typename Forces::Real>(context, name),
        interactions_(context, entries),
        potentials_(context.device, std::ranges::any_of(types, &BondedType::changes),
                    [types, make, span = context.ramps](int64_t step) {
                      return mapped(types, [&](const BondedType& type) {
                        return type.changes() ? make(type.at(span.share(step))) : make(type);
                      });
                    }) {}

  bool ramps() const override { return potentials_.changes(); }
  void plan(int64_t first_step, int32_t queued_steps) override { potentials_.plan(first_step, queued_steps); }

  void queue(const ForceRequest& request) override {
    interactions_.queue(request.abort_flag, {potentials_.row(request.queued_step).data()},
                        this->output_for(request));
  }

 private:
  BondedItems<Forces> interactions_;
  StepTable<Potential> potentials_;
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
