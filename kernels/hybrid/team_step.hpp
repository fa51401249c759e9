// One team steps a small system, so one launch takes many systems through many steps.
#pragma once

#include "kernels/hybrid/massless_step.hpp"

namespace mote {

template <bool WithAdded>
class TeamStep {
 public:
  MOTE_HOST_DEVICE TeamStep(const HybridSystem& system, const GroupTeam& team)
      : system_(system), team_(team) {}

  MOTE_HOST_DEVICE void step_massive() const {
    if constexpr (WithAdded) kick_by_added(false);
    for_each_massive([&](int32_t slot) { open_step(system_, slot); });
    for_each_massive([&](int32_t slot) { meet_sources(system_, slot); });
    for_each_massive([&](int32_t slot) { enlist(system_, slot); });
    const StepSums before =
        sum_bodies([&](int32_t slot) -> const Sphere& { return system_.notes[slot].kicked; });
    drift_star_group(system_, team_, before);
    for_each_massive([&](int32_t slot) { drift_alone(system_, slot); });
    MOTE_ROLLED
    for (int32_t root = 1; root < system_.massive; ++root) {
      if (system_.notes[root].others > 0) drift_group(system_, team_, root);
    }
    const StepSums after = sum_bodies([&](int32_t slot) -> const Sphere& { return system_.bodies[slot]; });
    for_each_massive([&](int32_t slot) { land(system_, slot, after); });
    close(true);
    if constexpr (WithAdded) kick_by_added(true);
  }

  MOTE_HOST_DEVICE void step_massless() const {
    MOTE_ROLLED
    for (int32_t first = system_.massive; first < system_.count; first += GroupTeam::size) {
      const int32_t slot = first + team_.first();
      bool waits = slot < system_.count && !MasslessStep<WithAdded>(system_, slot).take_alone();
      for (int32_t next = 0; (next = team_.smallest(waits ? slot : Control::none)) != Control::none;
           waits &= next != slot)
        MasslessStep<WithAdded>(system_, next).take_in_group(team_);
    }
  }

  MOTE_HOST_DEVICE void close(bool kicks) const {
    for_each_massive([&](int32_t slot) {
      if (slot == 0 || system_.bodies[slot].mass == 0) return;
      Vec3d pull = pull_of_sources_now(system_, slot, system_.bodies[slot].at);
      if (slot < system_.sources && system_.sources < system_.massive)
        pull += pull_of_small(system_, slot, 0, 1);
      close_step(system_, slot, pull, kicks);
    });
  }

 private:
  template <class Work>
  MOTE_HOST_DEVICE void for_each_massive(const Work& work) const {
    MOTE_ROLLED
    for (int32_t slot = team_.first(); slot < system_.massive; slot += GroupTeam::size) work(slot);
    team_.wait();
  }

  template <class Bodies>
  MOTE_HOST_DEVICE StepSums sum_bodies(const Bodies& body_in) const {
    StepSums own;
    for_each_massive([&](int32_t slot) { add_to_sums(system_, slot, body_in(slot), own); });
    const auto total = [&](const MassSums& part) {
      return MassSums{team_.sum(part.mass), team_.sum(part.momentum), team_.sum(part.moment)};
    };
    return {total(own.outer), system_.notes[0].others > 0 ? total(own.inner) : MassSums{},
            team_.sum(own.pull)};
  }

  MOTE_HOST_DEVICE void kick_by_added(bool closes) const {
    Vec3d reaction;
    for_each_massive([&](int32_t slot) { reaction += kick_slot_by_added_forces(system_, slot, closes); });
    reaction = team_.sum(reaction);
    if (team_.leads()) kick_star_by_added_forces(system_, reaction, closes);
    team_.wait();
  }

  const HybridSystem& system_;
  GroupTeam team_;
};

/// Takes each system towards its goal. With no steps, it only steps the bodies with mass once, and leaves the
/// massless to launches of their own.
template <bool WithAdded>
struct StepSmallSystems {
  const HybridSystem* systems = nullptr;
  int32_t most_steps = 0;

  MOTE_HOST_DEVICE void operator()(int32_t thread) const {
    const GroupTeam team(thread);
    const HybridSystem& system = systems[team.index];
    const TeamStep<WithAdded> step(system, team);
    bool goes_on = system.status->halts == 0 && system.status->step < system.status->goal_step;
    team.wait();
    MOTE_ROLLED
    for (int32_t done = 0; goes_on; ++done) {
      step.step_massive();
      if (most_steps == 0) return;
      step.step_massless();
      goes_on = finish_step(system, team) && done + 1 < most_steps;
    }
  }
};

struct StartSmallSystems {
  const HybridSystem* systems = nullptr;

  MOTE_HOST_DEVICE void operator()(int32_t thread) const {
    const GroupTeam team(thread);
    TeamStep<false>(systems[team.index], team).close(false);
  }
};

}  // namespace mote
