#include <fmt/format.h>

#include <map>

#include "kernels/core/errors.hpp"
#include "sim/base/rotation.hpp"
#include "sim/builders/astro/perturbation.hpp"
#include "sim/builders/parts/builders.hpp"
#include "sim/builders/parts/placement.hpp"
#include "sim/structure/type_table.hpp"

namespace mote {
namespace {

RelativeState state_around(const BodyConfig& body, const Barycentre& primary,
                           std::optional<double> gravitational_constant) {
  if (!gravitational_constant) throw InputError(no_gravitational_constant);
  const double mass = primary.mass + body.mass;
  if (mass == 0) throw InputError("an orbit needs mass, but this body and what it orbits have none");
  const double e = body.e.value_or(0);
  const double anomaly = body.mean_anomaly ? true_anomaly_of(radians_of(*body.mean_anomaly), e)
                                           : radians_of(body.true_anomaly.value_or(0));
  const double pericentre = body.a ? *body.a * (1 - e) : body.pericentre.value();
  const RelativeState relative =
      state_of(oriented_orbit(pericentre, e, body.angles, anomaly), *gravitational_constant * mass);
  return {primary.position + relative.position, primary.velocity + relative.velocity};
}

}  // namespace

Structure build_bodies(std::span<const BodyConfig> bodies, std::optional<double> gravitational_constant,
                       PartRandom random, const std::string& key) {
  Structure part;
  std::map<std::string, Barycentre> named;
  std::map<std::string, int32_t> label_of_type;
  Barycentre earlier;
  for (const BodyConfig& given : bodies) {
    with_key(fmt::format("{}.{}", key, part.size()), [&] {
      const BodyConfig body = perturbed(given, part.size(), random);
      RelativeState state{body.position.value_or(Vec3d{}), body.velocity.value_or(Vec3d{})};
      if (body.has_elements()) {
        state = state_around(body, body.around ? named.at(*body.around) : earlier, gravitational_constant);
      }
      const Barycentre alone{body.mass, state.position, state.velocity};
      if (body.name) named[*body.name] = alone;
      earlier = joined(earlier, alone);

      const std::string type = body.type.value_or(body.name.value_or("body"));
      const auto [entry, is_new] = label_of_type.emplace(type, static_cast<int32_t>(part.labels.size()));
      if (is_new) part.labels.push_back(parse_type_label(type));
      part.label.push_back(entry->second);
      part.mass.push_back(body.mass);
      part.radius.push_back(body.radius.value_or(0));
      part.position.push_back(state.position);
      part.velocity.push_back(state.velocity);
    });
  }
  if (std::none_of(bodies.begin(), bodies.end(), std::mem_fn(&BodyConfig::has_state))) {
    for (Vec3d& position : part.position) position -= earlier.position;
    for (Vec3d& velocity : part.velocity) velocity -= earlier.velocity;
  }
  return part;
}

}  // namespace mote
