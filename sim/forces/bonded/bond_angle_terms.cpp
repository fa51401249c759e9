#include <fmt/format.h>

#include "kernels/bonded/bonded_forces.hpp"
#include "sim/base/precision.hpp"
#include "sim/base/rotation.hpp"
#include "sim/base/vectors.hpp"
#include "sim/config/pair_styles.hpp"
#include "sim/forces/bonded/bonded_kind.hpp"
#include "sim/forces/bonded/bonded_term.hpp"

namespace mote {
namespace {

template <class Real>
AnglePotential<Real> angle_potential(const BondedType& type) {
  // A type that nothing uses has no style.
  if (type.style.empty()) return {};
  const auto style = static_cast<AngleStyle>(angle_styles().find(type.style) - angle_styles().styles.data());
  const double rest = radians_of(type["theta0"].from);
  return {style, value_of<Real>(type, "k"),
          static_cast<Real>(style >= AngleStyle::cosine_squared ? std::cos(rest) : rest),
          value_of<Real>(type, "k_ub"), value_of<Real>(type, "r_ub")};
}

double bond_length(const State& state, std::span<const int32_t> ends) {
  return norm(state.box.shortest(state.position[ends[0]] - state.position[ends[1]]));
}

void check_fene_repulsion(const ForcesConfig& forces, const std::vector<BondedType>& types) {
  const bool includes_wca = std::ranges::any_of(
      types, [](const BondedType& type) { return type.style == "fene" && type["epsilon"].largest() > 0; });
  const bool has_hard_pairs = std::ranges::any_of(
      forces.pairs, [](const auto& pair) { return pair && !info_of(pair->style).is_soft; });
  if (!includes_wca || !has_hard_pairs) return;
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
class BondTerm final : public BondedTerm<BondForces<Real>> {
 public:
  BondTerm(const TermContext& context, const std::vector<BondedType>& types, const BondedList& flexible,
           const System& system)
      : BondedTerm<BondForces<Real>>(context, "bond", types, ends_of(flexible), bond_potential<Real>),
        types_(types),
        system_(system) {}

  std::string explain_blow_up(const State& state, int32_t tag) const override {
    const BondedList& bonds = system_.topology.bonds;
    for (size_t bond = 0; bond < bonds.size(); ++bond) {
      const BondedType& type = types_[bonds.type[bond]];
      if ((bonds[bond][0] != tag && bonds[bond][1] != tag) || type.style != "fene") continue;
      const double length = bond_length(state, bonds[bond]);
      const double limit = type["r0"].at(this->context().ramps.share(state.step));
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

class BondTermKind final : public BondedKind {
 public:
  BondTermKind() : BondedKind(bond_styles(), "Forces along the system's bonds.", 32, true) {}

 private:
  void check(const Interactions& bonds, const ForcesConfig& forces, const System& system) const override {
    check_fene_repulsion(forces, bonds.types);
    for (const int32_t type : bonds.list.used_types()) {
      if (bonds.types[type].style == "constraint")
        throw KeyError("forces.bonds",
                       "bonds of the style constraint need the deck's `constraints`, and cannot change from "
                       "stage to stage");
    }
    const Box& box = system.state.box;
    const auto at_rest = mapped(bonds.types, [](const BondedType& type) { return type["r0"].largest(); });
    for (size_t bond = 0; bond < bonds.list.size(); ++bond) {
      const std::span<const int32_t> ends = bonds.list[bond];
      const double length = std::max(bond_length(system.state, ends), at_rest[bonds.list.type[bond]]);
      for (int axis = 0; axis < 3; ++axis) {
        if (!box.periodic(axis) || length < box.size[axis] / 2) continue;
        throw KeyError("forces.bonds",
                       fmt::format("the bond of particles {} and {} can be {:.4g} long, which "
                                   "is half the box or more; replicate the system",
                                   system.id[ends[0]], system.id[ends[1]], length));
      }
    }
  }

  TermPointer make_term(const TermContext& context, const Interactions& bonds,
                        const System& system) const override {
    return make_in_precision<BondTerm>(context, bonds.types, bonds.list, system);
  }
};

class AngleTermKind final : public BondedKind {
 public:
  AngleTermKind() : BondedKind(angle_styles(), "Forces that bend its angles.", 48, true) {}

 private:
  void check(const Interactions& /*angles*/, const ForcesConfig& /*forces*/,
             const System& /*system*/) const override {}

  TermPointer make_term(const TermContext& context, const Interactions& angles,
                        const System& /*system*/) const override {
    ByTagTable<Angle>::Entries entries;
    for (size_t angle = 0; angle < angles.list.size(); ++angle) {
      const std::span<const int32_t> tags = angles.list[angle];
      for (const int32_t tag : tags)
        entries.push_back({tag, {tags[0], tags[1], tags[2], angles.list.type[angle]}});
    }
    return with_real(context.precision, [&]<class Real>(Real) -> TermPointer {
      return std::make_unique<BondedTerm<AngleForces<Real>>>(context, "angle", angles.types, entries,
                                                             angle_potential<Real>);
    });
  }
};

}  // namespace

const BondedStyles& bond_styles() {
  static const BondedStyles styles{"bond",
                                   {{"harmonic", {"k", "r0"}},
                                    {"fene", {"k", "r0", "epsilon", "sigma"}},
                                    {"gromos", {"k", "r0"}},
                                    {"spring", {"k", "r0"}},
                                    {"constraint", {"r0"}},
                                    {"none", {}}},
                                   {{"k", "The stiffness. harmonic has no factor 1/2.", 1, -2, 0},
                                    {"r0", "The length at rest, or for fene the longest.", 0, 1, 0},
                                    {"epsilon", "For fene: the strength of its repulsive core.", 1, 0, 0},
                                    {"sigma", "For fene: the size of that core.", 0, 1, 0}}};
  return styles;
}

// These are in the order of AngleStyle.
const BondedStyles& angle_styles() {
  static const BondedStyles styles{
      "angle",
      {{"harmonic", {"k", "theta0"}},
       {"cosine", {"k"}},
       {"charmm", {"k", "theta0", "k_ub", "r_ub"}},
       {"cosine/squared", {"k", "theta0"}},
       {"cosine/squared/restricted", {"k", "theta0"}}},
      {{"k", "The stiffness, for each radian squared. There is no factor 1/2.", 1},
       {"theta0", "For all but cosine: the angle at rest, in degrees.", 0, 0, 0, 180},
       {"k_ub", "For charmm: the stiffness of a spring between the ends.", 1, -2, 0},
       {"r_ub", "For charmm: that spring's length at rest.", 0, 1, 0}}};
  return styles;
}

void add_bond_and_angle_terms(TermKinds& kinds) {
  kinds.push_back(std::make_unique<BondTermKind>());
  kinds.push_back(std::make_unique<AngleTermKind>());
}

}  // namespace mote
