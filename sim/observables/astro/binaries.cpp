#include "sim/observables/astro/binaries.hpp"

#include "sim/base/orbital_elements.hpp"
#include "sim/measure/density_center.hpp"
#include "sim/parameters/softenings.hpp"

namespace mote {
namespace {

struct Binary {
  int32_t first, second;
  double a, e;
  double energy, hardness = 0;
};

/// Returns the star that each would circle fastest, and the distance of the nearest other. -1 stands for
/// none.
std::vector<std::pair<int32_t, double>> partners_of(const System& stars) {
  const std::vector<Vec3d>& at = stars.state.position;
  const std::vector<NearestBodies> neighbors = nearest_bodies(at);
  return mapped(indices_below(at.size()), [&](int32_t i) {
    const auto rate2 = [&](int32_t j) {
      return j < 0 ? 0 : (stars.mass[i] + stars.mass[j]) / std::pow(norm(at[j] - at[i]), 3);
    };
    const int32_t partner = std::ranges::max(neighbors[i], {}, rate2);
    const int32_t next = neighbors[i][neighbors[i][0] == partner ? 1 : 0];
    return std::pair(partner, next < 0 ? HUGE_VAL : norm(at[next] - at[i]));
  });
}

/// The hardness is over the mean kinetic energy of the single stars and of the binaries' centres of mass.
void weigh_hardness(const System& stars, double energy_unit, std::span<Binary> binaries) {
  std::vector<Vec3d> velocity = stars.state.velocity;
  const Vec3d drift = weighted_mean(velocity, stars.mass);
  for (const Binary& own : binaries) {
    const double share = stars.mass[own.second] / (stars.mass[own.first] + stars.mass[own.second]);
    velocity[own.second] = velocity[own.first] =
        scale_add(share, velocity[own.second] - velocity[own.first], velocity[own.first]);
  }
  double kinetic = 0;
  for (int32_t i = 0; i < stars.size(); ++i)
    kinetic += energy_unit * stars.mass[i] * norm2(velocity[i] - drift) / 2;
  for (Binary& own : binaries)
    own.hardness = own.energy * static_cast<double>(stars.size() - binaries.size()) / kinetic;
}

std::vector<Binary> find_binaries(const System& stars, const GravityConfig& gravity, double energy_unit) {
  if (stars.size() < 2) return {};
  const Softenings softenings(gravity, stars);
  const std::vector<std::pair<int32_t, double>> partners = partners_of(stars);
  const State& state = stars.state;
  std::vector<Binary> binaries;
  for (int32_t i = 0; i < stars.size(); ++i) {
    const auto [j, room] = partners[i];
    if (j < i || partners[j].first != i) continue;
    const double constant = gravity.constant.value();
    const OrbitalElements orbit =
        elements_of({state.position[j] - state.position[i], state.velocity[j] - state.velocity[i]},
                    constant * (stars.mass[i] + stars.mass[j]));
    const double a = orbit.semi_major_axis();
    const double softening = std::max(softenings.eps[stars.type[i]], softenings.eps[stars.type[j]]);
    if (!(orbit.e < 1 && a * (1 + orbit.e) < std::min(room, partners[j].second) && a > 3 * softening))
      continue;
    binaries.push_back({i, j, a, orbit.e, energy_unit * constant * stars.mass[i] * stars.mass[j] / (2 * a)});
  }
  weigh_hardness(stars, energy_unit, binaries);
  return binaries;
}

System stars_among(const System& bodies) {
  return bodies.collective_subset(
      indices_where(bodies.size(), [&](int32_t tag) { return bodies.mass[tag] > 0; }));
}

}  // namespace

Rows binaries_of(const System& bodies, const GravityConfig& gravity, double energy_unit) {
  const System stars = stars_among(bodies);
  return mapped(find_binaries(stars, gravity, energy_unit), [&](const Binary& own) {
    return row_under(
        binary_columns,
        {static_cast<double>(stars.id[own.first]), static_cast<double>(stars.id[own.second]),
         stars.mass[own.first] + stars.mass[own.second], own.a, own.e, own.energy, own.hardness});
  });
}

Rows census_of(const System& bodies, const GravityConfig& gravity, double energy_unit) {
  const System stars = stars_among(bodies);
  const std::vector<Binary> binaries = find_binaries(stars, gravity, energy_unit);
  double hard = 0;
  double energy = 0;
  double hardest = 0;
  for (const Binary& own : binaries) {
    hard += own.hardness > 1 ? 1 : 0;
    energy += own.energy;
    hardest = std::max(hardest, own.hardness);
  }
  const auto count = static_cast<double>(binaries.size());
  return {{{"binaries", count},
           {"hard_binaries", hard},
           {"share_of_stars", 2 * count / std::max(stars.size(), 1)},
           {"binding_energy", energy},
           {"greatest_hardness", hardest}}};
}

}  // namespace mote
