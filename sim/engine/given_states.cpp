// How an engine takes a state from outside.
#include "kernels/scripting/exchange.hpp"
#include "sim/base/precision.hpp"
#include "sim/engine/engine.hpp"
#include "sim/molecules/site_table.hpp"

namespace mote {

bool Engine::has_box_of(const State& state, int32_t replica) const {
  const Box& now = particles_->box(replica);
  return state.box.origin == now.origin &&
         UpperTriangular::edges_of(state.box) == UpperTriangular::edges_of(now);
}

void Engine::check_states(std::span<const State> states) const {
  const auto fits = [&](const State& state) {
    return std::ssize(state.position) == system().size() && state.velocity.size() == state.position.size() &&
           state.box.boundary == system().state.box.boundary;
  };
  if (ranks_ != nullptr) throw std::invalid_argument("a state cannot be set on several ranks");
  if (states.size() != replicas_.size() || !std::ranges::all_of(states, fits))
    throw std::invalid_argument(
        "each replica needs a state with its own number of particles and periodic axes");
  for (int32_t replica = 0; replica < std::ssize(states); ++replica) {
    if (!has_box_of(states[replica], replica) &&
        (any_term(forces_, &TermNeeds::reads_first_box) || forces_.background))
      throw std::invalid_argument("a term is tied to the box, so the box cannot be replaced");
  }
}

bool Engine::keeps_terms_for(std::span<const State> states) const {
  return states.size() == 1 && lists_ && !lists_->needs_repairs() && !boxes_change_ && !has_sites_ &&
         failures_.empty() && has_box_of(states.front(), 0);
}

void Engine::set_states(std::span<const State> states) {
  check_states(states);
  if (keeps_terms_for(states)) return move_within_lists(states.front());
  failures_.clear();
  std::vector<State> placed;
  if (system().topology.has_sites()) placed.assign(states.begin(), states.end());
  for (State& state : placed) SiteTable(system()).place(state);
  particles_->load(
      [&](int32_t replica) -> const State& { return placed.empty() ? states[replica] : placed[replica]; });
  set_forces(ForcesConfig(forces_), ramps_);
}

void Engine::move_within_lists(const State& state) {
  const Buffer<Vec3d> positions(device_, state.position);
  const Buffer<Vec3d> velocities(device_, state.velocity);
  const AbortFlag abort_flag = begin_batch(0);
  with_real(precision_, [&]<class Real>(Real) {
    device_.for_each(abort_flag, particles_->count(),
                     ImportMotion<Real>{abort_flag, particles_->view(), positions.data(), velocities.data(),
                                        lists_->order().watch<Real>(position_buffer()), list_cutoff()});
  });
  end_batch();
}

}  // namespace mote
