// The variants that one IntegratorKind takes from another file.
#pragma once

#include "sim/integrators/common/integrator.hpp"

namespace mote {

std::unique_ptr<Integrator> make_minimizer(const StageContext& context);
std::unique_ptr<Integrator> make_block_leapfrog(const StageContext& context);

/// ias15 or whfast for many replicas at once.
std::unique_ptr<Integrator> make_orbit_ensemble(const StageContext& context);

}  // namespace mote
