#include "sim/integrators/hybrid/hybrid_bodies.hpp"

#include "sim/base/vectors.hpp"
#include "sim/comm/kept_fields.hpp"
#include "sim/model/two_body_orbits.hpp"

namespace mote {

HybridBodies::HybridBodies(const System& system, const State& state, const GravityConfig& gravity) {
  const int32_t star = heaviest_body(system);
  const auto class_of = [&](int32_t tag) {
    return tag == star ? 0 : gravity.is_source(system.mass[tag]) ? 1 : system.mass[tag] > 0 ? 2 : 3;
  };
  std::vector<int32_t> tags = indices_below(system.size());
  std::ranges::stable_sort(tags, {}, class_of);
  first_star_mass = system.mass[star];
  Vec3d spin;
  for (const int32_t tag : tags) {
    const Vec3d at = state.position[tag] - state.position[star];
    ids.push_back(system.id[tag]);
    bodies.push_back({tag == star ? state.position[tag] : at, state.velocity[tag], system.mass[tag],
                      system.radius.empty() ? 0 : system.radius[tag]});
    sources += class_of(tag) < 2 ? 1 : 0;
    if (class_of(tag) == 3) continue;
    hill.push_back(HybridSystem::hill_of(system.mass[tag], first_star_mass));
    // Each orbit counts alike, since it is the many small bodies that should lie in the disc.
    const Vec3d own = cross(at, state.velocity[tag] - state.velocity[star]);
    if (norm2(own) > 0) spin += own * (1 / norm(own));
  }
  massive = static_cast<int32_t>(hill.size());
  acceleration.resize(massive);
  if (norm2(spin) > 1e-6) axis = spin * (1 / norm(spin));
  choose_spline();
}

// A close pair would swamp a sum in float, so the kicks are softened well inside a usual Hill sphere.
void HybridBodies::choose_spline() {
  spline_radius = 0;
  if (sources <= most_summed_in_turn) return;
  std::vector<double> radii;
  for (int32_t slot = 1; slot < sources; ++slot) radii.push_back(hill[slot] * norm(bodies[slot].at));
  std::ranges::nth_element(radii, radii.begin() + sources / 10);
  spline_radius = radii[sources / 10] / 2;
}

int32_t HybridBodies::living() const {
  return count() - static_cast<int32_t>(std::ranges::count_if(bodies, HybridSystem::is_gone));
}

void HybridBodies::compact() {
  const std::vector<int32_t> kept =
      indices_where(ids.size(), [&](int32_t slot) { return !HybridSystem::is_gone(bodies[slot]); });
  const auto kept_below = [&](int32_t end) {
    return static_cast<int32_t>(std::ranges::lower_bound(kept, end) - kept.begin());
  };
  sources = kept_below(sources);
  massive = kept_below(massive);
  keep_only(ids, kept);
  keep_only(bodies, kept);
  keep_only(hill, std::span(kept).first(massive));
  acceleration.resize(massive);
  choose_spline();
}

void HybridBodies::persist(Archive& archive) {
  archive.keep("hybrid/ids", ids);
  archive.keep("hybrid/sources", sources);
  archive.keep("hybrid/massive", massive);
  if (sources < 1 || massive < sources || count() < massive) Archive::fail("hybrid/sources");
  keep_fields(archive, "hybrid/bodies", bodies, ids.size(),
              [](Sphere& own, const auto& keep) { keep(own.at, own.velocity, own.mass, own.radius); });
  const auto as_it_is = [](auto& own, const auto& keep) { keep(own); };
  keep_fields(archive, "hybrid/acceleration", acceleration, massive, as_it_is);
  keep_fields(archive, "hybrid/hill", hill, massive, as_it_is);
  archive.keep("hybrid/first_star_mass", first_star_mass);
  archive.keep("hybrid/spline_radius", spline_radius);
  for (int k = 0; k < 3; ++k) archive.keep(std::string("hybrid/axis_") + "xyz"[k], axis[k]);
}

}  // namespace mote
