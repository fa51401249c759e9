#include "sim/run/simulation.hpp"

namespace mote {
namespace {

std::vector<System> copies_of_several(const std::vector<std::shared_ptr<const System>>& systems) {
  std::vector<System> copies;
  for (size_t k = 0; k < systems.size() && systems.size() > 1; ++k) copies.push_back(*systems[k]);
  return copies;
}

}  // namespace

Simulation::Simulation(Device& device, std::vector<Config> configs,
                       const std::vector<std::shared_ptr<const System>>& systems,
                       const EngineOptions& options)
    : configs_(std::move(configs)),
      lone_system_(systems.size() == 1 ? systems.front() : nullptr),
      systems_(copies_of_several(systems)),
      engine_(device, lone_system_ ? std::span(lone_system_.get(), 1) : std::span<const System>(systems_),
              configs_.front().forces, units_of(configs_.front().units), options),
      loop_(engine_, configs_) {}

void Simulation::prepare() {
  if (!std::exchange(is_prepared_, true)) loop_.prepare();
}

bool Simulation::run(RunListener& listener, RunExtent extent) {
  prepare();
  return loop_.run(listener, extent);
}

void Simulation::add_stage(StageConfig stage) {
  std::vector<StageConfig>& stages = configs_.front().run;
  if (stages.size() == stages.capacity()) {
    outgrown_stages_ = std::exchange(stages, {});
    stages.reserve(2 * outgrown_stages_.size());
    stages.assign(outgrown_stages_.begin(), outgrown_stages_.end());
  }
  stages.push_back(std::move(stage));
}

State Simulation::state(int32_t replica) const {
  engine_.gather(false);
  State state = engine_.state(replica);
  state.step = progress(replica).now().step;
  state.time = progress(replica).now().time;
  return state;
}

void Simulation::set_states(std::span<const State> states) {
  loop_.set_states(states);
  is_prepared_ = true;
}

}  // namespace mote
