// The spheroids feel the disc as if its mass were spread over spheres. The disc feels everything as it is.
#include "sim/builders/astro/cusp.hpp"
#include "sim/builders/astro/disc.hpp"

namespace mote {
namespace {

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
  const DiscSampler sampler(disc, field, setting.constant, {setting.random});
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

  std::vector<RadialSource> sources;
  sources.reserve(spheroids.size() + 1);
  for (const Spheroid& spheroid : spheroids) {
    sources.push_back({spheroid.profile.enclosed(grid, spheroid.config->mass.value()),
                       setting.softening_of(spheroid.type)});
  }
  Structure part;
  if (galaxy.disc) {
    append_disc(part, *galaxy.disc, grid, sources, setting);
    sources.push_back({disc_mass_in_spheres(*galaxy.disc, grid), setting.softening_of("disc")});
  }
  for (const Spheroid& spheroid : spheroids) {
    const CuspConfig& cusp = *spheroid.config;
    const std::vector<double> pull = radial_pull(grid, sources, setting.softening_of(spheroid.type), setting);
    const SphereSampler sampler = spheroid.profile.sampler(grid, pull, {setting.random, spheroid.stream});
    append_mirrored(part, {cusp.count}, std::cref(sampler));
    label_component(part, spheroid.type, cusp.count, cusp.mass.value() * spheroid.profile.total_share(grid));
  }
  return part;
}

}  // namespace mote
