// The methods that make_integrator() picks from.
#pragma once

#include "sim/integrators/integrator.hpp"

namespace mote {

struct StageContext {
  Engine& engine;
  const Config& config;
  const StageConfig& stage;
  StageClock clock;
};

std::unique_ptr<Integrator> make_verlet_stage(const StageContext& context);
std::unique_ptr<Integrator> make_minimizer(const StageContext& context);
std::unique_ptr<Integrator> make_block_leapfrog(const StageContext& context);
std::unique_ptr<Integrator> make_hermite(const StageContext& context);
std::unique_ptr<Integrator> make_ias15(const StageContext& context);
std::unique_ptr<Integrator> make_whfast(const StageContext& context);

}  // namespace mote
