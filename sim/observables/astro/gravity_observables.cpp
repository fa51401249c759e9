// The observables of star clusters and planets. docs/gravity.md defines each column.
#include <fmt/format.h>

#include <numbers>

#include "kernels/observe/momenta.hpp"
#include "sim/base/orbital_elements.hpp"
#include "sim/events/energy_error.hpp"
#include "sim/measure/density_center.hpp"
#include "sim/measure/totals.hpp"
#include "sim/observables/astro/binaries.hpp"
#include "sim/observables/astro/bound_mass.hpp"
#include "sim/observables/astro/primaries.hpp"
#include "sim/observables/common/observable.hpp"
#include "sim/observables/common/selection.hpp"

namespace mote {
namespace {

/// Each body's distance from the centre and its index, nearest first.
std::vector<std::pair<double, size_t>> by_distance(const System& bodies, Vec3d center) {
  std::vector<std::pair<double, size_t>> sorted;
  for (const Vec3d at : bodies.state.position) sorted.emplace_back(norm(at - center), sorted.size());
  std::ranges::sort(sorted);
  return sorted;
}

Rows virial_of(const System& bodies, double energy_unit) {
  const State& state = bodies.state;
  const std::vector<double> weights = weights_of(bodies);
  const Vec3d center = weighted_mean(state.position, weights);
  const Vec3d drift = weighted_mean(state.velocity, weights);
  double kinetic = 0;
  double virial = 0;
  for (size_t i = 0; i < weights.size(); ++i) {
    kinetic += energy_unit * weights[i] * norm2(state.velocity[i] - drift) / 2;
    virial += energy_unit * weights[i] * dot(state.position[i] - center, state.acceleration[i]);
  }
  return {{{"virial_ratio", -kinetic / virial}, {"kinetic", kinetic}, {"virial", virial}}};
}

Rows density_center_of(const System& bodies) {
  const auto [at, moving, radius, density] = find_core(bodies);
  return {{{"x", at.x},
           {"y", at.y},
           {"z", at.z},
           {"vx", moving.x},
           {"vy", moving.y},
           {"vz", moving.z},
           {"core_radius", radius},
           {"core_density", density}}};
}

/// A comoving run's radii are physical ones, about the centre of mass.
Rows lagrangian_radii_of(const System& bodies, const std::vector<double>& fractions,
                         std::optional<double> scale_factor) {
  const std::vector<double> weights = weights_of(bodies);
  const std::vector<std::pair<double, size_t>> sorted = by_distance(
      bodies, scale_factor ? weighted_mean(bodies.state.position, weights) : find_core(bodies).center);
  std::vector<double> enclosed;
  enclosed.reserve(sorted.size());
  for (const auto& [distance, body] : sorted)
    enclosed.push_back((enclosed.empty() ? 0 : enclosed.back()) + weights[body]);
  Rows rows;
  for (const double fraction : fractions) {
    const size_t place =
        std::lower_bound(enclosed.begin(), enclosed.end(), fraction * enclosed.back()) - enclosed.begin();
    rows.push_back({{"fraction", fraction}, {"radius", scale_factor.value_or(1) * sorted.at(place).first}});
  }
  return rows;
}

/// Returns degrees from 0 to 360. Rounding must not turn a zero into 360.
double wrapped_angle(double radians) {
  const double angle = radians * (180 / std::numbers::pi);
  return std::max(0.0, angle - 360 * std::floor((angle + 1e-9) / 360));
}

enum class GravityMeasure {
  conservation,
  virial,
  density_center,
  lagrangian_radii,
  bound_mass,
  radial_profile,
  orbital_elements,
  binaries,
  binary_census
};

class GravityObservables final : public Observable {
 public:
  GravityObservables(const ObservableConfig& settings, const Config& config, Replica replica,
                     GravityMeasure measure)
      : settings_(settings), config_(config), replica_(replica), measure_(measure) {
    if (measure == GravityMeasure::orbital_elements) deck_orbits_ = deck_orbits(config, replica.system());
    if (measure == GravityMeasure::conservation && EnergyReference::applies_to(config))
      first_energies_ = std::make_unique<EnergyReference>(config, replica);
  }

  /// The first call fixes what later ones compare with.
  Rows observe(const SampleContext& sampling) override {
    if (measure_ == GravityMeasure::conservation) return conservation(sampling);
    System bodies = replica_.system();
    bodies.state = replica_.state(measure_ == GravityMeasure::virial);
    const std::vector<int32_t> members = members_of(bodies, settings_.group);
    if (measure_ == GravityMeasure::orbital_elements) return orbital_elements(bodies, members);
    if (members.empty()) return {};
    if (settings_.group) bodies = bodies.collective_subset(members);
    if (measure_ == GravityMeasure::virial) return virial_of(bodies, replica_.units().mv2_to_energy);
    if (measure_ == GravityMeasure::binaries || measure_ == GravityMeasure::binary_census) {
      return (measure_ == GravityMeasure::binaries ? binaries_of : census_of)(
          bodies, config_.forces.gravity.value(), replica_.units().mv2_to_energy);
    }
    if (measure_ == GravityMeasure::density_center) return density_center_of(bodies);
    if (measure_ == GravityMeasure::lagrangian_radii) {
      const std::optional<Background>& background = config_.forces.background;
      return lagrangian_radii_of(
          bodies, settings_.fractions.value(),
          background ? std::optional(background->scale_factor_at(sampling.now.time)) : std::nullopt);
    }
    return measure_ == GravityMeasure::bound_mass
               ? bound_mass_of(bodies, config_.forces.gravity.value(), replica_)
               : radial_profile(bodies);
  }

  Named<Estimate> estimates() const override { return {}; }

  void persist(Archive& archive, const std::string& prefix) override {
    archive.keep(prefix + "reference", reference_);
    if (first_energies_) first_energies_->persist(archive, prefix);
  }

 private:
  double energy_error(double energy, const SampleContext& sampling) {
    const double gained = energy + sampling.lost.energy - reference_.at(0);
    if (!first_energies_) return relative_change(gained, std::abs(reference_.at(0)));
    const double dt = EnergyReference::leapfrog_step(config_.run[sampling.stage], sampling.clock.dt);
    if (!first_energies_->is_taken()) first_energies_->take(dt, gained - sampling.lost.energy);
    return first_energies_->error(dt, sampling.lost).value;
  }

  Rows conservation(const SampleContext& sampling) {
    const Measurement totals = replica_.measure();
    const double energy = totals.kinetic + totals.potential();
    const Totals sums = observed_totals(replica_, replica_.count(), SumSpins{replica_.view()});
    const Vec3d spin = Vec3d{sums[0], sums[1], sums[2]} + sampling.lost.spin;
    const double spins = sums[3];
    const double momenta = sums[4];
    const Vec3d momentum = totals.momentum + sampling.lost.momentum;
    if (reference_.empty())
      reference_ = {
          energy + sampling.lost.energy, momentum.x, momentum.y, momentum.z, spin.x, spin.y, spin.z};
    const auto first = [&](size_t index) {
      return Vec3d{reference_.at(index), reference_.at(index + 1), reference_.at(index + 2)};
    };
    return {{{"energy_error", energy_error(energy, sampling)},
             {"momentum_error", relative_change(norm(momentum - first(1)), momenta)},
             {"angular_momentum_error", relative_change(norm(spin - first(4)), spins)}}};
  }

  Rows radial_profile(const System& bodies) {
    const DensityCore core = find_core(bodies);
    const std::vector<double> weights = weights_of(bodies);
    const std::vector<std::pair<double, size_t>> sorted = by_distance(bodies, core.center);
    if (reference_.empty()) {
      const double outer = settings_.max.value_or(sorted[sorted.size() * 99 / 100].first);
      const double inner = settings_.min.value_or(sorted[sorted.size() / 200].first);
      reference_ = {inner > 0 && inner < outer ? inner : outer / 100,
                    std::max(outer, 1.01 * settings_.min.value_or(0))};
    }
    const auto bins = static_cast<double>(settings_.bins.value());
    const auto edge = [&](double index) {
      return reference_.at(0) * std::pow(reference_.at(1) / reference_.at(0), index / bins);
    };
    Rows rows;
    size_t next = 0;
    double enclosed = 0;
    for (; next < sorted.size() && sorted[next].first < edge(0); ++next)
      enclosed += weights[sorted[next].second];
    for (int64_t index = 0; index < settings_.bins; ++index) {
      const auto bin = static_cast<double>(index);
      const size_t first = next;
      double mass = 0;
      double outward = 0, outward2 = 0, speed2 = 0, around = 0;  // NOLINT(readability-isolate-declaration)
      for (const double end = edge(bin + 1); next < sorted.size() && sorted[next].first < end; ++next) {
        const size_t i = sorted[next].second;
        const Vec3d r = bodies.state.position[i] - core.center;
        const Vec3d v = bodies.state.velocity[i] - core.velocity;
        const double radial = dot(r, v) / sorted[next].first;
        mass += weights[i];
        outward += weights[i] * radial;
        outward2 += weights[i] * radial * radial;
        speed2 += weights[i] * norm2(v);
        around += r.x != 0 || r.y != 0 ? weights[i] * cross(r, v).z / std::hypot(r.x, r.y) : 0;
      }
      enclosed += mass;
      const double volume = 4 * std::numbers::pi / 3 * (std::pow(edge(bin + 1), 3) - std::pow(edge(bin), 3));
      rows.push_back({{"radius", edge(bin + 0.5)},
                      {"outer_radius", edge(bin + 1)},
                      {"count", static_cast<double>(next - first)},
                      {"density", mass / volume},
                      {"enclosed_mass", enclosed},
                      {"radial_dispersion", std::sqrt(std::abs(outward2 / mass - square(outward / mass)))},
                      {"tangential_speed", std::sqrt(std::abs(speed2 - outward2) / (2 * mass))},
                      {"rotation", around / mass}});
    }
    return rows;
  }

  Rows orbital_elements(const System& all, std::span<const int32_t> members) const {
    constexpr double degrees = 180 / std::numbers::pi;
    const std::vector<std::optional<RelativeOrbit>> orbits =
        relative_orbits(all, deck_orbits_, settings_.around, config_.gravitational_constant().value());
    Rows rows;
    for (const int32_t tag : members) {
      const std::optional<RelativeOrbit>& own = orbits[tag];
      if (!own) continue;
      const OrbitalElements orbit =
          elements_of(own->state, config_.gravitational_constant().value() * own->mass);
      const double mean_anomaly = mean_anomaly_of(orbit.true_anomaly, orbit.e);
      rows.push_back({{"id", static_cast<double>(all.id[tag])},
                      {"a", orbit.semi_major_axis()},
                      {"e", orbit.e},
                      {"inclination", orbit.inclination * degrees},
                      {"node", wrapped_angle(orbit.node)},
                      {"argument", wrapped_angle(orbit.argument)},
                      {"mean_anomaly", orbit.e < 1 ? wrapped_angle(mean_anomaly) : mean_anomaly * degrees}});
    }
    return rows;
  }

  const ObservableConfig& settings_;
  const Config& config_;
  Replica replica_;
  GravityMeasure measure_;
  std::vector<double> reference_;
  std::unique_ptr<EnergyReference> first_energies_;  ///< Null unless the forces are gravity alone.
  std::vector<DeckOrbit> deck_orbits_;
};

template <GravityMeasure Measure>
std::unique_ptr<Observable> make_gravity_observable(const ObservableConfig& settings, const Config& config,
                                                    const Replica& replica) {
  return std::make_unique<GravityObservables>(settings, config, replica, Measure);
}

void complete_lagrangian_radii(const ObservableDraft& draft) {
  if (!draft.settings.fractions) draft.settings.fractions = {0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9};
}

void complete_radial_profile(const ObservableDraft& draft) {
  ObservableConfig& settings = draft.settings;
  settings.bins = settings.bins.value_or(24);
  draft.refuse_if(settings.min && *settings.min <= 0, "min", "this must be above 0");
  draft.refuse_if(settings.max && *settings.max <= 0, "max", "this must be above 0");
}

void complete_conservation(const ObservableDraft& draft) {
  draft.refuse_if(draft.config.cosmology.has_value(), "kind",
                  "a comoving run has the log's layzer_irvine in its place");
}

void require_gravity(const ObservableDraft& draft) {
  draft.refuse_if(!draft.config.forces.gravity, "kind", "this needs forces.gravity");
}

void check_boundaries_are_open(const ObservableCheck& check) {
  const std::optional<int64_t> around = check.settings.around;
  check.refuse_if(around && check.is_so_everywhere(!std::ranges::binary_search(check.system.id, *around)),
                  "around", fmt::format("no body has the id {}", around.value_or(0)));
  check.refuse_if(check.box.any_periodic() && !check.config.cosmology, "kind", "this needs open boundaries");
}

template <GravityMeasure Measure>
ObservableKind gravity_observable(const char* name, const char* keys, bool needs_three_dimensions,
                                  ObservableKind::Complete complete) {
  return {.name = name,
          .output = ObservableOutput::gravity_series,
          .keys = keys,
          .needs_molecules = false,
          .needs_three_dimensions = needs_three_dimensions,
          .complete = complete,
          .check = Measure == GravityMeasure::conservation ? nullptr : check_boundaries_are_open,
          .device_bytes = nullptr,
          .checkpoint_bytes = nullptr,
          .make = make_gravity_observable<Measure>,
          .suits_periodic_gravity =
              Measure == GravityMeasure::conservation || Measure == GravityMeasure::lagrangian_radii};
}

}  // namespace

void add_gravity_observables(ObservableKinds& kinds) {
  using enum GravityMeasure;
  constexpr bool only_3d = true;
  constexpr bool also_2d = false;
  kinds.push_back(gravity_observable<conservation>("conservation", "", also_2d, complete_conservation));
  kinds.push_back(gravity_observable<virial>("virial", "group", also_2d, nullptr));
  kinds.push_back(gravity_observable<density_center>("density_center", "group", only_3d, nullptr));
  kinds.push_back(gravity_observable<lagrangian_radii>("lagrangian_radii", "group fractions", also_2d,
                                                       complete_lagrangian_radii));
  kinds.push_back(gravity_observable<bound_mass>("bound_mass", "group", also_2d, require_gravity));
  kinds.push_back(gravity_observable<radial_profile>("radial_profile", "group bins min max", only_3d,
                                                     complete_radial_profile));
  kinds.push_back(
      gravity_observable<orbital_elements>("orbital_elements", "group around", also_2d, require_gravity));
  kinds.push_back(gravity_observable<binaries>("binaries", "group", also_2d, require_gravity));
  kinds.back().catalogue_columns = [](const Config&) {
    return std::vector<std::string>(binary_columns.begin(), binary_columns.end());
  };
  kinds.push_back(gravity_observable<binary_census>("binary_census", "group", also_2d, require_gravity));
}

}  // namespace mote
