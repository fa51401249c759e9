#include "sim/forces/pair_styles.hpp"

#include "sim/formula/parser.hpp"

namespace mote {

const PairStyleInfo& info_of(PairStyle style) {
  using Mean = PairParameter::Mean;
  using Range = PairParameter::Range;
  static const PairParameter epsilon{"epsilon",           "The depth of the well.", 1, 0, 0,
                                     Range::not_negative, Mean::geometric};
  static const PairParameter sigma{
      "sigma", "Where the potential crosses zero.", 0, 1, 0, Range::not_negative, Mean::by_rule};
  static const std::array<PairStyleInfo, pair_styles> all = {{
      {"lj", "Lennard-Jones", "4 epsilon ((sigma / r)^12 - (sigma / r)^6).", {epsilon, sigma}, "lj/"},
      {"wca",
       "WCA",
       "Lennard-Jones up to its minimum at 2^(1/6) sigma, raised by epsilon.",
       {epsilon, sigma}},
      {"mie",
       "Mie",
       "C epsilon ((sigma / r)^n - (sigma / r)^m), with C such that the well is epsilon deep.",
       {epsilon,
        sigma,
        {"n", "The repulsive exponent.", 0, 0, 0, Range::positive, Mean::by_rule},
        {"m", "The attractive exponent, below n.", 0, 0, 0, Range::positive, Mean::by_rule}},
       "mie/"},
      {"morse",
       "Morse",
       "depth (exp(-2 alpha (r - r0)) - 2 exp(-alpha (r - r0))).",
       {{"depth", "Of the well.", 1},
        {"alpha", "Its stiffness.", 0, -1, 0, Range::positive},
        {"r0", "Its place.", 0, 1}},
       "morse"},
      {"buckingham",
       "Buckingham",
       "A exp(-r / rho) - C / r^6.",
       {{"A", "The repulsion.", 1},
        {"rho", "Its range.", 0, 1, 0, Range::positive},
        {"C", "The dispersion.", 1, 6}},
       "buck"},
      {"yukawa",
       "Yukawa",
       "A exp(-kappa r) / r.",
       {{"A", "The strength.", 1, 1},
        {"kappa", "The inverse screening length.", 0, -1, 0, Range::not_negative}}},
      {"soft",
       "Soft",
       "a (1 + cos(pi r / cutoff)), for pushing overlapping particles apart.",
       {{"a", "Half the barrier.", 1}},
       "soft"},
      {"gaussian",
       "Gaussian",
       "epsilon exp(-r^2 / (2 sigma^2)).",
       {{"epsilon", "The height.", 1}, {"sigma", "The width.", 0, 1, 0, Range::positive}}},
      {"dpd",
       "DPD",
       "a repulsion a (1 - r / cutoff), with drag and noise that hold a temperature.",
       {{"a", "The force at no distance.", 1, -1},
        {"gamma", "The drag at no distance.", 1, -2, 1, Range::not_negative}},
       "dpd"},
      {"table", "Tabulated", "energies and forces from a LAMMPS table file."},
      {"formula", "Formula", "any expression in r."},
  }};
  return all.at(static_cast<size_t>(style));
}

std::vector<PairParameter> parameters_of(const PairConfig& config) {
  if (config.style != PairStyle::formula || config.energy.empty()) return info_of(config.style).parameters;
  std::vector<PairParameter> parameters;
  for (const std::string& name : parse_formula(config.energy).parameters)
    parameters.push_back({name, "In the deck's units."});
  return parameters;
}

std::string energy_name(PairStyle style) { return style == PairStyle::lj ? "vdw" : info_of(style).key; }

}  // namespace mote
