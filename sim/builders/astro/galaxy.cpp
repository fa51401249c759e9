// The spheroids feel the disc as if its mass were spread over spheres. The disc feels everything as it is.
#include <algorithm>

#include "sim/base/vectors.hpp"
#include "sim/builders/astro/cusp.hpp"
#include "sim/builders/astro/disc_field.hpp"

namespace mote {
namespace {

using ByRing = std::array<double, DiscGrid::rings>;

/// The derivative by ln(R).
double slope_at_ring(const ByRing& values, int ring) {
  const int inner = std::max(ring - 1, 0);
  const int outer = std::min(ring + 1, DiscGrid::rings - 1);
  return (values[outer] - values[inner]) / ((outer - inner) * DiscGrid::log_step);
}

std::array<double, DiscGrid::layers> vertical_dispersion(std::span<const DiscPull> column, double height) {
  const auto density = [](int layer) { return 1 / square(std::cosh(layer * DiscGrid::layer_step)); };
  const auto weight = [&](int layer) {
    return density(layer) * std::max(column[layer].downward, 0.0) * height;
  };
  constexpr int top = DiscGrid::layers - 1;
  std::array<double, DiscGrid::layers> dispersion{};
  double pressure = weight(top) / 2;  // Above the top, the density falls as exp(-2 z / height).
  for (int layer = top; layer >= 0; --layer) {
    if (layer < top) pressure += (weight(layer) + weight(layer + 1)) / 2 * DiscGrid::layer_step;
    dispersion[layer] = std::sqrt(pressure / density(layer));
  }
  return dispersion;
}

/// Draws a disc's bodies, with Gaussian velocities whose moments solve the Jeans equations.
/// With the velocity ellipsoid aligned to R, phi and z:
///   sigma_R = 3.36 Q G Sigma / kappa                   (Toomre 1964)
///   d(rho sigma_z^2)/dz = -rho dPhi/dz
///   <v_phi^2> = R dPhi/dR + d(R Sigma sigma_R^2)/dR / Sigma
///   sigma_phi = sigma_R kappa / (2 Omega)              (epicycles)
/// The mean rotation is what sigma_phi leaves of <v_phi^2>, and so lags the circular speed.
/// Within a few heights of the axis, bodies fall through the centre and trade vertical for radial motion.
/// That alignment then holds only if sigma_R = sigma_z, so there sigma_R rises to meet sigma_z.
class DiscSampler {
 public:
  /// The field is that of the whole galaxy.
  DiscSampler(const DiscConfig& disc, const DiscField& field, double gravitational_constant,
              PartRandom random);

  RelativeState operator()(uint32_t body) const;

 private:
  struct Moments {
    Vec3d dispersion;  ///< Radial, azimuthal and vertical.
    double rotation = 0;
  };

  /// The radius is in scales, and the altitude |z| is in heights.
  Moments moments_at(double radius, double altitude) const;

  DiscConfig disc_;
  PartRandom random_;
  std::vector<std::array<Moments, DiscGrid::layers>> moments_;
};

DiscSampler::DiscSampler(const DiscConfig& disc, const DiscField& field, double gravitational_constant,
                         PartRandom random)
    : disc_(disc), random_(random), moments_(DiscGrid::rings) {
  ByRing omega2{};
  for (int ring = 0; ring < DiscGrid::rings; ++ring) {
    omega2[ring] = field[ring][0].inward / (DiscGrid::radius(ring) * disc.scale);
  }
  ByRing kappa2{};
  for (int ring = 0; ring < DiscGrid::rings; ++ring) {
    // A disc's own pull can fall a little faster than a point's, but never nearly this fast.
    constexpr double least_ratio = 0.25;
    kappa2[ring] = std::max(4 * omega2[ring] + slope_at_ring(omega2, ring), least_ratio * omega2[ring]);
  }
  const double central_density = disc.mass / (2 * std::numbers::pi * square(disc.scale));
  std::vector<ByRing> radial2(DiscGrid::layers);
  for (int ring = 0; ring < DiscGrid::rings; ++ring) {
    const double x = DiscGrid::radius(ring);
    const double toomre2 =
        square(3.36 * disc.toomre_q * gravitational_constant * central_density * std::exp(-x)) / kappa2[ring];
    const double near_axis = std::exp(-square(x * disc.scale / (3 * disc.height)));
    const auto vertical = vertical_dispersion(field[ring], disc.height);
    for (int layer = 0; layer < DiscGrid::layers; ++layer) {
      radial2[layer][ring] = toomre2 + near_axis * std::max(square(vertical[layer]) - toomre2, 0.0);
      moments_[ring][layer].dispersion = {std::sqrt(radial2[layer][ring]), 0, vertical[layer]};
    }
  }
  for (int ring = 0; ring < DiscGrid::rings; ++ring) {
    const double x = DiscGrid::radius(ring);
    for (int layer = 0; layer < DiscGrid::layers; ++layer) {
      const double pressure_term = (1 - x) * radial2[layer][ring] + slope_at_ring(radial2[layer], ring);
      const double mean_square = std::max(x * disc.scale * field[ring][layer].inward + pressure_term, 0.0);
      // Where the disc is too hot for epicycles, the radial balance comes first.
      const double azimuthal2 =
          std::min(radial2[layer][ring] * kappa2[ring] / (4 * omega2[ring]), mean_square);
      moments_[ring][layer].dispersion.y = std::sqrt(azimuthal2);
      moments_[ring][layer].rotation = std::sqrt(mean_square - azimuthal2);
    }
  }
}

DiscSampler::Moments DiscSampler::moments_at(double radius, double altitude) const {
  const double ring =
      std::clamp(std::log(radius / DiscGrid::innermost) / DiscGrid::log_step, 0.0, DiscGrid::rings - 1.0);
  const double layer = std::min(altitude / DiscGrid::layer_step, DiscGrid::layers - 1.0);
  const int inner = std::min(static_cast<int>(ring), DiscGrid::rings - 2);
  const int below = std::min(static_cast<int>(layer), DiscGrid::layers - 2);
  Moments sum;
  for (const int i : {inner, inner + 1}) {
    for (const int j : {below, below + 1}) {
      const double weight = (1 - std::abs(ring - i)) * (1 - std::abs(layer - j));
      sum.dispersion += moments_[i][j].dispersion * weight;
      sum.rotation += moments_[i][j].rotation * weight;
    }
  }
  return sum;
}

RelativeState DiscSampler::operator()(uint32_t body) const {
  const RandomWords place = random_.words(RandomPurpose::radii, body);
  // The sum of two exponential deviates is distributed as x exp(-x).
  const double radius = -std::log(uniform<double>(place[0]) * uniform<double>(place[1]));
  const double angle = 2 * std::numbers::pi * uniform<double>(place[2]);
  // A triple balances in the plane of its orbit, which must be the disc's.
  const double off_plane = MirroredSets{disc_.count}.is_triple(body) ? 0 : 1;
  const double altitude = off_plane * std::atanh(2 * uniform<double>(place[3]) - 1);

  const Moments moments = moments_at(radius, std::abs(altitude));
  const Vec3d deviates = normal_vector<double>(random_.words(RandomPurpose::speeds, body));
  const Vec3d outward{std::cos(angle), std::sin(angle), 0};
  const Vec3d forward{-outward.y, outward.x, 0};
  return {outward * (radius * disc_.scale) + Vec3d{0, 0, altitude * disc_.height},
          outward * (deviates.x * moments.dispersion.x) +
              forward * (moments.rotation + deviates.y * moments.dispersion.y) +
              Vec3d{0, 0, off_plane * deviates.z * moments.dispersion.z}};
}

struct Spheroid {
  std::string type;
  const CuspConfig* config;
  CuspProfile profile;
  uint32_t stream;  ///< Fixed for each component, so that leaving one out does not move the others' bodies.
};

void label_component(Structure& galaxy, const std::string& type, int64_t count, double mass) {
  galaxy.label.resize(galaxy.size(), static_cast<int32_t>(galaxy.labels.size()));
  galaxy.labels.push_back({.name = type});
  galaxy.mass.resize(galaxy.size(), mass / static_cast<double>(count));
}

void append_disc(Structure& galaxy, const DiscConfig& disc, const RadialGrid& grid,
                 std::span<const RadialSource> spheroids, const GravitySetting& setting) {
  const double softening = setting.softening_of("disc");
  const std::vector<double> pull = radial_pull(grid, spheroids, softening, setting);
  DiscField field = disc_self_gravity(disc, softening, setting);
  for (int ring = 0; ring < DiscGrid::rings; ++ring) {
    for (int layer = 0; layer < DiscGrid::layers; ++layer) {
      const double from_axis = DiscGrid::radius(ring) * disc.scale;
      const double z = layer * DiscGrid::layer_step * disc.height;
      const double r = std::hypot(from_axis, z);
      const double pull_over_r = grid.interpolate(pull, r) / r;
      field[ring][layer].inward += pull_over_r * from_axis;
      field[ring][layer].downward += pull_over_r * z;
    }
  }
  const DiscSampler sampler(disc, field, setting.constant, setting.random);
  append_mirrored(galaxy, {disc.count}, std::cref(sampler));
  label_component(galaxy, "disc", disc.count, disc.mass);
}

}  // namespace

Structure build_galaxy(const GalaxyConfig& galaxy, const GravitySetting& setting) {
  std::vector<Spheroid> spheroids;
  if (galaxy.bulge) spheroids.push_back({"bulge", &*galaxy.bulge, CuspProfile(*galaxy.bulge), 1});
  if (galaxy.halo) spheroids.push_back({"halo", &*galaxy.halo, CuspProfile(*galaxy.halo), 2});

  int64_t count = galaxy.disc ? galaxy.disc->count : 0;
  std::vector<double> lengths;
  if (galaxy.disc) lengths = {galaxy.disc->scale, galaxy.disc->height};
  for (const Spheroid& spheroid : spheroids) {
    count += spheroid.config->count;
    for (const double length : spheroid.profile.lengths()) lengths.push_back(length);
  }
  check_particle_count(static_cast<double>(count));
  const RadialGrid grid(lengths);

  std::vector<RadialSource> sources = mapped(spheroids, [&](const Spheroid& spheroid) {
    return RadialSource{spheroid.profile.enclosed(grid, spheroid.config->mass.value()),
                        setting.softening_of(spheroid.type)};
  });
  Structure part;
  if (galaxy.disc) {
    append_disc(part, *galaxy.disc, grid, sources, setting);
    sources.push_back({disc_mass_in_spheres(*galaxy.disc, grid), setting.softening_of("disc")});
  }
  for (const Spheroid& spheroid : spheroids) {
    const CuspConfig& cusp = *spheroid.config;
    const std::vector<double> pull = radial_pull(grid, sources, setting.softening_of(spheroid.type), setting);
    const SphereSampler sampler =
        spheroid.profile.sampler(grid, pull, setting.random.for_component(spheroid.stream));
    append_mirrored(part, {cusp.count}, std::cref(sampler));
    label_component(part, spheroid.type, cusp.count, cusp.mass.value() * spheroid.profile.total_share(grid));
  }
  return part;
}

}  // namespace mote
