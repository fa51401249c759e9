#include <fmt/format.h>

#include <algorithm>

#include "sim/forces/pair_styles.hpp"
#include "sim/forces/pair_table.hpp"
#include "sim/forces/terms.hpp"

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

std::vector<std::string> doubtful_tables(const PairConfig& config, const PairTable& used) {
  std::vector<std::string> warnings;
  if (config.style != PairStyle::table) return warnings;
  for (const auto& entry : config.file.contents().tables) {
    const auto is_it = [&](const PairTable::Pair& pair) { return pair.table == &entry.second; };
    if (std::none_of(used.pairs.begin(), used.pairs.end(), is_it) || !contradicts_itself(entry.second))
      continue;
    warnings.push_back(
        fmt::format("forces.table: the forces of {} are not -dE/dr of its energies, so energy will not be "
                    "conserved; check their sign and unit",
                    entry.first));
  }
  return warnings;
}

}  // namespace

TermSummary describe_pairs(const PairConfig& config, const System& system) {
  const PairTable table = resolve_pairs(config, system);
  if (config.style == PairStyle::formula) check_formula(config, table);
  const auto mixed =
      std::count_if(table.pairs.begin(), table.pairs.end(), [](auto pair) { return pair.mixed; });
  const char* rule = config.mixing == Mixing::geometric ? "geometric" : "arithmetic";
  const char* ending = config.force_shift   ? ", force-shifted"
                       : config.switch_from ? ", switched"
                       : config.shift       ? ", shifted"
                                            : "";
  return {fmt::format("{}, cutoff {:g}{}{}{}", info_of(config.style).title, table.cutoff, ending,
                      config.tail ? ", tail correction" : "",
                      mixed > 0 ? fmt::format(", {} of the type pairs by {} mixing", mixed / 2, rule) : ""),
          table.cutoff, doubtful_tables(config, table)};
}

}  // namespace mote
