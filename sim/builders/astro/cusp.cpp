// Beyond the cutoff the density is multiplied by (y exp(1 - y))^k, with y = r / cutoff, which keeps it and
// its slope continuous. k is the square of that slope: a much sharper edge would need a negative f.
#include "sim/builders/astro/cusp.hpp"

#include "sim/builders/astro/mass_function.hpp"

namespace mote {

CuspProfile::CuspProfile(const CuspConfig& cusp)
    : outer_power_(cusp.kind == CuspKind::nfw ? 2 : 3),
      norm_(cusp.kind == CuspKind::nfw ? 1 : 2),
      scale_(cusp.scale.value()),
      cutoff_(cusp.cutoff ? *cusp.cutoff / scale_ : cusp.concentration) {
  if (cutoff_) taper_power_ = square(steepness(*cutoff_));
}

std::vector<double> CuspProfile::lengths() const { return {scale_, cutoff_.value_or(1) * scale_}; }

double CuspProfile::density(double x) const {
  const double y = std::max(x / cutoff_.value_or(x), 1.0);
  return norm_ / (x * std::pow(1 + x, outer_power_)) * std::pow(y * std::exp(1 - y), taper_power_);
}

double CuspProfile::steepness(double x) const {
  const double y = std::max(x / cutoff_.value_or(x), 1.0);
  return 1 + outer_power_ * x / (1 + x) + taper_power_ * (y - 1);
}

std::vector<double> CuspProfile::enclosed(const RadialGrid& grid, double mass) const {
  const auto per_log_radius = [&](double x) { return mass * x * x * x * density(x); };
  std::vector<double> masses{per_log_radius(grid.radius[0] / scale_) / 2};
  for (size_t i = 1; i < grid.radius.size(); ++i) {
    const double inner = grid.radius[i - 1] / scale_;
    const double outer = grid.radius[i] / scale_;
    const double simpson =
        per_log_radius(inner) + 4 * per_log_radius(std::sqrt(inner * outer)) + per_log_radius(outer);
    masses.push_back(masses.back() + simpson * RadialGrid::log_step / 6);
  }
  return masses;
}

double CuspProfile::total_share(const RadialGrid& grid) const {
  return cutoff_ ? enclosed(grid, 1).back() : 1;
}

SphereSampler CuspProfile::sampler(const RadialGrid& grid, std::span<const double> pull,
                                   PartRandom random) const {
  SphereTable table{grid.radius, enclosed(grid, 1)};
  std::vector<double> density_gradient;
  for (size_t i = 0; i < grid.radius.size(); ++i) {
    const double r = grid.radius[i];
    table.climb.push_back(i == 0 ? 0
                                 : table.climb.back() + (pull[i - 1] * grid.radius[i - 1] + pull[i] * r) *
                                                            RadialGrid::log_step / 2);
    density_gradient.push_back(steepness(r / scale_) * density(r / scale_) / (pull[i] * r));
  }
  table.distribution = eddington_inversion(table.climb, density_gradient);
  return {std::move(table), cutoff_ ? 1 : sampled_mass_share, random};
}

Structure build_cusp(const CuspConfig& cusp, const GravitySetting& setting) {
  check_particle_count(static_cast<double>(cusp.count));
  const CuspProfile profile(cusp);
  const RadialGrid grid(profile.lengths());
  const double share = profile.total_share(grid);
  const MirroredSets sets{cusp.count};

  Structure part;
  part.mass = draw_masses(cusp, setting);
  for (int64_t i = 0; i < cusp.count; ++i) part.mass[i] = part.mass[2 * sets.set_of(i)];
  const double total_mass =
      scale_masses(part.mass, cusp.mass ? std::optional(*cusp.mass * share) : std::nullopt);

  const RadialSource self{profile.enclosed(grid, total_mass / share), setting.softening_of("1")};
  const SphereSampler sampler =
      profile.sampler(grid, radial_pull(grid, {&self, 1}, self.softening, setting), setting.random);
  append_mirrored(part, sets, std::cref(sampler));
  return part;
}

}  // namespace mote
