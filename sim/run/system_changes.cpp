// The part of the stage loop in which bodies merge, escape and lose mass.
#include "kernels/observe/momenta.hpp"
#include "sim/events/merging.hpp"
#include "sim/measure/totals.hpp"
#include "sim/run/stage_loop.hpp"

namespace mote {

void StageLoop::report_events(int32_t replica, std::vector<BodyEvent> events) {
  if (events.empty()) return;
  for (BodyEvent& event : events) event.time = progress_[replica].time_flow().physical(event.time);
  listener_->on_events(progress_[replica].replica(), events);
}

void StageLoop::take_events() {
  for (const int32_t replica : active_) {
    std::vector<BodyEvent> events = integrator_->take_events(replica);
    for (const BodyEvent& event : events) progress_[replica].report().lost += event.lost;
    report_events(replica, std::move(events));
  }
}

bool StageLoop::drop_lost_bodies() {
  if (active_.empty() || !active_where(&ReplicaProgress::is_under_way).empty()) return false;
  const auto living = [&](int32_t replica) { return integrator_->living(replica); };
  const bool is_common = active_.size() == progress_.size() &&
                         std::ranges::all_of(active_, [&](int32_t own) { return living(own) == living(0); });
  if (!is_common || !living(0)) return false;
  const auto survivors = [&] {
    const Engine::MeasurementCache cache(engine_);
    return mapped(active_, [&](int32_t replica) { return integrator_->survivors(replica); });
  };
  const Engine::Systems earlier = engine_.replace_systems(survivors());
  has_forces_ = false;
  for (ReplicaProgress& progress : progress_) {
    progress.initialize(goes_apart());
    progress.living.reset();
    listener_->on_new_system(progress.replica());
  }
  return true;
}

// An engine's replicas are equally large, so those that have lost bodies go on in another.
void StageLoop::retire_smaller_replicas() {
  if (!active_where(&ReplicaProgress::is_under_way).empty()) return;
  std::vector<int32_t> smaller;
  for (const int32_t replica : active_) {
    progress_[replica].living = integrator_->living(replica);
    if (progress_[replica].living) smaller.push_back(replica);
  }
  retire(smaller);
}

void StageLoop::change_system(System changed, std::vector<BodyEvent> events) {
  const auto holdings = [&] {
    const double energy = sample(0).total_energy;
    const Replica replica = lead().replica();
    const Totals spin = observed_totals(replica, replica.count(), SumSpins{replica.view()});
    return Losses{energy, replica.measure().momentum, {spin[0], spin[1], spin[2]}};
  };
  if (changed.size() == 0)
    throw RunError("at step " + std::to_string(lead().now().step) + ", the last bodies have escaped");
  const Losses before = holdings();
  std::vector<System> systems;
  systems.push_back(std::move(changed));
  const Engine::Systems earlier = engine_.replace_systems(std::move(systems));
  has_forces_ = false;
  const Losses after = holdings();
  lead().report().lost +=
      {before.energy - after.energy, before.momentum - after.momentum, before.spin - after.spin};
  initialize();
  listener_->on_new_system(engine_);
  for (BodyEvent& event : events)
    std::tie(event.step, event.time) = std::pair(lead().now().step, lead().now().time);
  report_events(0, std::move(events));
}

bool StageLoop::change_bodies(const EventDetector::Found& found) {
  const int32_t before = engine_.system().size();
  report_events(0, found.encounters);
  if (std::vector<BodyEvent> events; !found.contacts.empty()) {
    System changed =
        merged(engine_.system(), engine_.state(), found.contacts, lead().events().constant(), events);
    change_system(std::move(changed), std::move(events));
  }
  if (const std::vector<int32_t> escapers = lead().events().escapers(lead().now()); !escapers.empty()) {
    std::vector<BodyEvent> events;
    System changed = without_escapers(engine_.system(), engine_.state(), escapers, events);
    change_system(std::move(changed), std::move(events));
  }
  if (std::optional<System> lighter = lead().after_mass_loss()) change_system(std::move(*lighter), {});
  return engine_.system().size() < before;
}

}  // namespace mote
