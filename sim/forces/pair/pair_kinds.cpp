#include <fmt/format.h>

#include <set>

#include "sim/config/pair_styles.hpp"
#include "sim/forces/pair/pair_terms.hpp"
#include "sim/forces/term/kind_bases.hpp"
#include "sim/parameters/special_pairs.hpp"

namespace mote {
namespace {

/// A purely repulsive term reaches only the nearest neighbours. Its lists are short and its steps long, so a
/// skin wider than usual pays.
double least_radius_for(const PairConfig& config, const PairTable& table) {
  if (info_of(config.style).is_soft) return 1.5 * table.cutoff;
  double sigma = 0;
  for (size_t pair = 0; pair < table.pairs.size() && info_of(config.style).mixes(); ++pair)
    sigma = std::max(sigma, table.values_of(pair)[1].largest());
  return 1.9 * std::min(sigma, table.cutoff);
}

/// Forces must contradict energies over most of the table, since a steep repulsion may be sampled coarsely.
bool contradicts_itself(const PairTableFile::Table& table) {
  int64_t balance = 0;
  for (size_t k = 1; k < table.distance.size(); ++k) {
    const double fall = table.energy[k - 1] - table.energy[k];
    const double work =
        (table.force[k - 1] + table.force[k]) / 2 * (table.distance[k] - table.distance[k - 1]);
    if (fall != 0) balance += std::abs(fall - work) > 0.25 * (std::abs(fall) + std::abs(work)) ? 1 : -1;
  }
  return balance > 0;
}

void check_tables(const PairConfig& config, const PairTable& used) {
  const PairTableFile& file = config.file.contents();
  with_key("forces.table.units", [&] { file.units.energy_unit(config.units); });
  std::set<const PairTableFile::Table*> in_use;
  for (const PairTable::Pair& pair : used.pairs) in_use.insert(pair.table);
  for (const auto& [keyword, table] : file.tables) {
    if (config.trust || !in_use.contains(&table) || !contradicts_itself(table)) continue;
    throw KeyError(
        "forces.table",
        fmt::format("the forces of {} are not -dE/dr of its energies; check their sign and unit, or "
                    "say which column to go by, with trust: energy or trust: force",
                    keyword));
  }
}

class PairTermKind final : public TermKind {
 public:
  explicit PairTermKind(PairStyle style)
      : TermKind({.key = info_of(style).key,
                  .place = KeyPlace::deck_and_stages,
                  .source = "pair_coefficients",
                  .column = energy_name(style)}),
        style_(style) {}

  void declare(Section& section, ForcesConfig& forces) const override {
    declare_pair_term(section, style_, forces.pair(style_));
  }
  bool is_in(const ForcesConfig& forces) const override { return forces.pair(style_).has_value(); }
  void replace(ForcesConfig& forces, const ForcesConfig& of_stage) const override {
    forces.pair(style_) = of_stage.pair(style_);
  }
  /// LJ-PME reads the partners of special pairs to correct their forces.
  void list_partners(const ForcesConfig& forces, const System& system, const AddPartner& add) const override {
    if (forces.pair(style_)->method != VdwMethod::pme) return;
    for_each_special_pair(system, {}, 3,
                          [&](int32_t tag, int32_t other, PairFactors /*factors*/) { add(tag, other); });
  }
  std::vector<std::optional<Element>> elements(const ForcesConfig& /*forces*/,
                                               const System& /*system*/) const override {
    return {};
  }
  double bytes_per_particle(const MemoryQuery& /*query*/) const override { return 0; }

  std::vector<std::filesystem::path*> files(ForcesConfig& forces) const override {
    if (style_ != PairStyle::table) return {};
    return {&forces.pair(style_)->file.path};
  }

  bool has_heat_current() const override { return true; }

  TermNeeds needs(const ForcesConfig& forces) const override {
    return {.family = TermFamily::molecular,
            .lists = ListUse::pairs,
            .momentum = MomentumChange::none,
            .order = EvaluationOrder::pair,
            .reads_first_box = false,
            .obstacle_to_batching = "",
            .obstacle_to_dividing = "",
            .obstacle_to_two_dimensions =
                forces.pair(style_)->tail ? "the `tail` correction is for three dimensions" : ""};
  }

  bool has_tail(const ForcesConfig& forces) const override { return forces.pair(style_)->tail; }

  TermSummary describe(const ForcesConfig& forces, const System& system,
                       const Units& /*units*/) const override {
    const PairConfig& config = *forces.pair(style_);
    const PairTable table = resolve_pairs(config, system);
    if (config.style == PairStyle::formula) check_formula(config, table);
    if (config.style == PairStyle::table) check_tables(config, table);
    if (config.method == VdwMethod::pme &&
        (!system.state.box.fully_periodic() || table.changes() || !shared_cutoff(table)))
      throw KeyError(
          key_of(config) + ".method",
          "pme needs a box that is periodic along x, y and z, one cutoff for all pairs, and no ramp");
    const auto mixed = std::ranges::count_if(table.pairs, &PairTable::Pair::mixed);
    const char* rule = table.mixing == Mixing::geometric ? "geometric" : "arithmetic";
    const char* ending = config.force_shift   ? ", force-shifted"
                         : config.switch_from ? ", switched"
                         : config.shift       ? ", shifted"
                                              : "";
    return {
        fmt::format("{}, cutoff {:g}{}{}{}", info_of(config.style).title, table.cutoff, ending,
                    config.tail                       ? ", tail correction"
                    : config.method == VdwMethod::pme ? ", and PME beyond"
                                                      : "",
                    mixed > 0 ? fmt::format(", {} of the type pairs by {} mixing", mixed / 2, rule) : "")};
  }

  TermReach reach(const ForcesConfig& forces, const System& system) const override {
    const PairConfig& pair = *forces.pair(style_);
    const PairTable table = resolve_pairs(pair, system);
    return {table.cutoff, key_of(pair) + ".cutoff", least_radius_for(pair, table)};
  }

  /// A pair or a file may give another cutoff than the term's.
  std::optional<TermReach> reach_in_deck(const ForcesConfig& forces) const override {
    const PairConfig& pair = *forces.pair(style_);
    const auto has_own = [](const PairEntryConfig& entry) { return entry.cutoff.has_value(); };
    if (!pair.cutoff || pair.partial || std::ranges::any_of(pair.coefficients, has_own)) return std::nullopt;
    return TermReach{*pair.cutoff, key_of(pair) + ".cutoff"};
  }

  void adopt_confirmations(ForcesConfig& forces, const ForcesConfig& later, UnitSystem units) const override {
    PairConfig& own = *forces.pair(style_);
    const PairConfig& given = *later.pair(style_);
    if (own.mixing.value_or(Mixing::arithmetic) == given.mixing.value_or(Mixing::arithmetic))
      own.mixing = given.mixing;
    if (!own.file_style) own.file_style = given.file_style;
    if (own.file_cutoffs.value_or(true) == given.file_cutoffs.value_or(true))
      own.file_cutoffs = given.file_cutoffs;
    adopt_units(own.units, given.units, units);
  }

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    const PairConfig& pair = *forces.pair(style_);
    if (style_ == PairStyle::lj && coulomb_includes_vdw(forces, replicas.front())) return nullptr;
    if (style_ == PairStyle::wca || (style_ == PairStyle::lj && !pair.force_shift && !pair.switch_from))
      return make_lennard_jones(context, pair, replicas);
    return style_ == PairStyle::formula ? make_formula(context, pair, replicas.front())
                                        : make_any_potential(context, pair, replicas);
  }

 private:
  PairStyle style_;
};

}  // namespace

bool coulomb_includes_vdw(const ForcesConfig& forces, const System& system) {
  // The type takes the lowest bits of the charge.
  constexpr int32_t most_types = 128;
  const std::optional<PairConfig>& lj = forces.pair(PairStyle::lj);
  const auto sweeps_charges = [&](const TermKind* kind) {
    return kind->label.source.value == "charges" && kind->needs(forces).lists != ListUse::none;
  };
  if (!lj || lj->force_shift || std::ranges::none_of(kinds_in(forces), sweeps_charges)) return false;
  const PairTable table = resolve_pairs(*lj, system);
  return table.types <= most_types && !table.changes() && shared_cutoff(table);
}

void add_pair_terms(TermKinds& kinds) {
  for (size_t style = 0; style < pair_style_count(); ++style)
    kinds.push_back(std::make_unique<PairTermKind>(static_cast<PairStyle>(style)));
}

}  // namespace mote
