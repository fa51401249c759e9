#include "sim/observables/astro/primaries.hpp"

#include <map>

#include "sim/builders/parts/placement.hpp"
#include "sim/model/two_body_orbits.hpp"

namespace mote {
namespace {

using RelativeOrbits = std::vector<std::optional<RelativeOrbit>>;

Barycentre body_alone(const System& bodies, size_t tag) {
  return {bodies.mass[tag], bodies.state.position[tag], bodies.state.velocity[tag]};
}

RelativeOrbit orbit_about(const Barycentre& primary, const Barycentre& body) {
  return {{body.position - primary.position, body.velocity - primary.velocity}, primary.mass + body.mass};
}

size_t first_tag_from(const System& bodies, int64_t id) {
  return std::ranges::lower_bound(bodies.id, id) - bodies.id.begin();
}

RelativeOrbits orbits_about(const System& bodies, size_t central, double least_companion) {
  std::vector<std::pair<double, size_t>> outward;
  for (size_t tag = 0; tag < bodies.id.size(); ++tag) {
    if (tag != central)
      outward.emplace_back(norm2(bodies.state.position[tag] - bodies.state.position[central]), tag);
  }
  std::ranges::sort(outward);
  RelativeOrbits orbits(bodies.size());
  Barycentre inner = body_alone(bodies, central);
  for (const auto& [distance2, tag] : outward) {
    orbits[tag] = orbit_about(inner, body_alone(bodies, tag));
    if (bodies.mass[tag] > least_companion) inner = joined(inner, body_alone(bodies, tag));
  }
  return orbits;
}

/// The id of the first body, going from primary to primary, that has none of its own.
int64_t center_of(std::span<const DeckOrbit> given, const DeckOrbit& orbit) {
  int64_t id = orbit.first_primary;
  while (true) {
    const auto found = std::ranges::lower_bound(given, id, {}, &DeckOrbit::id);
    if (found == given.end() || found->id != id) return id;
    id = found->first_primary;
  }
}

}  // namespace

std::vector<DeckOrbit> deck_orbits(const Config& config, const System& system) {
  std::vector<DeckOrbit> orbits;
  for (size_t index = 0; index < std::min(config.system.size(), system.first_id_of_part.size()); ++index) {
    const PartConfig& part = config.system[index];
    // These change the masses, or which bodies the ids stand for.
    if (!part.bodies || part.tracers || !part.keep.empty() || !part.remove.empty() ||
        part.replicate != Vec3<int64_t>{1, 1, 1})
      continue;
    const int64_t first = system.first_id_of_part[index];
    std::map<std::string, int64_t> named;
    int64_t id = first;
    for (const BodyConfig& body : *part.bodies) {
      if (body.around) {
        orbits.push_back({id, named.at(*body.around), named.at(*body.around)});
      } else if (body.has_elements() && id > first) {
        orbits.push_back({id, first, id - 1});
      }
      if (body.name) named[*body.name] = id;
      ++id;
    }
  }
  return orbits;
}

RelativeOrbits relative_orbits(const System& bodies, std::span<const DeckOrbit> given,
                               std::optional<int64_t> around, double constant) {
  if (around && std::ranges::binary_search(bodies.id, *around))
    return orbits_about(bodies, first_tag_from(bodies, *around), INFINITY);
  const auto heaviest = static_cast<size_t>(std::ranges::max_element(bodies.mass) - bodies.mass.begin());
  RelativeOrbits orbits = orbits_about(bodies, heaviest, 0.01 * bodies.mass[heaviest]);
  for (const TwoBodyOrbit& orbit : two_body_orbits(bodies, bodies.state, constant)) {
    if (const size_t primary = orbit.primary.value(); primary != heaviest)
      orbits[orbit.body] = orbit_about(body_alone(bodies, primary), body_alone(bodies, orbit.body));
  }
  // The bodies before one in its part are those before the last, and some more.
  Barycentre earlier;
  size_t first_earlier = 0;
  size_t end_earlier = 0;
  for (const DeckOrbit& orbit : given) {
    if (!std::ranges::binary_search(bodies.id, orbit.id)) continue;
    const size_t tag = first_tag_from(bodies, orbit.id);
    const size_t first = first_tag_from(bodies, orbit.first_primary);
    const size_t end = first_tag_from(bodies, orbit.last_primary + 1);
    if (end == first) continue;
    if (end > first + 1 && std::exchange(first_earlier, first) != first) {
      earlier = {};
      end_earlier = first;
    }
    while (end > first + 1 && end_earlier < end) earlier = joined(earlier, body_alone(bodies, end_earlier++));
    orbits[tag] = orbit_about(end > first + 1 ? earlier : body_alone(bodies, first), body_alone(bodies, tag));
    // The heaviest has an orbit of its own, so another is the centre of them all.
    if (const int64_t id = tag == heaviest ? center_of(given, orbit) : -1;
        std::ranges::binary_search(bodies.id, id))
      orbits[first_tag_from(bodies, id)].reset();
  }
  return orbits;
}

}  // namespace mote
