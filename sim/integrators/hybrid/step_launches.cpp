#include "sim/integrators/hybrid/step_launches.hpp"

#include "kernels/hybrid/disc_search.hpp"
#include "kernels/hybrid/launched_step.hpp"
#include "kernels/hybrid/team_step.hpp"
#include "sim/integrators/hybrid/hybrid_bodies.hpp"

namespace mote {

StepLaunches::StepLaunches(Device& device, const HybridSystem& system, double per_mass)
    : device_(device),
      per_mass_(per_mass),
      roots_(device, system.massive),
      waiting_(device, system.count - system.massive) {
  if (system.sources <= HybridBodies::most_summed_in_turn) return;
  paired_.emplace(device, system.sources, Softening<double>{0, system.rules.spline_radius},
                  system.rules.constant, Precision::mixed);
  paired_arrays_.reserve(size_t{7} * system.sources);
  cells_.reserve(size_t{DiscCells::rings} * DiscCells::sectors);
  next_in_cell_.reserve(system.sources);
  wide_.reserve(system.sources);
}

int32_t StepLaunches::steps_in_a_batch(const HybridSystem& system) const {
  const double pairs = static_cast<double>(system.count) * (system.sources + 50);
  return static_cast<int32_t>(std::clamp((device_.info().is_gpu ? 1e11 : 3e7) / pairs, 1.0, 32.0));
}

int32_t StepLaunches::teams_for(int32_t items, int32_t per_processor) const {
  const DeviceInfo& info = device_.info();
  if (!info.is_gpu) return items < 2000 ? 1 : 4 * info.processors;
  constexpr int32_t most_in_a_block = 16;
  return divide_up(std::min(items, per_processor * info.processors), most_in_a_block) * most_in_a_block;
}

ParticleView StepLaunches::paired_view() const {
  const size_t count = paired_arrays_.size() / 7;
  // A view counts its particles by their tags, which the sum does not read.
  return {.position = {paired_arrays_.data(), count},
          .acceleration = {paired_arrays_.data() + 3 * count, count},
          .mass = paired_arrays_.span().last(count),
          .tag = next_in_cell_.span()};
}

void StepLaunches::queue_added_kicks(AbortFlag abort_flag, const HybridSystem& system, bool closes) {
  if (!system.added.is_on) return;
  const Activity activity(device_, "hybrid: added forces");
  device_.reduce(abort_flag, system.massive, KickByAddedForces{system, closes}, sums_.first(1));
  device_.for_each(abort_flag, 1, KickStarByAddedForces{system, sums_.data(), closes});
}

void StepLaunches::queue_search(AbortFlag abort_flag, const HybridSystem& system) {
  const Activity activity(device_, "hybrid: search");
  device_.for_each(abort_flag, system.massive, OpenHybridStep{system, cells_.span()});
  if (paired_) {
    const Vec3d axis = system.rules.axis;
    const Vec3d across = cross(axis, std::abs(axis.x) < 0.5 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0});
    const DiscCells cells{system, cells_.data(), next_in_cell_.data(), wide_.data(),
                          across * (1 / norm(across))};
    device_.for_each(abort_flag, system.sources, FillDiscCells{cells});
    device_.for_each(abort_flag, threads_for<SearchDiscCells::Team>(system.sources), SearchDiscCells{cells});
  }
  const int32_t first = paired_ ? system.sources : 1;
  device_.for_each(abort_flag, system.massive - first, MeetSources{system, first});
  device_.for_each(abort_flag, system.massive, ListGroups{system, roots_.data()});
}

void StepLaunches::queue_close(AbortFlag abort_flag, const HybridSystem& system, bool ends_step) {
  const Activity activity(device_, "hybrid: kicks");
  device_.for_each(abort_flag, system.massive,
                   LandBodies{system, ends_step ? sums_.data() : nullptr, paired_view()});
  if (paired_) paired_->queue(abort_flag, {paired_view()}, per_mass_);
  if (system.massive > system.sources)
    device_.for_each(abort_flag, threads_for<BlockTeam>(system.sources - 1), SumPullOfSmall{system});
  device_.for_each(abort_flag, system.massive, CloseHybridStep{system, paired_view(), ends_step});
}

void StepLaunches::queue_start(const HybridSystem& system) { queue_close({}, system, false); }

void StepLaunches::queue_massive(AbortFlag abort_flag, const HybridSystem& system) {
  queue_added_kicks(abort_flag, system, false);
  queue_search(abort_flag, system);
  {
    const Activity activity(device_, "hybrid: drifts");
    device_.reduce(abort_flag, system.massive, SumStepBodies{system, false}, sums_.span());
    device_.for_each(abort_flag, threads_for<BlockTeam>(1), DriftStarGroup{system, sums_.data()});
    device_.for_each(abort_flag, system.massive, DriftAlone{system});
    {
      const Activity groups(device_, "hybrid: encounters");
      const int32_t blocks = teams_for(system.massive / 16, 1);
      const int32_t small_teams = teams_for(system.massive / 2, 32);
      device_.for_each(abort_flag, threads_for<BlockTeam>(blocks) + threads_for<GroupTeam>(small_teams),
                       DriftGroups{system, roots_.data(), blocks, small_teams});
    }
    device_.reduce(abort_flag, system.massive, SumStepBodies{system, true}, sums_.span());
  }
  queue_close(abort_flag, system, true);
  queue_added_kicks(abort_flag, system, true);
}

template <bool WithAdded>
void StepLaunches::queue_step(AbortFlag abort_flag, const HybridSystem& system,
                              const HybridSystem* on_device) {
  if (system.massive <= HybridSystem::most_for_a_team) {
    const Activity activity(device_, "hybrid: planets");
    device_.for_each(abort_flag, threads_for<GroupTeam>(1), StepSmallSystems<WithAdded>{on_device, 0});
  } else {
    queue_massive(abort_flag, system);
  }
  // A few deep encounters take long and leave the GPU idle, so those of the first part run beside the rest.
  const int32_t massless = system.count - system.massive;
  for (int32_t part = 0; part < 2 && massless > 0; ++part) {
    const int32_t first = part * (massless - massless / 3);
    const int32_t count = part == 0 ? massless - massless / 3 : massless - first;
    int32_t* const waiting = waiting_.data() + first;
    const Activity activity(device_, "hybrid: massless bodies");
    device_.for_each(abort_flag, count,
                     StepMassless<WithAdded>{system, waiting, part, system.massive + first});
    const auto queue_groups = [&] {
      const Activity groups(device_, "hybrid: their encounters");
      const int32_t teams = teams_for(count, 64);
      device_.for_each(abort_flag, threads_for<GroupTeam>(teams),
                       StepMasslessInGroups<WithAdded>{system, waiting, part, teams});
    };
    part == 0 ? device_.overlap(Urgency::high, queue_groups) : queue_groups();
  }
  if (massless > 0) device_.join();
  device_.for_each(abort_flag, threads_for<BlockTeam>(1), FinishHybridStep{abort_flag, system});
}

void StepLaunches::queue_steps(AbortFlag first, int32_t steps, const HybridSystem& system,
                               const HybridSystem* on_device) {
  replays_.run(steps, [&] {
    for (int32_t step = 0; step < steps; ++step) {
      system.added.is_on ? queue_step<true>(first.later(step), system, on_device)
                         : queue_step<false>(first.later(step), system, on_device);
    }
  });
}

}  // namespace mote
