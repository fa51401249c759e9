#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/config/pair_styles.hpp"
#include "sim/forces/pair/pair_terms.hpp"
#include "sim/parameters/pair_table.hpp"

namespace mote {
namespace {

/// Over most of its length, since a steep core may be too coarsely sampled to tell.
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

}  // namespace

TermSummary describe_pairs(const PairConfig& config, const System& system) {
  const PairTable table = resolve_pairs(config, system);
  if (config.style == PairStyle::formula) check_formula(config, table);
  if (config.style == PairStyle::table) check_tables(config, table);
  const auto mixed =
      std::count_if(table.pairs.begin(), table.pairs.end(), [](auto pair) { return pair.mixed; });
  const char* rule = config.mixing == Mixing::geometric ? "geometric" : "arithmetic";
  const char* ending = config.force_shift   ? ", force-shifted"
                       : config.switch_from ? ", switched"
                       : config.shift       ? ", shifted"
                                            : "";
  return {fmt::format("{}, cutoff {:g}{}{}{}", info_of(config.style).title, table.cutoff, ending,
                      config.tail ? ", tail correction" : "",
                      mixed > 0 ? fmt::format(", {} of the type pairs by {} mixing", mixed / 2, rule) : "")};
}

}  // namespace mote
