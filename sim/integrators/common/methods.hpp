// The methods that make_integrator() picks from.
#pragma once

#include "sim/integrators/common/integrator.hpp"

namespace mote {

std::unique_ptr<Integrator> make_verlet_stage(const StageContext& context);
std::unique_ptr<Integrator> make_minimizer(const StageContext& context);
std::unique_ptr<Integrator> make_block_leapfrog(const StageContext& context);
std::unique_ptr<Integrator> make_hermite(const StageContext& context);
std::unique_ptr<Integrator> make_ias15(const StageContext& context);
std::unique_ptr<Integrator> make_whfast(const StageContext& context);
/// ias15 or whfast for many replicas at once.
std::unique_ptr<Integrator> make_orbit_ensemble(const StageContext& context);

}  // namespace mote
