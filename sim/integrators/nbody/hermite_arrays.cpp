#include "sim/integrators/nbody/hermite_arrays.hpp"

#include "sim/base/vectors.hpp"
#include "sim/comm/kept_fields.hpp"
#include "sim/forces/external/external_term.hpp"
#include "sim/forces/external/friction_term.hpp"

namespace mote {
namespace {

MultipleRules multiple_rules(const StageConfig& stage, const OneSidedBodies& bodies) {
  const double fineness = std::min(stage.eta.value() / 0.01, 1.0);
  const bool has_points = std::any_of(bodies.bodies.begin(), bodies.bodies.begin() + bodies.sources,
                                      [](const MovingBody& body) { return body.softening == 0; });
  return {stage.regularize.value_or(true) && has_points, stage.watches_pairs(), 1e-5 * square(fineness),
          20 / std::sqrt(fineness)};
}

template <class T, class Describe>
void keep_buffer(Archive& archive, const std::string& name, Buffer<T>& buffer, const Describe& describe) {
  std::vector<T> items = buffer.download();
  keep_fields(archive, "hermite/" + name, items, items.size(), describe);
  if (archive.restoring()) buffer.upload(items);
}

}  // namespace

HermiteArrays::HermiteArrays(const StageContext& context)
    : HermiteArrays(context, OneSidedBodies(context.config.forces.gravity, context.engine.system())) {}

HermiteArrays::HermiteArrays(const StageContext& context, const OneSidedBodies& bodies)
    : device_(context.engine.device()),
      count_(bodies.bodies.size()),
      sources_(bodies.sources),
      sums_(device_, bodies),
      tag_of_star_(device_, count_),
      stars_(device_, mapped(bodies.bodies,
                             [](const MovingBody& body) {
                               return Star{body.mass, body.softening};
                             })),
      external_(device_, external_potentials(context.config.forces, context.engine.units(), context.flow)) {
  std::vector<int32_t> tags(count_);
  for (size_t tag = 0; tag < count_; ++tag) tags[bodies.body_of_tag[tag]] = static_cast<int32_t>(tag);
  tag_of_star_.upload(tags);
  const FrictionTables friction(context.engine.forces_config(), context.engine.system(),
                                context.engine.units());
  if (!friction.gm.empty())
    friction_ = {device_, mapped(tags, [&](int32_t tag) { return friction.gm[tag]; })};
  if (sources_ > HermiteState::most_neighbors) {
    lists_.reserve(count_ * HermiteState::most_neighbors);
    lists_.zero();
    found_.reserve(lists_.size());
    searches_.reserve(count_);
  } else {
    predicted_.reserve(sources_);
  }
  const MultipleRules rules = multiple_rules(context.stage, bodies);
  if (rules.is_on) {
    multiples_ = {device_, std::vector<Multiple>(sources_)};
    members_ = {device_, std::vector<MemberState>(sources_)};
    next_surroundings_.reserve(sources_);
  }
  double total_gm = 0;
  for (const MovingBody& body : bodies.bodies) total_gm += body.mass;
  state_ = {.count = static_cast<int32_t>(count_),
            .sources = bodies.sources,
            .clock = clock_.data(),
            .stars = stars_.data(),
            .motions = motions_.data(),
            .forces = forces_.data(),
            .lists = lists_.data(),
            .predicted = predicted_.data(),
            .multiples = multiples_.data(),
            .members = members_.data(),
            .next_motions = next_motions_.data(),
            .next_levels = next_levels_.data(),
            .next_surroundings = next_surroundings_.data(),
            .active = active_.data(),
            .followed = followed_.data(),
            .query = sums_.query(),
            .friction = {external_.span(), friction_.span(), friction.rules},
            .eta = context.stage.eta.value(),
            .total_gm = total_gm,
            .wanted_neighbors = std::clamp(2 * std::cbrt(bodies.sources), 20.0, 80.0),
            .rules = rules};
  state_.query.searches = searches_.data();
  state_.query.found = found_.data();
}

void HermiteArrays::count_levels(HermiteClock& clock) const {
  std::ranges::fill(clock.population, 0);
  std::ranges::fill(clock.regular_population, 0);
  for (const Star& star : stars_.download()) {
    if (star.level == no_level) continue;
    if (std::min(star.level, star.regular_level) < 0 || std::max(star.level, star.regular_level) > new_level)
      Archive::fail("hermite/stars");
    ++clock.population[star.level];
    ++clock.regular_population[star.regular_level];
  }
}

void HermiteArrays::persist(Archive& archive) {
  keep_buffer(archive, "stars", stars_, [](Star& own, const auto& keep) {
    keep(own.multiple, own.level, own.regular_level, own.is_followed);
  });
  keep_buffer(archive, "motions", motions_, [](NodeMotion& own, const auto& keep) {
    keep(own.position, own.lost, own.velocity, own.acceleration, own.jerk, own.tick);
  });
  keep_buffer(archive, "forces", forces_, [](NodeForces& own, const auto& keep) {
    for (ForceAndJerk* part : {&own.near, &own.far, &own.outside}) keep(part->acceleration, part->jerk);
    keep(own.snap, own.crackle, own.regular_tick, own.radius, own.neighbors, own.usual_level, own.wish);
  });
  if (lists_.size() > 0) ReplicaArchives(archive).keep_on<int32_t>(device_, "hermite/lists", lists_.span());
  if (state_.rules.is_on) persist_multiples(archive);
  if (archive.restoring() && !are_indices_sound()) Archive::fail("hermite/stars");
}

bool HermiteArrays::are_indices_sound() const {
  const auto is_source = [&](int32_t index) { return index >= 0 && index < state_.sources; };
  const auto is_sound_star = [&](const Star& own) {
    return own.multiple == -1 || (state_.rules.is_on && is_source(own.multiple));
  };
  const auto are_sound_forces = [&](const NodeForces& own) {
    return own.neighbors >= 0 && own.neighbors <= HermiteState::most_neighbors && own.usual_level >= 0 &&
           own.usual_level <= new_level && (own.wish == -1 || is_source(own.wish));
  };
  const auto is_sound_multiple = [&](const Multiple& own) {
    return own.size >= 0 && own.size <= Multiple::most_stars && std::ranges::all_of(own.stars, is_source);
  };
  return std::ranges::all_of(stars_.download(), is_sound_star) &&
         std::ranges::all_of(forces_.download(), are_sound_forces) &&
         std::ranges::all_of(multiples_.download(), is_sound_multiple) &&
         std::ranges::all_of(lists_.download(), is_source);
}

void HermiteArrays::persist_multiples(Archive& archive) {
  keep_buffer(archive, "members", members_, [](MemberState& own, const auto& keep) {
    keep(own.at, own.velocity, own.seen_at, own.seen_velocity, own.owed_angle);
  });
  keep_buffer(archive, "multiples", multiples_, [](Multiple& own, const auto& keep) {
    keep(own.size);
    if (own.size == 0) return;
    Surroundings& around = own.around;
    keep(own.stars, own.gm, own.tick, own.extent, own.rate, own.stride, around.nearest, around.time_scale,
         around.strength, around.outside_strength, around.perturbers);
    for (SymmetricTensor* tensor : {&own.quadrupole, &own.far_tide, &around.tide, &around.weak_tide})
      keep(tensor->diagonal, tensor->off_diagonal);
  });
}

}  // namespace mote
