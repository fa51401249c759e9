#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numbers>
#include <set>

#include "kernels/ops/force_registry.hpp"
#include "sim/by_tag_table.hpp"
#include "sim/forces/link_table.hpp"
#include "sim/forces/short_range_term.hpp"
#include "sim/forces/terms.hpp"
#include "sim/phase_table.hpp"
#include "sim/precision.hpp"

namespace mote {
namespace {

template <class Real>
void set_potential(BondPotential<Real>& potential, const LinkType& type, double share) {
  const auto value = [&](size_t k) { return static_cast<Real>(type.values[k].at(share)); };
  potential = {static_cast<BondStyle>(type.style), value(0), value(1), value(2), value(3)};
}

template <class Real>
void set_potential(AnglePotential<Real>& potential, const LinkType& type, double share) {
  potential = {static_cast<AngleStyle>(type.style), static_cast<Real>(type.values[0].at(share)),
               static_cast<Real>(type.values[1].at(share) * std::numbers::pi / 180)};
}

bool any_changes(const std::vector<LinkType>& types) {
  return std::any_of(types.begin(), types.end(), [](const LinkType& type) {
    return std::any_of(type.values.begin(), type.values.end(),
                       [](const Ramp& value) { return value.changes(); });
  });
}

template <template <class> class Apply, template <class> class Potential, class Item, class Real>
class LinkTerm : public ShortRangeTerm<Real> {
 public:
  LinkTerm(const TermContext& context, const std::string& name, const std::vector<LinkType>& types,
           const typename ByTagTable<Item>::Entries& entries)
      : ShortRangeTerm<Real>(context, name),
        links_(context.device, context.particles.per_replica(), entries),
        potentials_(context.device, any_changes(types), [types, span = context.ramps](int64_t step) {
          std::vector<Potential<Real>> row(types.size());
          for (size_t type = 0; type < types.size(); ++type)
            set_potential(row[type], types[type], span.share(step));
          return row;
        }) {}

  bool ramps() const override { return potentials_.changes(); }
  void plan(int64_t first_step, int32_t phases) override { potentials_.plan(first_step, phases); }

  void queue_pass(int /*pass*/, const ForceRequest& request) override {
    this->device().apply_force(request.gate, this->count(),
                               Apply<Real>{links_.view(), this->context().particles.index_of_tag(),
                                           potentials_.row(request.phase).data(), this->output_for(request)});
  }

 private:
  ByTagTable<Item> links_;
  PhaseTable<Potential<Real>> potentials_;
};

double bond_length(const State& state, std::span<const int32_t> ends) {
  return norm(state.box.shortest(state.position[ends[0]] - state.position[ends[1]]));
}

bool is_fene(const LinkType& type) { return static_cast<BondStyle>(type.style) == BondStyle::fene; }

template <class Real>
class BondTerm final : public LinkTerm<ApplyBonds, BondPotential, BondEnd, Real> {
 public:
  BondTerm(const TermContext& context, const std::vector<LinkType>& types, const System& system)
      : LinkTerm<ApplyBonds, BondPotential, BondEnd, Real>(context, "bond", types,
                                                           ends_of(system.topology.bonds)),
        types_(types),
        system_(system) {}

  std::string explain_blow_up(const State& state, int32_t tag) const override {
    const Links& bonds = system_.topology.bonds;
    for (size_t bond = 0; bond < bonds.size(); ++bond) {
      const LinkType& type = types_[bonds.type[bond]];
      if ((bonds[bond][0] != tag && bonds[bond][1] != tag) || !is_fene(type)) continue;
      const double length = bond_length(state, bonds[bond]);
      const double limit = type.values[1].at(this->context().ramps.share(state.step));
      if (length > 0.98 * limit)
        return fmt::format("its FENE bond to particle {} is {:.6g} long, and r0 is {:g}",
                           system_.id[bonds[bond][0] + bonds[bond][1] - tag], length, limit);
    }
    return "";
  }

 private:
  static ByTagTable<BondEnd>::Entries ends_of(const Links& bonds) {
    ByTagTable<BondEnd>::Entries entries;
    for (size_t bond = 0; bond < bonds.size(); ++bond) {
      for (const int end : {0, 1})
        entries.push_back({bonds[bond][end], {bonds[bond][1 - end], bonds.type[bond]}});
    }
    return entries;
  }

  std::vector<LinkType> types_;
  const System& system_;
};

std::string describe_links(const std::vector<LinkType>& types, const LinkStyles& styles, const Links& links) {
  std::set<std::string> names;
  for (const int32_t type : std::set(links.type.begin(), links.type.end()))
    names.insert(styles.names[types[type].style]);
  return fmt::format("{} {}s, {}", links.size(), styles.noun, fmt::join(names, " and "));
}

}  // namespace

TermSummary describe_bonds(const ForcesConfig& forces, const System& system) {
  const Links& bonds = system.topology.bonds;
  const std::vector<LinkType> types = resolve_links(forces.bonds.value(), bond_styles(), bonds);
  TermSummary summary{describe_links(types, bond_styles(), bonds)};
  const bool has_core = std::any_of(types.begin(), types.end(), [](const LinkType& type) {
    return is_fene(type) && type.values[2].largest() > 0;
  });
  const bool has_repulsion = std::any_of(forces.pairs.begin(), forces.pairs.end(), [](const auto& pair) {
    return pair && pair->style != PairStyle::soft;
  });
  if (has_core && has_repulsion && forces.special_factors()[0] != 0) {
    summary.warnings.emplace_back(
        "a FENE bond includes the repulsive core, and forces.special lets bonded pairs feel the pair term "
        "too, so "
        "the core counts twice; use special: {lj: [0, 1, 1]}, or give the bond epsilon: 0");
  }
  if (has_core && has_repulsion && !forces.special) {
    summary.warnings.emplace_back(
        "forces.special is left out, so 1-3 and 1-4 pairs do not repel; Kremer and Grest's chains need "
        "special: {lj: [0, 1, 1]}");
  }
  const Box& box = system.state.box;
  for (size_t bond = 0; bond < bonds.size(); ++bond) {
    for (int axis = 0; axis < 3; ++axis) {
      const double length =
          std::max(bond_length(system.state, bonds[bond]), types[bonds.type[bond]].values[1].largest());
      if (box.periodic(axis) && length >= box.size[axis] / 2) {
        throw KeyError("forces.bonds",
                       fmt::format("the bond of particles {} and {} can be {:.4g} long, which is half the "
                                   "box or more; replicate the system",
                                   system.id[bonds[bond][0]], system.id[bonds[bond][1]], length));
      }
    }
  }
  return summary;
}

TermPointer make_bonds(const TermContext& context, const LinksConfig& config, const System& system) {
  const std::vector<LinkType> types = resolve_links(config, bond_styles(), system.topology.bonds);
  return with_real(context.precision, [&]<class Real>(Real) -> TermPointer {
    return std::make_unique<BondTerm<Real>>(context, types, system);
  });
}

TermSummary describe_angles(const LinksConfig& config, const System& system) {
  const Links& angles = system.topology.angles;
  return {describe_links(resolve_links(config, angle_styles(), angles), angle_styles(), angles)};
}

TermPointer make_angles(const TermContext& context, const LinksConfig& config, const System& system) {
  const Links& angles = system.topology.angles;
  const std::vector<LinkType> types = resolve_links(config, angle_styles(), angles);
  ByTagTable<Angle>::Entries entries;
  for (size_t angle = 0; angle < angles.size(); ++angle) {
    for (const int32_t tag : angles[angle])
      entries.push_back({tag, {angles[angle][0], angles[angle][1], angles[angle][2], angles.type[angle]}});
  }
  return with_real(context.precision, [&]<class Real>(Real) -> TermPointer {
    return std::make_unique<LinkTerm<ApplyAngles, AnglePotential, Angle, Real>>(context, "angle", types,
                                                                                entries);
  });
}

}  // namespace mote
