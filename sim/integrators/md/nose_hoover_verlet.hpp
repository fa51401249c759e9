#pragma once

#include "sim/integrators/md/couplings.hpp"
#include "sim/integrators/md/verlet.hpp"

namespace mote {

/// Returns Verlet's method with the chain inside its plain step, or null if anything but a slow Nose-Hoover
/// chain acts between the steps.
std::unique_ptr<Verlet> make_nose_hoover_verlet(Couplings& couplings, double dt);

}  // namespace mote
