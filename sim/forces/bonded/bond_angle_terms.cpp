#include <fmt/format.h>

#include "kernels/bonded/bonded_forces.hpp"
#include "sim/base/precision.hpp"
#include "sim/base/rotation.hpp"
#include "sim/config/pair_styles.hpp"
#include "sim/forces/bonded/bonded_kind.hpp"
#include "sim/forces/bonded/bonded_term.hpp"

namespace mote {
namespace {

template <class Real>
AnglePotential<Real> angle_potential(size_t style, const std::array<double, 4>& values) {
  return {static_cast<AngleStyle>(style), static_cast<Real>(values[0]),
          static_cast<Real>(radians_of(values[1])), static_cast<Real>(values[2]),
          static_cast<Real>(values[3])};
}

double bond_length(const State& state, std::span<const int32_t> ends) {
  return norm(state.box.shortest(state.position[ends[0]] - state.position[ends[1]]));
}

bool is_fene(const BondedType& type) { return static_cast<BondStyle>(type.style) == BondStyle::fene; }

void check_fene_cores(const ForcesConfig& forces, const std::vector<BondedType>& types) {
  const bool has_core = std::any_of(types.begin(), types.end(), [](const BondedType& type) {
    return is_fene(type) && type.values[2].largest() > 0;
  });
  const bool has_repulsion = std::any_of(forces.pairs.begin(), forces.pairs.end(), [](const auto& pair) {
    return pair && !info_of(pair->style).is_soft;
  });
  if (!has_core || !has_repulsion) return;
  if (!forces.special || !forces.special->has_lj) {
    throw KeyError("forces.special",
                   "say whether the 1-3 and 1-4 pairs of these FENE chains repel: Kremer and Grest's need "
                   "special: {lj: [0, 1, 1]}, and [0, 0, 0] leaves them out");
  }
  if (forces.special->lj[0] != 0 && !forces.special->count_twice) {
    throw KeyError(
        "forces.special",
        "a FENE bond includes the repulsive core, and this lets bonded pairs feel the pair term too, "
        "so the core counts twice; use lj: [0, 1, 1], give the bond epsilon: 0, or set count_twice: true");
  }
}

template <class Real>
class BondTerm final : public BondedTerm<ApplyBonds, BondPotential, BondEnd, Real> {
 public:
  BondTerm(const TermContext& context, const std::vector<BondedType>& types, const BondedList& flexible,
           const System& system)
      : BondedTerm<ApplyBonds, BondPotential, BondEnd, Real>(context, "bond", types, ends_of(flexible),
                                                             bond_potential<Real>),
        types_(types),
        system_(system) {}

  std::string explain_blow_up(const State& state, int32_t tag) const override {
    const BondedList& bonds = system_.topology.bonds;
    for (size_t bond = 0; bond < bonds.size(); ++bond) {
      const BondedType& type = types_[bonds.type[bond]];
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
  std::vector<BondedType> types_;
  const System& system_;
};

TermSummary describe_bonds(const ForcesConfig& forces, const System& system) {
  const BondedList bonds = system.flexible_bonds();
  const std::vector<BondedType> types = resolve_interactions(forces.bonds.value(), bond_styles(), bonds);
  check_values_are_used(*forces.bonds, types, bond_styles(), bonds);
  check_fene_cores(forces, types);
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
  return {describe_interactions(types, bond_styles(), bonds)};
}

TermPointer make_bonds(const TermContext& context, const BondedConfig& config, const System& system) {
  const BondedList bonds = system.molecule_templates().flexible_bonds();
  const std::vector<BondedType> types = resolve_interactions(config, bond_styles(), bonds);
  return with_real(context.precision, [&]<class Real>(Real) -> TermPointer {
    return std::make_unique<BondTerm<Real>>(context, types, bonds, system);
  });
}

TermSummary describe_angles(const BondedConfig& config, const System& system) {
  const BondedList angles = system.flexible_angles();
  const std::vector<BondedType> types = resolve_interactions(config, angle_styles(), angles);
  check_values_are_used(config, types, angle_styles(), angles);
  return {describe_interactions(types, angle_styles(), angles)};
}

TermPointer make_angles(const TermContext& context, const BondedConfig& config, const System& system) {
  const BondedList angles = system.molecule_templates().flexible_angles();
  const std::vector<BondedType> types = resolve_interactions(config, angle_styles(), angles);
  ByTagTable<Angle>::Entries entries;
  for (size_t angle = 0; angle < angles.size(); ++angle) {
    for (const int32_t tag : angles[angle])
      entries.push_back({tag, {angles[angle][0], angles[angle][1], angles[angle][2], angles.type[angle]}});
  }
  return with_real(context.precision, [&]<class Real>(Real) -> TermPointer {
    return std::make_unique<BondedTerm<ApplyAngles, AnglePotential, Angle, Real>>(
        context, "angle", types, entries, angle_potential<Real>);
  });
}

class BondTermKind final : public BondedKind<&ForcesConfig::bonds, &Topology::bonds> {
 public:
  BondTermKind() : BondedKind("bond", 32) {}

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    return make_bonds(context, *forces.bonds, replicas.front());
  }

 private:
  TermSummary describe_parameters(const ForcesConfig& forces, const System& system) const override {
    return describe_bonds(forces, system);
  }
};

class AngleTermKind final : public BondedKind<&ForcesConfig::angles, &Topology::angles> {
 public:
  AngleTermKind() : BondedKind("angle", 48) {}

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    return make_angles(context, *forces.angles, replicas.front());
  }

 private:
  TermSummary describe_parameters(const ForcesConfig& forces, const System& system) const override {
    return describe_angles(*forces.angles, system);
  }
};

}  // namespace

void add_bond_and_angle_terms(TermKinds& kinds) {
  kinds.push_back(std::make_unique<BondTermKind>());
  kinds.push_back(std::make_unique<AngleTermKind>());
}

}  // namespace mote
