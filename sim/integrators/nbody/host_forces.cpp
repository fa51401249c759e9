#include "sim/integrators/nbody/host_forces.hpp"

#include "kernels/cpu/runtime/parallel.hpp"
#include "sim/base/vectors.hpp"
#include "sim/forces/external/external_term.hpp"

namespace mote {

int32_t hardest_pulled(std::span<const Vec3d> accelerations) {
  int32_t hardest = 0;
  for (int32_t tag = 0; tag < std::ssize(accelerations) && std::isfinite(norm2(accelerations[hardest]));
       ++tag) {
    if (!(norm2(accelerations[tag]) <= norm2(accelerations[hardest]))) hardest = tag;
  }
  return hardest;
}

HostForces::HostForces(const StageContext& context, std::span<const int32_t> order)
    : SingleThread(context.engine.system().size()),
      engine_(context.engine),
      order_(order),
      bodies_(context.config.forces.gravity, engine_.system(), order),
      is_softened_(std::ranges::any_of(bodies_.bodies, [](const auto& body) { return body.softening > 0; })),
      external_(external_potentials(context.config.forces, engine_.units(), context.flow)),
      sums_(size()),
      planes_(3 * size()) {
  if (engine_.forces_config().adds_to_gravity())
    added_.emplace(context, order.empty() ? indices_below(size()) : std::vector(order.begin(), order.end()));
  constexpr size_t fewest_pairs_for_threads = 1 << 14;
  const bool may_stay = !engine_.device().info().is_gpu || size() <= max_few_bodies;
  if (may_stay && size() * bodies_.sources < fewest_pairs_for_threads) return;
  const OneSidedSum query = queries_.emplace(engine_.device(), bodies_).query();
  const std::vector<int32_t> all = indices_below(size());
  const auto count = static_cast<int32_t>(size());
  engine_.device().upload(query.targets.data(), all.data(), query.targets.size_bytes());
  engine_.device().upload(query.target_count, &count, sizeof(count));
}

int64_t HostForces::steps_between_reports(int evaluations) const {
  return 1 +
         300'000 / (evaluations * static_cast<int64_t>(size() * (bodies_.sources * (added_ ? 10 : 1) + 20) +
                                                       (queries_ ? 10'000 : 0)));
}

template <bool IsSoftened>
void HostForces::sum_in_place() {
  const std::span<const MovingBody> bodies = bodies_.bodies;
  std::fill(sums_.begin(), sums_.end(), Vec3d{});
  for (int32_t i = 0; i < bodies_.sources; ++i) {
    const MovingBody own = bodies[i];
    Vec3d sum = sums_[i];
    for (size_t j = i + 1; j < bodies.size(); ++j) {
      const Vec3d apart = bodies[j].at - own.at;
      const double softening = IsSoftened ? std::max(own.softening, bodies[j].softening) : 0;
      const double r2 = norm2(apart);
      const double pull = IsSoftened && bodies_.is_spline
                              ? Softening<double>{0, softening}.field(r2).pull
                              : 1 / ((r2 + softening) * std::sqrt(r2 + softening));
      sum = scale_add(pull * bodies[j].mass, apart, sum);
      sums_[j] = scale_add(-pull * own.mass, apart, sums_[j]);
    }
    sums_[i] = sum;
  }
}

void HostForces::sum_on_device() {
  Device& device = engine_.device();
  OneSidedSum query = queries_->query();
  device.upload(query.bodies.data(), bodies_.bodies.data(), query.bodies.size_bytes());
  device.one_sided_sum({}, query);
  auto count = static_cast<int32_t>(size());
  query.target_count = &count;
  auto partial_sums = download_array(device, query.partial_sums.data(), size() * query.slices());
  query.partial_sums = partial_sums;
  for (int32_t body = 0; body < count; ++body) sums_[body] = query.total(body).acceleration;
}

void HostForces::evaluate(const Coordinates& position, Coordinates& acceleration) {
  for (size_t place = 0; place < size(); ++place)
    bodies_.bodies[bodies_.body_of_tag[place]].at = vector_in(position, place);
  if (queries_) {
    sum_on_device();
  } else {
    cpu::vectorized([&] { is_softened_ ? sum_in_place<true>() : sum_in_place<false>(); });
  }
  for (size_t place = 0; place < size(); ++place) {
    Vec3d sum = sums_[bodies_.body_of_tag[place]];
    if (!external_.empty())
      sum += external_field(external_, vector_in(position, place), {}, time_).acceleration;
    set_vector(acceleration, place, sum);
  }
}

void HostForces::add_forces(const Coordinates& position, const Coordinates& velocity,
                            Coordinates& acceleration) {
  cpu::vectorized([&] { added_.value().add(position, velocity, time_, acceleration); });
}

void HostForces::read_engine(Coordinates& position, Coordinates& velocity) const {
  const State state = engine_.state();
  for (size_t place = 0; place < size(); ++place) {
    set_vector(position, place, state.position[tag_of(place)]);
    set_vector(velocity, place, state.velocity[tag_of(place)]);
  }
}

// With no neighbour lists, nothing ever takes the particles out of the order of their tags.
void HostForces::write_engine(const Coordinates& position, const Coordinates& velocity) {
  const auto write = [&](const Coordinates& values, Vec3Array<double> target) {
    for (size_t place = 0; place < size(); ++place)
      Vec3Array<double>{planes_.data(), size()}.store(tag_of(place), vector_in(values, place));
    engine_.device().upload(target.data, planes_.data(), std::span(planes_).size_bytes());
  };
  write(position, engine_.particles().view().position);
  write(velocity, engine_.particles().view().velocity);
}

void HostForces::fail(int64_t step, const Coordinates& position, const Coordinates& velocity) {
  write_engine(position, velocity);
  Coordinates acceleration(position.size());
  evaluate(position, acceleration);
  std::vector<Vec3d> by_tag(size());
  for (size_t place = 0; place < size(); ++place) by_tag[tag_of(place)] = vector_in(acceleration, place);
  engine_.fail(hardest_pulled(by_tag), step);
}

}  // namespace mote
