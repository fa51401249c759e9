#pragma once

#include "kernels/pair/vdw_switch.hpp"
#include "sim/config/forces_config.hpp"

namespace mote {

/// The config must have a switch that only Lennard-Jones can have.
template <class Real>
VdwSwitch<Real> vdw_switch_of(const PairConfig& config, double cutoff) {
  const auto make = config.switch_style == SwitchStyle::charmm_force    ? VdwSwitch<Real>::charmm_force
                    : config.switch_style == SwitchStyle::gromacs_force ? VdwSwitch<Real>::gromacs_force
                                                                        : VdwSwitch<Real>::openmm;
  return make(config.switch_from.value(), cutoff);
}

}  // namespace mote
