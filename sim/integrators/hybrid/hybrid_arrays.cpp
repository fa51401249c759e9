#include "sim/integrators/hybrid/hybrid_arrays.hpp"

#include "kernels/hybrid/launched_step.hpp"
#include "sim/base/vectors.hpp"
#include "sim/forces/external/external_term.hpp"
#include "sim/forces/gravity/central_terms.hpp"
#include "sim/forces/gravity/relativity_term.hpp"

namespace mote {
namespace {

HybridRules rules_of(const Config& config, const ReplicaStage& own, const HybridBodies& bodies) {
  const StageConfig& stage = *own.stage;
  const UntilConfig until = stage.until.value_or(UntilConfig{});
  const double watched = std::max(stage.log_encounters.value_or(0), until.encounter.value_or(0));
  return {.constant = config.gravitational_constant().value(),
          .first_step = own.clock.first_step,
          .first_time = own.clock.first_time,
          .whole_dt = own.clock.dt,
          .merges = stage.merges(),
          .logged_distance = stage.log_encounters.value_or(0),
          .until_encounter = until.encounter.value_or(0),
          .until_escape = until.escape.value_or(0),
          .removal_distance = stage.remove.value_or(RemovalConfig{}).beyond,
          .until_bodies = until.bodies.value_or(0),
          .removal_every = stage.remove.value_or(RemovalConfig{}).every,
          .excuses_escaped = own.follows_escape,
          .least_reach = std::max(1.2 * watched, 2 * bodies.spline_radius),
          .spline_radius = bodies.spline_radius,
          .axis = bodies.axis};
}

/// A body that the system no longer has gets some other's tag.
int32_t tag_of(const System& system, int64_t id) {
  return std::min(static_cast<int32_t>(std::ranges::lower_bound(system.id, id) - system.id.begin()),
                  system.size() - 1);
}

template <class T>
std::vector<T> joined(std::span<const HybridBodies> systems, std::vector<T> HybridBodies::*array) {
  std::vector<T> all;
  for (const HybridBodies& own : systems) all.insert(all.end(), (own.*array).begin(), (own.*array).end());
  return all;
}

template <class T>
void split(const std::vector<T>& all, std::span<HybridBodies> systems, std::vector<T> HybridBodies::*array) {
  auto next = all.begin();
  for (HybridBodies& own : systems) {
    std::copy_n(next, (own.*array).size(), (own.*array).begin());
    next += std::ssize(own.*array);
  }
}

}  // namespace

HybridArrays::HybridArrays(const StageContext& context, std::span<const HybridBodies> systems)
    : statuses(systems.size()), device_(context.engine.device()) {
  const ForcesConfig& forces = context.engine.forces_config();
  bodies_ = {device_, joined(systems, &HybridBodies::bodies)};
  acceleration_ = {device_, joined(systems, &HybridBodies::acceleration)};
  hill_ = {device_, joined(systems, &HybridBodies::hill)};
  notes_.reserve(hill_.size());
  backup_.reserve((bodies_.span().size_bytes() + acceleration_.span().size_bytes()) / sizeof(double) +
                  hill_.size());
  device_statuses_.reserve(systems.size());
  device_systems_.reserve(systems.size());

  // Systems with added forces do not share launches.
  const System& first = context.engine.system();
  external_ = {device_, external_potentials(forces, context.engine.units(), context.flow)};
  if (const std::vector<MigrationRates> by_tag = migration_rates(forces, first); !by_tag.empty())
    rates_ = {device_, mapped(systems.front().ids, [&](int64_t id) { return by_tag[tag_of(first, id)]; })};
  const std::vector<CentralForces> oblate = oblate_bodies(forces, first);
  const AddedKicks added{forces.adds_to_gravity() || external_.size() > 0,
                         {0, oblate.empty() ? Oblateness{} : oblate.front().oblateness, rates_.span(),
                          inverse_light_speed2(forces)},
                         external_.span(),
                         context.flow.direction};

  int32_t slots = 0;
  size_t massive = 0;
  size_t blocks = 0;
  for (const HybridBodies& own : systems) {
    const size_t replica = systems_.size();
    systems_.push_back({own.sources,
                        own.massive,
                        own.count(),
                        slots,
                        bodies_.data() + slots,
                        acceleration_.data() + massive,
                        hill_.data() + massive,
                        notes_.data() + massive,
                        device_statuses_.data() + replica,
                        {},
                        {},
                        rules_of(context.config, context.replicas[replica], own),
                        added});
    statuses[replica].living = own.living();
    slots += own.count();
    massive += own.massive;
    if (own.count() <= HybridSystem::most_for_a_team)
      blocks = std::max<size_t>(blocks, Group::blocks_for(own.count()));
  }
  pool_.reserve(blocks * systems.size());
  share_room();
}

void HybridArrays::share_room() {
  const size_t each = pool_.size() / systems_.size();
  for (size_t replica = 0; replica < systems_.size(); ++replica) {
    systems_[replica].pool = pool_.span().subspan(replica * each, each);
    systems_[replica].events = {events_.span(), event_count_.data()};
  }
  device_systems_.upload(systems_);
  device_statuses_.upload(statuses);
  event_count_.zero();
}

int32_t HybridArrays::replica_of_slot(int64_t slot) const {
  return static_cast<int32_t>(std::ranges::upper_bound(systems_, slot, {}, &HybridSystem::first_slot) -
                              systems_.begin()) -
         1;
}

void HybridArrays::download(std::span<HybridBodies> systems) const {
  split(bodies_.download(), systems, &HybridBodies::bodies);
  split(acceleration_.download(), systems, &HybridBodies::acceleration);
  split(hill_.download(), systems, &HybridBodies::hill);
}

void HybridArrays::present(const Engine& engine, std::span<const HybridBodies> systems) {
  const Particles& particles = engine.particles();
  if (std::exchange(mapped_particles_, particles.count()) != particles.count()) {
    std::vector<int32_t> stars;
    std::vector<int32_t> places;
    for (int32_t replica = 0; replica < std::ssize(systems); ++replica) {
      stars.resize(stars.size() + systems[replica].count(), systems_[replica].first_slot);
      for (const int64_t id : systems[replica].ids)
        places.push_back(replica * particles.per_replica() + tag_of(engine.system(replica), id));
    }
    star_of_slot_ = {device_, stars};
    particle_of_slot_ = {device_, places};
  }
  device_.for_each(
      {}, static_cast<int32_t>(bodies_.size()),
      PresentHybrid{bodies_.data(), star_of_slot_.data(), particle_of_slot_.data(), particles.view()});
}

void HybridArrays::copy_state(bool puts_back) {
  double* kept = backup_.data();
  const auto copy = [&](auto& buffer) {
    auto* const own = reinterpret_cast<double*>(buffer.data());
    const auto count = static_cast<int32_t>(buffer.span().size_bytes() / sizeof(double));
    device_.for_each({}, count, puts_back ? CopyValues{kept, own} : CopyValues{own, kept});
    kept += count;
  };
  copy(bodies_);
  copy(acceleration_);
  copy(hill_);
}

void HybridArrays::begin_launch() {
  device_statuses_.upload(statuses);
  copy_state(false);
}

std::optional<std::vector<BodyEvent>> HybridArrays::end_launch() {
  std::vector<HybridStatus> after = device_statuses_.download();
  const auto count = static_cast<size_t>(event_count_.download(0));
  if (std::ranges::any_of(
          after, [](const HybridStatus& own) { return (own.halts & HybridStatus::overflow) != 0; })) {
    if (count > events_.size()) events_.reserve(4 * count);
    pool_.reserve(size_t{2} * after.front().most_pool_wanted);
    share_room();
    copy_state(true);
    return std::nullopt;
  }
  statuses = std::move(after);
  if (count == 0) return std::vector<BodyEvent>();
  event_count_.zero();
  return download_array(device_, events_.data(), count);
}

}  // namespace mote
