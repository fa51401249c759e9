// Dihedrals and impropers, and the pair energy that a CHARMM dihedral adds between its ends.
#include <fmt/format.h>

#include <map>

#include "kernels/bonded/bonded_forces.hpp"
#include "sim/base/precision.hpp"
#include "sim/base/rotation.hpp"
#include "sim/forces/bonded/bonded_kind.hpp"
#include "sim/forces/bonded/bonded_term.hpp"
#include "sim/forces/bonded/one_four_pairs.hpp"
#include "sim/forces/term/kind_bases.hpp"
#include "sim/parameters/pair_table.hpp"
#include "sim/parameters/special_pairs.hpp"

namespace mote {
namespace {

const BondedStyles::Parameter wave_height{"k", "The height, or for a harmonic improper the stiffness.", 1};
const BondedStyles::Parameter wave_count{"n", "The number of waves in a turn.",    0, 0, 0,
                                         100, BondedStyles::Parameter::Kind::count};
const BondedStyles::Parameter wave_phase{"d",
                                         "The phase in degrees; for the styles with d cos(n phi), 1 or -1."};

const BondedStyles::Parameter fourier_terms{
    "m",
    "For fourier: the number of terms, each of which a file gives as k, n and d.",
    0,
    0,
    1,
    most_torsion_waves,
    BondedStyles::Parameter::Kind::count};
const BondedStyles::Style fourier_style{"fourier", {"m"}, true};

const BondedStyles& dihedral_styles() {
  static const BondedStyles styles{"dihedral",
                                   {{"opls", {"k1", "k2", "k3", "k4"}},
                                    {"charmm", {"k", "n", "d", "weight"}},
                                    {"periodic", {"k", "n", "d"}},
                                    {"harmonic", {"k", "d", "n"}},
                                    {"charmmfsw", {"k", "n", "d", "weight"}},
                                    {"ryckaert_bellemans", {"c0", "c1", "c2", "c3", "c4", "c5"}},
                                    fourier_style},
                                   {wave_height,
                                    wave_count,
                                    wave_phase,
                                    {"weight", "For charmm: the share of its ends' pair energy that it adds.",
                                     0, 0, 0, 1, BondedStyles::Parameter::Kind::constant},
                                    {"k1", "For opls.", 1},
                                    {"k2", "For opls.", 1},
                                    {"k3", "For opls.", 1},
                                    {"k4", "For opls.", 1},
                                    {"c0", "For ryckaert_bellemans.", 1},
                                    {"c1", "For ryckaert_bellemans.", 1},
                                    {"c2", "For ryckaert_bellemans.", 1},
                                    {"c3", "For ryckaert_bellemans.", 1},
                                    {"c4", "For ryckaert_bellemans.", 1},
                                    {"c5", "For ryckaert_bellemans.", 1},
                                    fourier_terms}};
  return styles;
}

const BondedStyles& improper_styles() {
  static const BondedStyles styles{
      "improper",
      {{"harmonic", {"k", "chi0"}},
       {"periodic", {"k", "n", "d"}},
       {"cvff", {"k", "d", "n"}},
       {"signed", {"k", "chi0"}},
       fourier_style},
      {wave_height,
       wave_count,
       wave_phase,
       {"chi0", "For harmonic and signed: the angle at rest, in degrees.", 0, 0, -180, 180},
       fourier_terms}};
  return styles;
}

template <class Real>
typename TorsionPotential<Real>::Wave wave_of(double k, double n, double degrees) {
  const double phase = radians_of(n < 0 ? -degrees : degrees);
  return {static_cast<Real>(k), static_cast<Real>(std::cos(phase)), static_cast<Real>(std::sin(phase)),
          static_cast<int32_t>(std::abs(n))};
}

/// A signed style is k (1 + d cos(n phi)). The other styles with one wave are k (1 + cos(n phi - d)).
bool has_sign(const BondedType& type) {
  return type.style == "cvff" || (type.style == "harmonic" && type.values.size() == 3);
}

/// The energy is the sum of c_n cos^n(phi - 180 degrees), and each power of a cosine is a sum of waves.
template <class Real>
TorsionPotential<Real> ryckaert_bellemans_potential(const BondedType& type) {
  const auto c = [&](int n) { return type["c" + std::to_string(n)].from * (n % 2 == 0 ? 1 : -1); };
  const std::array<double, 5> heights = {c(1) + 3 * c(3) / 4 + 5 * c(5) / 8, (c(2) + c(4)) / 2,
                                         c(3) / 4 + 5 * c(5) / 16, c(4) / 8, c(5) / 16};
  double constant = c(0) + c(2) / 2 + 3 * c(4) / 8;
  TorsionPotential<Real> sum{};
  for (int n = 1; n <= 5; ++n) {
    const double height = heights.at(n - 1);
    constant -= height;
    if (height != 0) sum.waves.at(sum.wave_count++) = wave_of<Real>(height, n, 0);
  }
  sum.waves.at(sum.wave_count++) = wave_of<Real>(constant / 2, 0, 0);
  return sum;
}

template <class Real>
TorsionPotential<Real> fourier_potential(std::span<const double> table) {
  TorsionPotential<Real> sum{};
  for (; !table.empty(); table = table.subspan(3))
    sum.waves.at(sum.wave_count++) = wave_of<Real>(table[0], table[1], table[2]);
  return sum;
}

template <class Real>
TorsionPotential<Real> torsion_potential(const BondedType& type) {
  if (type.style == "fourier") return fourier_potential<Real>(type.table);
  if (type.style == "ryckaert_bellemans") return ryckaert_bellemans_potential<Real>(type);
  const double d = type["d"].from;
  if (has_sign(type)) return {1, {wave_of<Real>(type["k"].from, type["n"].from, d < 0 ? 180 : 0)}};
  if (type.style == "harmonic" || type.style == "signed")
    return {0,
            {},
            value_of<Real>(type, "k"),
            static_cast<Real>(radians_of(type["chi0"].from)),
            type.style == "signed"};
  if (type.style != "opls") return {1, {wave_of<Real>(type["k"].from, type["n"].from, d)}};
  TorsionPotential<Real> sum{};
  for (int n = 1; n <= 4; ++n) {
    const double k = type["k" + std::to_string(n)].from;
    if (k != 0) sum.waves[sum.wave_count++] = wave_of<Real>(k / 2, n, n % 2 == 0 ? 180 : 0);
  }
  return sum;
}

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

/// 1-4 forces come from CHARMM's weights or from `special`, and every force field has its own factors.
void check_one_four_pairs(const ForcesConfig& forces, const System& system) {
  if (!forces.has_pairs() && !forces.uses("charges")) return;
  const std::vector<OneFourPair> weighted = one_four_pairs_of(forces, system);
  const bool has_weights = !weighted.empty();
  if (has_weights && forces.pair(PairStyle::lj) && ramps_one_four_pairs(*forces.pair(PairStyle::lj))) {
    throw KeyError(
        "forces.lj",
        "the ends of CHARMM dihedrals cannot follow a ramp; ramp only entries of coefficients that "
        "have epsilon14 and sigma14");
  }
  const Topology& topology = system.molecule_templates().topology;
  const ListedPairs listed(topology);
  const auto is_listed = [&](const OneFourPair& pair) { return listed.contains(pair.first, pair.last); };
  if (std::ranges::any_of(weighted, is_listed))
    throw KeyError("forces.dihedrals",
                   "the ends of a dihedral with a weight are also a special pair of the system, so they "
                   "would count twice");
  bool are_all_listed = true;
  for (size_t k = 0; k < topology.dihedrals.size(); ++k)
    are_all_listed &= is_listed({topology.dihedrals[k][0], topology.dihedrals[k][3], 0});
  if (!has_weights && !forces.special && !are_all_listed && !system.has_force_field &&
      !forces.uses("one_four_pairs")) {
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

TermPointer make_one_four_pairs(const TermContext& context, std::span<const OneFourPair> pairs,
                                const PairConfig& lennard_jones, const System& system) {
  const PairTable table = resolve_pairs(lennard_jones, system);
  std::map<std::tuple<size_t, double, bool>, int32_t> known;
  std::vector<BondedType> types;
  BondedList ends;
  const std::vector<int32_t>& type_of = system.molecule_templates().type;
  for (const OneFourPair& pair : pairs) {
    const size_t index = table.index(type_of[pair.first], type_of[pair.last]);
    const auto [entry, is_new] = known.try_emplace({index, pair.weight, pair.is_shifted}, types.size());
    const PairTable::Pair& own = table.pairs[index];
    if (is_new) {
      // This is the constant by which CHARMM's force switch lowers every pair inside it.
      const double ratio =
          pair.is_shifted
              ? std::pow(square(own.sigma14) / (lennard_jones.switch_from.value_or(own.cutoff) * own.cutoff),
                         3)
              : 0;
      const double epsilon = pair.weight * own.epsilon14;
      types.push_back(
          {"one_four_pair",
           {{"epsilon", epsilon}, {"sigma", own.sigma14}, {"k", 4 * epsilon * ratio * (ratio - 1)}}});
    }
    ends.type.push_back(entry->second);
    ends.members.insert(ends.members.end(), {pair.first, pair.last});
  }
  return with_real(context.precision, [&]<class Real>(Real) -> TermPointer {
    return std::make_unique<BondedTerm<OneFourForces<Real>>>(context, "vdw", types, ends_of(ends),
                                                             bond_potential<Real>);
  });
}

/// Says what is wrong with values that are each in range, or returns nothing.
std::string fault_of(const BondedType& type) {
  if (type.style == "harmonic" && std::min(type["chi0"].from, type["chi0"].to) < 0)
    return "has a negative chi0, which only the style signed can have";
  if (type.style != "fourier") return "";
  if (type["m"].from > most_torsion_waves || static_cast<double>(type.table.size()) != 3 * type["m"].from)
    return fmt::format("needs k, n and d for each of its m terms, of which it can have {}",
                       most_torsion_waves);
  for (size_t k = 1; k < type.table.size(); k += 3) {
    if (type.table[k] != std::round(type.table[k])) return "has an n that is not a whole number";
    if (std::abs(type.table[k]) > wave_count.most) return fmt::format("has an n beyond {}", wave_count.most);
  }
  return "";
}

class TorsionTermKind final : public BondedKind {
 public:
  TorsionTermKind(const BondedStyles& styles, const char* help) : BondedKind(styles, help, 80, false) {}

 private:
  void check(const Interactions& torsions, const ForcesConfig& forces, const System& system) const override {
    for (const int32_t index : torsions.list.used_types()) {
      const BondedType& type = torsions.types[index];
      if (const std::string fault = fault_of(type); !fault.empty())
        throw KeyError("forces." + key(), fmt::format("type {} {}", torsions.list.type_names[index], fault));
      if (!has_sign(type) || (std::abs(type["d"].from) == 1 && !type["d"].changes())) continue;
      throw KeyError("forces." + key(),
                     fmt::format("in the style {}, d is 1 or -1, but type {} has {:g}", type.style,
                                 torsions.list.type_names[index], type["d"].from));
    }
    if (&styles() == &dihedral_styles()) check_one_four_pairs(forces, system);
  }

  TermPointer make_term(const TermContext& context, const Interactions& torsions,
                        const System& /*system*/) const override {
    ByTagTable<Torsion>::Entries entries;
    for (size_t torsion = 0; torsion < torsions.list.size(); ++torsion) {
      const std::span<const int32_t> tags = torsions.list[torsion];
      for (const int32_t tag : tags)
        entries.push_back({tag, {{tags[0], tags[1], tags[2], tags[3]}, torsions.list.type[torsion]}});
    }
    return with_real(context.precision, [&]<class Real>(Real) -> TermPointer {
      return std::make_unique<BondedTerm<TorsionForces<Real>>>(context, styles().noun, torsions.types,
                                                               entries, torsion_potential<Real>);
    });
  }
};

/// The Lennard-Jones forces between the ends of CHARMM's dihedrals.
class OneFourTermKind final : public DerivedKind {
 public:
  OneFourTermKind() : DerivedKind("dihedrals") {}
  bool is_in(const ForcesConfig& forces) const override {
    return forces.pair(PairStyle::lj) && bonded_config(forces, "dihedral");
  }
  double bytes_per_particle(const MemoryQuery& /*query*/) const override { return 0; }

  TermNeeds needs(const ForcesConfig& /*forces*/) const override {
    return {.family = TermFamily::molecular,
            .lists = ListUse::none,
            .momentum = MomentumChange::none,
            .order = EvaluationOrder::bonded,
            .reads_first_box = false,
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
  if (!bonded_config(forces, "dihedral")) return {};
  const Interactions dihedrals(dihedral_styles(), forces, system.molecule_templates());
  std::vector<OneFourPair> pairs;
  for (size_t dihedral = 0; dihedral < dihedrals.list.size(); ++dihedral) {
    const BondedType& type = dihedrals.types[dihedrals.list.type[dihedral]];
    const double weight = type["weight"].from;
    if (weight > 0)
      pairs.push_back(
          {dihedrals.list[dihedral][0], dihedrals.list[dihedral][3], weight, type.style == "charmmfsw"});
  }
  return pairs;
}

void add_torsion_terms(TermKinds& kinds) {
  kinds.push_back(std::make_unique<TorsionTermKind>(dihedral_styles(), "Forces that twist its dihedrals."));
  kinds.push_back(std::make_unique<TorsionTermKind>(improper_styles(),
                                                    "Forces that keep its impropers flat, or chiral."));
  kinds.push_back(std::make_unique<OneFourTermKind>());
}

}  // namespace mote
