#include "sim/config/pair_styles.hpp"

#include "kernels/pair/potential_registry.hpp"
#include "sim/formula/parser.hpp"

namespace mote {
namespace {

/// The styles must be in the order of PairStyle.
template <template <class> class... Registered>
std::vector<PairStyleInfo> styles_with(PotentialList<Registered...> /*registry*/) {
  const std::vector lennard_jones = {PairParameter::well_depth(), PairParameter::diameter()};
  return {
      {"lj", "Lennard-Jones", "4 epsilon ((sigma / r)^12 - (sigma / r)^6).", lennard_jones, {"lj/cut"}},
      {"wca", "WCA", "Lennard-Jones up to its minimum at 2^(1/6) sigma, raised by epsilon.", lennard_jones},
      {.key = "dpd",
       .title = "DPD",
       .help = "a repulsion a (1 - r / cutoff), with drag and noise that hold a temperature.",
       .parameters = {{"a", "The force at no distance.", 1, -1},
                      {"gamma", "The drag at no distance.", 1, -2, 1, PairParameter::Range::not_negative}},
       .lammps_names = {"dpd"},
       .is_soft = true},
      {"table", "Tabulated", "energies and forces from a LAMMPS table file."},
      {"formula", "Formula", "any expression in r."},
      Registered<double>::info()...};
}

const std::vector<PairStyleInfo>& all_pair_styles() {
  static const std::vector<PairStyleInfo> all = styles_with(RegisteredPotentials{});
  return all;
}

}  // namespace

size_t pair_style_count() { return all_pair_styles().size(); }

const PairStyleInfo& info_of(PairStyle style) { return all_pair_styles().at(static_cast<size_t>(style)); }

std::vector<PairParameter> parameters_of(const PairConfig& config) {
  if (config.style != PairStyle::formula || config.energy.empty()) return info_of(config.style).parameters;
  std::vector<PairParameter> parameters;
  for (const std::string& name : parse_formula(config.energy).parameters)
    parameters.push_back({name, "In the deck's units."});
  return parameters;
}

std::string energy_name(PairStyle style) { return style == PairStyle::lj ? "vdw" : info_of(style).key; }

const PairConfig* vdw_term_of(const ForcesConfig& forces) {
  for (const std::optional<PairConfig>& pair : forces.pairs) {
    if (pair && info_of(pair->style).mixes()) return &*pair;
  }
  return nullptr;
}

}  // namespace mote
