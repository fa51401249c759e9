#pragma once

#include <bit>
#include "kernels/core/buffer.hpp"
#include "kernels/electrostatics/vdw_law.hpp"
#include "sim/forces/pair/vdw_switches.hpp"
#include "sim/parameters/pair_table.hpp"

namespace mote {

/// Holds the Lennard-Jones coefficients for the charged loops. The table has at least one type more than the
/// system, which feels nothing, or else has a power of two of them.
template <class Real>
class VdwTable {
 public:
  enum class Size { power_of_two, with_blank };

  /// With no config, the law is that of no force.
  VdwTable(Device& device, const System& system, const PairConfig* config, Size size) : table_(device) {
    const PairTable pairs = config != nullptr ? resolve_pairs(*config, system) : PairTable{};
    law_.types = size == Size::with_blank ? pairs.types + 1
                                          : static_cast<int32_t>(std::bit_ceil<uint32_t>(pairs.types));
    std::vector<VdwPair<Real>> table(square(law_.types));
    feels_.resize(law_.types);
    for (int32_t a = 0; a < pairs.types; ++a) {
      for (int32_t b = 0; b < pairs.types; ++b) {
        const auto [epsilon, sigma] = pairs.first_vdw(a, b);
        table[a * law_.types + b] = {LennardJones<Real>::with(epsilon, sigma)};
        if (epsilon != 0 && sigma != 0) feels_[a] = true;
      }
    }
    table_ = {device, table};
    law_.table = table_.data();
    if (config != nullptr) take_ending(*config, shared_cutoff(pairs).value());
  }

  const VdwLaw<Real>& law() const { return law_; }
  /// Returns the law with no pair within its cutoff.
  VdwLaw<Real> no_law() const { return {.table = law_.table, .types = law_.types}; }
  bool feels(int32_t type) const { return type < law_.types && feels_[type]; }

 private:
  void take_ending(const PairConfig& config, double cutoff) {
    law_.cutoff2 = law_.switch2 = static_cast<Real>(square(cutoff));
    law_.shift6 = static_cast<Real>(config.shift ? std::pow(cutoff, -6) : 0);
    if (config.has_vdw_switch()) {
      law_.ending =
          config.switch_style == SwitchStyle::gromacs_force ? VdwEnding::force_switch : VdwEnding::any_switch;
      const VdwSwitch<Real>& ending = law_.any_switch = vdw_switch_of<Real>(config, cutoff);
      law_.force_switch = {ending.twelve.cubic / 12, ending.twelve.quartic / 12, ending.six.cubic / 6,
                           ending.six.quartic / 6};
    } else if (config.switch_from) {
      law_.ending = VdwEnding::energy_switch;
      law_.switch2 = static_cast<Real>(square(*config.switch_from));
      law_.per_switch_width = static_cast<Real>(1 / (square(cutoff) - square(*config.switch_from)));
    }
  }

  Buffer<VdwPair<Real>> table_;
  VdwLaw<Real> law_;
  std::vector<bool> feels_;
};

}  // namespace mote
