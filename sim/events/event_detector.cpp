#include "sim/events/event_detector.hpp"

#include <fmt/format.h>

#include "kernels/gravity/collisions.hpp"
#include "sim/base/vectors.hpp"
#include "sim/measure/density_center.hpp"
#include "sim/parameters/softenings.hpp"

namespace mote {

std::string describe_encounter(int64_t id, int64_t other_id, double distance) {
  return fmt::format("encounter: bodies {} and {} came within {:g}", id, other_id, distance);
}

std::string describe_escape(int64_t id, double distance, const char* origin) {
  return fmt::format("escape: body {} is {:.6g} from {}", id, distance, origin);
}

std::string describe_bodies_left(int64_t count) { return fmt::format("bodies: {} are left", count); }

std::string describe_energy_error(double error) {
  return fmt::format("energy_error: it has reached {:.3g}", error);
}

std::vector<int64_t> escaped_bodies(const System& system, const State& state, double distance,
                                    std::span<const int64_t> before) {
  std::vector<double> weights = weights_of(system);
  for (int32_t tag = 0; tag < system.size(); ++tag) {
    if (std::ranges::binary_search(before, system.id[tag])) weights[tag] = 0;
  }
  const Vec3d center = weighted_mean(state.position, weights);
  std::vector<int64_t> ids;
  for (int32_t tag = 0; tag < system.size(); ++tag) {
    if (norm(state.position[tag] - center) > distance) ids.push_back(system.id[tag]);
  }
  return ids;
}

EventDetector::EventDetector(Engine& engine, const StageConfig& stage, std::span<const int64_t> escaped)
    : engine_(engine),
      until_(stage.until.value_or(UntilConfig{})),
      removal_(stage.remove),
      logged_distance_(stage.log_encounters),
      direction_(stage.direction()) {
  const System& system = engine.system();
  if (stage.merges()) bodies_ = make_spheres(system.radius, system.radius);
  if (until_.encounter)
    encounters_ = make_spheres(std::vector(system.size(), *until_.encounter / 2), system.mass);
  const std::optional<GravityConfig>& gravity = engine.forces_config().gravity;
  if (gravity && Softenings(gravity, system).distinct.back() == 0) constant_ = gravity->constant.value();
  if (until_.escape || removal_) totals_.reserve(1);
  if (logged_distance_) {
    sources_ = {engine.device(),
                indices_where(system.size(), [&](int32_t tag) { return system.mass[tag] > 0; })};
    logged_count_.reserve(1);
  }
  if (until_.escape && !escaped.empty()) {
    std::vector<std::uint8_t> flags;
    for (const int64_t id : system.id) flags.push_back(std::ranges::binary_search(escaped, id) ? 1 : 0);
    escaped_ = {engine.device(), flags};
  }
  if (!stage.watches_pairs()) return;
  trail_.reserve(size_t{6} * system.size());
  partners_.reserve(system.size() + 1);
}

EventDetector::Spheres EventDetector::make_spheres(const std::vector<double>& radius,
                                                   const std::vector<double>& is_obstacle) const {
  const auto obstacles = indices_where(is_obstacle.size(), [&](int32_t tag) { return is_obstacle[tag] > 0; });
  return {{engine_.device(), radius}, {engine_.device(), obstacles}};
}

int64_t EventDetector::next_due(int64_t step) const {
  if (trail_.size() > 0) return step + 1;
  const auto next = [&](int64_t every) { return step + every - step % every; };
  return std::min(until_.escape || until_.energy_error ? next(until_.every) : max_steps,
                  removal_ ? next(removal_->every) : max_steps);
}

Trail EventDetector::trail() const {
  const size_t count = trail_.size() / 6;
  return {{trail_.data(), count}, {trail_.data() + 3 * count, count}, direction_};
}

void EventDetector::start_trail(double time) {
  if (trail_.size() == 0) return;
  engine_.device().for_each({}, engine_.particles().count(),
                            RememberTrail{engine_.particles().view(), trail()});
  trail_time_ = time;
}

std::vector<std::pair<int32_t, int32_t>> EventDetector::find_pairs(const Spheres& spheres, double dt) {
  const int32_t count = engine_.particles().count();
  engine_.device().zero(partners_.data() + count, sizeof(int32_t));
  engine_.device().for_each({}, count,
                            FindContacts{engine_.particles().view(), trail(), dt, constant_,
                                         spheres.radius.span(), spheres.obstacles.span(), partners_.span()});
  std::vector<std::pair<int32_t, int32_t>> pairs;
  if (partners_.download(count) == 0) return pairs;
  const std::vector<int32_t> partners = partners_.download();
  for (int32_t tag = 0; tag < count; ++tag) {
    if (partners[tag] >= 0) pairs.emplace_back(tag, partners[tag]);
  }
  return pairs;
}

std::vector<BodyEvent> EventDetector::find_encounters(TimePoint now) {
  size_t count = 0;
  do {
    logged_.reserve(2 * count);
    logged_count_.zero();
    engine_.device().for_each({}, engine_.particles().count(),
                              FindEncounters{engine_.particles().view(),
                                             trail(),
                                             now.time - trail_time_,
                                             logged_distance_.value(),
                                             sources_.span(),
                                             {logged_.span(), logged_count_.data()}});
    count = logged_count_.download(0);
  } while (count > logged_.size());
  std::vector<BodyEvent> events = download_array(engine_.device(), logged_.data(), count);
  for (BodyEvent& event : events) {
    event.body = engine_.system().id[event.body];
    event.other = engine_.system().id[event.other];
    event.step = now.step;
    event.time += trail_time_;
  }
  std::ranges::sort(events, {}, &BodyEvent::order);
  return events;
}

EventDetector::Found EventDetector::follow_trail(TimePoint now) {
  const double dt = now.time - trail_time_;
  if (const auto pairs = encounters_ ? find_pairs(*encounters_, dt) : decltype(Found::contacts){};
      !pairs.empty()) {
    const std::vector<int64_t>& ids = engine_.system().id;
    encounter_ = describe_encounter(ids[pairs.front().first], ids[pairs.front().second], *until_.encounter);
  }
  Found found;
  if (bodies_) found.contacts = find_pairs(*bodies_, dt);
  if (logged_distance_) found.encounters = find_encounters(now);
  start_trail(now.time);
  return found;
}

std::optional<Vec3d> EventDetector::center_if_any_beyond(double distance,
                                                         std::span<const std::uint8_t> left_out) {
  const ParticleView particles = engine_.particles().view();
  engine_.device().reduce({}, particles.count(), SumMassMoment{particles, left_out}, totals_.span());
  const Vec3d center = SumMassMoment::center_of(totals_.download(0));
  engine_.device().reduce({}, particles.count(), FindFarthest{particles, center, left_out}, totals_.span());
  return totals_.download(0)[0] > distance * distance ? std::optional(center) : std::nullopt;
}

std::vector<int32_t> EventDetector::escapers(TimePoint now) {
  if (!removal_ || now.between_steps || now.step % removal_->every != 0) return {};
  const std::optional<Vec3d> center = center_if_any_beyond(removal_->beyond, {});
  if (!center) return {};
  const State state = engine_.state();
  const std::vector<double>& mass = engine_.system().mass;
  const std::vector<int32_t> beyond = indices_where(
      mass.size(), [&](int32_t tag) { return norm(state.position[tag] - *center) > removal_->beyond; });
  // A star that stayed behind when its companion was taken would fly off at its orbital speed.
  const auto goes_with = [&](int32_t tag, int32_t gone) {
    const double apart = norm(state.position[tag] - state.position[gone]);
    return mass[gone] > 0 && apart < 0.1 * removal_->beyond &&
           norm2(state.velocity[tag] - state.velocity[gone]) * apart <
               2 * constant_ * (mass[tag] + mass[gone]);
  };
  return indices_where(mass.size(), [&](int32_t tag) {
    const double distance = norm(state.position[tag] - *center);
    return distance > removal_->beyond || (distance > 0.9 * removal_->beyond &&
                                           std::ranges::any_of(beyond, std::bind_front(goes_with, tag)));
  });
}

std::string EventDetector::find_escape(double distance) {
  const std::optional<Vec3d> found = center_if_any_beyond(distance, escaped_.span());
  if (!found) return "";
  const Vec3d center = *found;
  std::vector<Vec3d> at = engine_.state().position;
  const std::vector<std::uint8_t> has_escaped = escaped_.download();
  for (size_t tag = 0; tag < has_escaped.size(); ++tag) at[tag] = has_escaped[tag] != 0 ? center : at[tag];
  const auto farthest =
      std::ranges::max_element(at, {}, [&](Vec3d position) { return norm2(position - center); });
  return describe_escape(engine_.system().id[farthest - at.begin()], norm(*farthest - center));
}

std::string EventDetector::reason_to_end(TimePoint now, const std::function<double()>& energy_error) {
  if (!encounter_.empty()) return encounter_;
  if (until_.bodies && engine_.system().total() <= *until_.bodies)
    return describe_bodies_left(engine_.system().total());
  if (now.step % until_.every != 0) return "";
  if (std::string escape = until_.escape ? find_escape(*until_.escape) : ""; !escape.empty()) return escape;
  const double error = until_.energy_error ? std::abs(energy_error()) : 0;
  return error > until_.energy_error.value_or(0) ? describe_energy_error(error) : "";
}

void EventDetector::persist(Archive& archive) {
  // If the checkpoint has no trail, it begins at the checkpoint's own positions.
  if (trail_.size() == 0 || (archive.restoring() && !archive.has("watch/trail"))) return;
  ReplicaArchives(archive).keep_on<double>(engine_.device(), "watch/trail", trail_.span());
  archive.keep("watch/trail_time", trail_time_);
}

void EventDetector::save_trail(Archive& archive, double time, std::span<const double> position,
                               std::span<const double> velocity) {
  std::vector<double> planes;
  for (const std::span<const double> values : {position, velocity}) {
    for (size_t axis = 0; axis < 3; ++axis) {
      for (size_t i = axis; i < values.size(); i += 3) planes.push_back(values[i]);
    }
  }
  archive.put("watch/trail", std::move(planes));
  archive.put("watch/trail_time", time);
}

}  // namespace mote
