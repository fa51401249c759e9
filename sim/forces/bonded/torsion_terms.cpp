// Dihedrals and impropers, and the pair energy that a CHARMM dihedral adds between its ends.
#include <fmt/format.h>

#include <map>

#include "kernels/bonded/bonded_forces.hpp"
#include "sim/base/precision.hpp"
#include "sim/base/rotation.hpp"
#include "sim/forces/bonded/bonded_kind.hpp"
#include "sim/forces/bonded/bonded_term.hpp"
#include "sim/forces/bonded/one_four_pairs.hpp"
#include "sim/parameters/pair_table.hpp"

namespace mote {
namespace {

enum class TorsionKind { dihedral, improper };

// In the order of their BondedStyles.
enum class DihedralStyle { opls, charmm, periodic, harmonic };
enum class ImproperStyle { harmonic, periodic, cvff };

template <class Real>
typename TorsionPotential<Real>::Wave wave_of(double k, double n, double degrees) {
  return {static_cast<Real>(k), static_cast<Real>(n), static_cast<Real>(degrees / 180)};
}

/// k (1 + cos(n phi - d)), or if `is_signed` k (1 + d cos(n phi)), whose values come as k, d, n.
template <class Real>
TorsionPotential<Real> one_wave(const std::array<double, 4>& values, bool is_signed) {
  return {1,
          {is_signed ? wave_of<Real>(values[0], values[2], values[1] < 0 ? 180 : 0)
                     : wave_of<Real>(values[0], values[1], values[2])}};
}

template <class Real>
TorsionPotential<Real> dihedral_potential(size_t index, const std::array<double, 4>& values) {
  const auto style = static_cast<DihedralStyle>(index);
  if (style != DihedralStyle::opls) return one_wave<Real>(values, style == DihedralStyle::harmonic);
  TorsionPotential<Real> sum{};
  for (int n = 1; n <= 4; ++n) {
    if (values[n - 1] != 0)
      sum.waves[sum.wave_count++] = wave_of<Real>(values[n - 1] / 2, n, n % 2 == 0 ? 180 : 0);
  }
  return sum;
}

template <class Real>
TorsionPotential<Real> improper_potential(size_t index, const std::array<double, 4>& values) {
  const auto style = static_cast<ImproperStyle>(index);
  if (style != ImproperStyle::harmonic) return one_wave<Real>(values, style == ImproperStyle::cvff);
  return {0, {}, static_cast<Real>(values[0]), static_cast<Real>(radians_of(values[1]))};
}

struct Torsions {
  Torsions(TorsionKind kind, const ForcesConfig& forces, const System& system)
      : is_proper(kind == TorsionKind::dihedral),
        styles(is_proper ? dihedral_styles() : improper_styles()),
        interactions(is_proper ? system.topology.dihedrals : system.topology.impropers),
        types(resolve_interactions((is_proper ? forces.dihedrals : forces.impropers).value(), styles,
                                   interactions)) {}

  bool is_proper;
  const BondedStyles& styles;
  const BondedList& interactions;
  std::vector<BondedType> types;
};

/// The epsilon and sigma of a CHARMM dihedral's ends cannot follow a ramp.
bool ramps_one_four_pairs(const PairConfig& lennard_jones) {
  const auto changes = [](const std::vector<std::optional<Ramp>>& values) {
    return std::ranges::any_of(values,
                               [](const std::optional<Ramp>& value) { return value && value->changes(); });
  };
  return changes(lennard_jones.values) ||
         std::ranges::any_of(lennard_jones.coefficients, [&](const PairEntryConfig& entry) {
           return changes(entry.values) && !(entry.epsilon14 && entry.sigma14);
         });
}

/// They come from CHARMM's weights or from `special`, and every force field has its own factors.
void check_one_four_pairs(const ForcesConfig& forces, const System& system) {
  if (!forces.has_pairs() && !forces.coulomb) return;
  const bool has_weights = !one_four_pairs_of(forces, system).empty();
  if (has_weights && forces.pair(PairStyle::lj) && ramps_one_four_pairs(*forces.pair(PairStyle::lj))) {
    throw KeyError(
        "forces.lj",
        "the ends of CHARMM dihedrals cannot follow a ramp; ramp only entries of coefficients that "
        "have epsilon14 and sigma14");
  }
  if (!has_weights && !forces.special) {
    throw KeyError(
        "forces.special",
        "these dihedrals do not supply the 1-4 pairs, so say how those interact. AMBER has special: "
        "{lj: [0, 0, 0.5], coulomb: [0, 0, 0.8333333]}, OPLS has 0.5 for both, and zeros leave them out");
  }
  if (has_weights && forces.special && forces.special->lj.z + forces.special->coulomb.z > 0 &&
      !forces.special->count_twice) {
    throw KeyError(
        "forces.special",
        "CHARMM dihedrals add their ends' pair energy, and this lets 1-4 pairs interact too, so they "
        "count twice; make its third factors 0, or the dihedrals' weights, or set count_twice: true");
  }
}

TermSummary describe_torsions(TorsionKind kind, const ForcesConfig& forces, const System& system) {
  const Torsions torsions(kind, forces, system);
  const size_t with_sign = torsions.is_proper ? static_cast<size_t>(DihedralStyle::harmonic)
                                              : static_cast<size_t>(ImproperStyle::cvff);
  for (const int32_t type : torsions.interactions.used_types()) {
    const Ramp sign = torsions.types[type].values[1];
    if (torsions.types[type].style != with_sign || (std::abs(sign.from) == 1 && !sign.changes())) continue;
    throw KeyError(
        fmt::format("forces.{}s", torsions.styles.noun),
        fmt::format("in the style {}, d is 1 or -1, but type {} has {:g}", torsions.styles.names[with_sign],
                    torsions.interactions.type_names[type], sign.from));
  }
  check_values_are_used((torsions.is_proper ? forces.dihedrals : forces.impropers).value(), torsions.types,
                        torsions.styles, torsions.interactions);
  if (torsions.is_proper) check_one_four_pairs(forces, system);
  return {describe_interactions(torsions.types, torsions.styles, torsions.interactions)};
}

TermPointer make_torsions(const TermContext& context, TorsionKind kind, const ForcesConfig& forces,
                          const System& system) {
  const Torsions torsions(kind, forces, system.molecule_templates());
  ByTagTable<Torsion>::Entries entries;
  for (size_t interaction = 0; interaction < torsions.interactions.size(); ++interaction) {
    const std::span<const int32_t> tags = torsions.interactions[interaction];
    for (const int32_t tag : tags)
      entries.push_back(
          {tag, {{tags[0], tags[1], tags[2], tags[3]}, torsions.interactions.type[interaction]}});
  }
  return with_real(context.precision, [&]<class Real>(Real) -> TermPointer {
    return std::make_unique<BondedTerm<ApplyTorsions, TorsionPotential, Torsion, Real>>(
        context, torsions.styles.noun, torsions.types, entries,
        torsions.is_proper ? dihedral_potential<Real> : improper_potential<Real>);
  });
}

TermPointer make_one_four_pairs(const TermContext& context, std::span<const OneFourPair> pairs,
                                const PairConfig& lennard_jones, const System& system) {
  const PairTable table = resolve_pairs(lennard_jones, system);
  std::map<std::pair<size_t, double>, int32_t> known;
  std::vector<BondedType> types;
  BondedList ends;
  const std::vector<int32_t>& type_of = system.molecule_templates().type;
  for (const OneFourPair& pair : pairs) {
    const size_t index = table.index(type_of[pair.first], type_of[pair.last]);
    const auto [entry, is_new] = known.try_emplace({index, pair.weight}, types.size());
    const PairTable::Pair& cores = table.pairs[index];
    if (is_new)
      types.push_back({static_cast<size_t>(BondStyle::one_four_pair),
                       {0, 0, pair.weight * cores.epsilon14, cores.sigma14}});
    ends.type.push_back(entry->second);
    ends.members.insert(ends.members.end(), {pair.first, pair.last});
  }
  return with_real(context.precision, [&]<class Real>(Real) -> TermPointer {
    return std::make_unique<BondedTerm<ApplyBonds, BondPotential, BondEnd, Real>>(
        context, "vdw", types, ends_of(ends), bond_potential<Real>);
  });
}

class DihedralTermKind final : public BondedKind<&ForcesConfig::dihedrals, &Topology::dihedrals> {
 public:
  DihedralTermKind() : BondedKind("dihedral", 80) {}

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    return make_torsions(context, TorsionKind::dihedral, forces, replicas.front());
  }

 private:
  TermSummary describe_parameters(const ForcesConfig& forces, const System& system) const override {
    return describe_torsions(TorsionKind::dihedral, forces, system);
  }
};

class ImproperTermKind final : public BondedKind<&ForcesConfig::impropers, &Topology::impropers> {
 public:
  ImproperTermKind() : BondedKind("improper", 80) {}

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    return make_torsions(context, TorsionKind::improper, forces, replicas.front());
  }

 private:
  TermSummary describe_parameters(const ForcesConfig& forces, const System& system) const override {
    return describe_torsions(TorsionKind::improper, forces, system);
  }
};

/// The Lennard-Jones forces between the ends of CHARMM's dihedrals. The dihedrals' own kind does the rest for
/// them.
class OneFourTermKind final : public TermKind {
 public:
  std::string key() const override { return "dihedrals"; }
  bool is_in(const ForcesConfig& forces) const override {
    return forces.dihedrals && forces.pair(PairStyle::lj);
  }
  void replace(ForcesConfig& /*forces*/, const ForcesConfig& /*of_stage*/) const override {}
  std::vector<std::string> energy_names(const ForcesConfig& /*forces*/) const override { return {}; }
  std::vector<std::filesystem::path*> files(ForcesConfig& /*forces*/) const override { return {}; }
  TermReach reach(const ForcesConfig& /*forces*/, const System& /*system*/) const override { return {}; }
  void list_partners(const ForcesConfig& /*forces*/, const System& /*system*/,
                     const AddPartner& /*add*/) const override {}
  std::vector<std::optional<Element>> elements(const ForcesConfig& /*forces*/,
                                               const System& /*system*/) const override {
    return {};
  }
  TermSummary describe(const ForcesConfig& /*forces*/, const System& /*system*/,
                       const Units& /*units*/) const override {
    return {};
  }
  double bytes_per_particle(const MemoryQuery& /*query*/) const override { return 0; }

  TermNeeds needs(const ForcesConfig& /*forces*/) const override {
    return {.family = TermFamily::molecular,
            .lists = ListUse::none,
            .momentum = MomentumChange::none,
            .order = EvaluationOrder::bonded,
            .obstacle_to_batching = "",
            .obstacle_to_dividing = "",
            .obstacle_to_two_dimensions = ""};
  }

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    const std::vector<OneFourPair> pairs = one_four_pairs_of(forces, replicas.front());
    return pairs.empty() ? nullptr
                         : make_one_four_pairs(context, pairs, *forces.pair(PairStyle::lj), replicas.front());
  }
};

}  // namespace

std::vector<OneFourPair> one_four_pairs_of(const ForcesConfig& forces, const System& system) {
  if (!forces.dihedrals) return {};
  const Torsions torsions(TorsionKind::dihedral, forces, system.molecule_templates());
  std::vector<OneFourPair> pairs;
  for (size_t interaction = 0; interaction < torsions.interactions.size(); ++interaction) {
    const BondedType& type = torsions.types[torsions.interactions.type[interaction]];
    if (static_cast<DihedralStyle>(type.style) == DihedralStyle::charmm && type.values[3].from > 0)
      pairs.push_back({torsions.interactions[interaction][0], torsions.interactions[interaction][3],
                       type.values[3].from});
  }
  return pairs;
}

void add_torsion_terms(TermKinds& kinds) {
  kinds.push_back(std::make_unique<DihedralTermKind>());
  kinds.push_back(std::make_unique<ImproperTermKind>());
  kinds.push_back(std::make_unique<OneFourTermKind>());
}

}  // namespace mote
