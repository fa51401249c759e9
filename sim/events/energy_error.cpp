#include "sim/events/energy_error.hpp"

#include <numeric>

#include "kernels/gravity/collisions.hpp"
#include "kernels/observe/momenta.hpp"
#include "sim/forces/external/external_term.hpp"
#include "sim/forces/external/friction_term.hpp"
#include "sim/measure/totals.hpp"
#include "sim/parameters/softenings.hpp"

namespace mote {
namespace {

double larger_in_size(double one, double other) { return std::abs(other) > std::abs(one) ? other : one; }

bool is_axisymmetric(const ExternalPotential& own) {
  return own.kind != ExternalKind::bar && own.center.x == 0 && own.center.y == 0;
}

/// Works out a body's invariant on the host.
auto invariant_in(const SteadyField& field, const System& system, const State& state, int32_t tag) {
  const auto listed = [](const std::vector<Vec3d>& values) {
    return [&values](int32_t body) { return values[body]; };
  };
  return field.invariant_of(tag, system.type[tag], listed(state.position), listed(state.velocity));
}

}  // namespace

bool is_driven(const StageConfig& stage) {
  return !stage.hold.empty() || !stage.move.empty() || !stage.push.empty();
}

bool EnergyReference::applies_to(const Config& config) {
  return config.forces.only_gravity() && std::ranges::all_of(config.run, [&](const StageConfig& stage) {
           return !stage.forces || config.forces_of(stage).only_gravity();
         });
}

bool EnergyReference::is_kept_by(const ForcesConfig& forces, const Units& units) {
  return !forces.dissipates() &&
         (!has_moving_potentials(forces) || steady_rotation(external_potentials(forces, units)));
}

bool EnergyReference::is_only_lowered_by(const ForcesConfig& forces) {
  const std::vector<const TermKind*> kinds = kinds_in(forces);
  const auto is_drag = [&](const TermKind* kind) { return kind->needs(forces).dissipates; };
  // Migration may be outward, and moving matter may drag a body along.
  return has_dynamical_friction(forces) && std::ranges::count_if(kinds, is_drag) == 1 &&
         !has_moving_potentials(forces);
}

EnergyReference::EnergyReference(const Config& config, Replica replica)
    : config_(config),
      replica_(replica),
      potentials_(external_potentials(config.forces, replica.units())),
      rotation_(steady_rotation(potentials_).value_or(0)),
      has_test_bodies_(!config.forces.gravity),
      is_isolated_(potentials_.empty() && std::ranges::none_of(config.run, is_driven)) {
  for (const double mass : replica.system().mass) {
    mass_ += mass;
    has_test_bodies_ |= mass == 0;
  }
  // A drag has no energy of its own.
  const auto adds_energy = [&](const TermKind* kind) {
    const TermNeeds needs = kind->needs(config.forces);
    return needs.adds_to_gravity && !needs.dissipates;
  };
  const auto loses_mass = [](const StageConfig& stage) { return stage.mass_loss.has_value(); };
  has_test_bodies_ &= !config.forces.has_periodic_gravity(replica.box()) &&
                      std::ranges::none_of(kinds_in(config.forces), adds_energy) &&
                      std::ranges::none_of(config.run, loses_mass);
  if (!potentials_.empty()) device_potentials_ = {replica.device(), potentials_};
}

EnergyReference::Energies EnergyReference::energies(const Losses& lost) const {
  const Measurement totals = replica_.measure();
  const double unit = replica_.units().mv2_to_energy;
  const auto bulk_of = [&](Vec3d momentum, double whole) {
    return whole > 0 ? unit * norm2(momentum) / (2 * whole) : 0;
  };
  const std::vector<double>& masses = replica_.system().mass;
  const double mass = std::accumulate(masses.begin(), masses.end(), 0.0);
  const double bulk = bulk_of(totals.momentum, mass);
  double binding = 0;
  for (const auto& [name, energy] : totals.forces.energies) binding += name == "gravity" ? energy : 0;
  double conserved = totals.kinetic - (is_isolated_ ? bulk_of(totals.momentum + lost.momentum, mass_) : 0) +
                     totals.potential();
  if (rotation_ != 0) conserved -= rotation_ * spin(lost);
  return {conserved + lost.energy, totals.kinetic - bulk, binding, bulk,
          totals.momentum * (mass > 0 ? 1 / mass : 0)};
}

double EnergyReference::spin(const Losses& lost) const {
  return replica_.units().mv2_to_energy *
         (observed_totals(replica_, replica_.count(), SumSpins{replica_.view()})[2] + lost.spin.z);
}

Vec3d EnergyReference::center() const {
  const Buffer<Totals> moments(replica_.device(), 1);
  replica_.device().reduce({}, replica_.count(), SumMassMoment{replica_.view()}, moments.span());
  return SumMassMoment::center_of(moments.download(0));
}

Totals EnergyReference::sum_external_orbits(Vec3d center) const {
  Totals sums = observed_totals(
      replica_, replica_.count(),
      SumExternalOrbits{replica_.view(), device_potentials_.span(), replica_.time(), center,
                        external_field(potentials_, center, {}, replica_.time()).acceleration});
  for (double& sum : sums) sum *= replica_.units().mv2_to_energy;
  return sums;
}

void EnergyReference::take(double leapfrog_dt, double gained) {
  const Energies now = energies({});
  is_taken_ = true;
  first_energy_ = now.conserved - gained;
  first_internal_ = now.internal_kinetic + now.binding - gained;
  if (!potentials_.empty()) {
    const Totals sums = sum_external_orbits(center());
    keeps_spin_ = std::ranges::all_of(potentials_, is_axisymmetric);
    first_spin_ = spin({});
    first_excess_ = square(leapfrog_dt) * sums[1];
    // A cluster that fills its tidal radius has about ten times as much binding energy as tidal. A lone
    // mass has only the rounding of each.
    is_self_gravitating_ = -now.binding > 0.1 * sums[2] + energy_resolution * sums[0] && rotation_ == 0;
  }
  first_invariants_.clear();
  if (has_test_bodies_ && find_sources() && is_field_steady()) take_invariants();
}

double EnergyReference::error_of_masses(double leapfrog_dt, const Losses& lost) const {
  const Energies now = energies(lost);
  const double change = now.conserved - first_energy_;
  if (allows_losses_ && change < 0) return 0;
  const double scale =
      std::max(energy_scale(first_internal_, now.binding), energy_resolution * now.bulk_kinetic);
  if (potentials_.empty()) return relative_change(change, scale);
  const Totals sums = sum_external_orbits();
  const double of_orbits = relative_change(change, std::max(sums[0], scale));
  if (!is_self_gravitating_ || allows_losses_) return of_orbits;
  // Leapfrog's energy swings along the common orbit, by less for bodies on shorter block steps. That can
  // dwarf the internal energy, and does it no harm.
  const double swing = first_excess_ - square(leapfrog_dt) * sums[1];
  double rest = change - std::clamp(change, std::min(swing, 0.0), std::max(swing, 0.0));
  // So can the slightest error in the common velocity, which the angular momentum shows.
  if (const Vec3d at = keeps_spin_ ? center() : Vec3d{}; at != Vec3d{}) {
    const double explained = cross(at, now.bulk_velocity).z / norm2(at) * (spin(lost) - first_spin_);
    if (std::abs(rest - explained) < std::abs(rest)) rest -= explained;
  }
  return larger_in_size(of_orbits, relative_change(rest, std::max(scale, now.internal_kinetic / 4)));
}

EnergyError EnergyReference::error(double leapfrog_dt, const Losses& lost) {
  const double of_masses = config_.forces.gravity ? error_of_masses(leapfrog_dt, lost) : 0;
  const EnergyError of_a_body = error_of_test_bodies();
  return std::abs(of_a_body.value) > std::abs(of_masses) ? of_a_body : EnergyError{of_masses};
}

bool EnergyReference::shows_loss_of(int32_t tag, double binding_energy) const {
  if (!config_.forces.gravity || replica_.system().mass[tag] == 0) return !first_invariants_.empty();
  return binding_energy > 0.2 * std::abs(first_energy_);
}

bool EnergyReference::find_sources() {
  const System& system = replica_.system();
  const Softenings softenings(config_.forces.gravity, system);
  reach_of_type_ = softenings.reaches();
  field_ = {.problem = {.spin = field_.problem.spin}, .is_spline = softenings.is_spline};
  RestrictedProblem& problem = field_.problem;
  for (int32_t tag = 0; tag < system.size() && config_.forces.gravity; ++tag) {
    if (system.mass[tag] == 0) continue;
    if (problem.sources == 2) return false;
    problem.source[problem.sources] = tag;
    problem.gm[problem.sources] = config_.gravitational_constant().value() * system.mass[tag];
    field_.source_reach[problem.sources++] = reach_of_type_[system.type[tag]];
  }
  return true;
}

bool EnergyReference::is_field_steady() {
  RestrictedProblem& problem = field_.problem;
  problem.spin = {0, 0, rotation_};
  if (problem.sources > 0 && has_moving_potentials(config_.forces)) return false;
  if (problem.sources == 0 || (problem.sources == 1 && potentials_.empty())) return true;
  const State state = replica_.state();
  const auto [first, second] = problem.source;
  if (problem.sources == 1) {
    return state.velocity[first] == Vec3d{} &&
           external_field(potentials_, state.position[first], {}, 0).acceleration == Vec3d{};
  }
  const Vec3d apart = state.position[second] - state.position[first];
  const Vec3d closing = state.velocity[second] - state.velocity[first];
  const Softening<double> softening =
      softening_of(std::max(field_.source_reach[0], field_.source_reach[1]), field_.is_spline);
  const double circular2 =
      (problem.gm[0] + problem.gm[1]) * softening.field(norm2(apart) + softening.floor()).pull * norm2(apart);
  problem.spin = cross(apart, closing) * (1 / norm2(apart));
  // Jacobi's constant varies by a few times the eccentricity, which must stay well below any warning.
  constexpr double most_eccentricity = 3e-5;
  return is_isolated_ &&
         std::hypot(norm2(closing) / circular2 - 1,
                    dot(apart, closing) / std::sqrt(norm2(apart) * circular2)) < most_eccentricity;
}

SteadyField EnergyReference::field_on_host() const {
  SteadyField field = field_;
  field.reach_of_type = reach_of_type_;
  field.potentials = potentials_;
  field.time = replica_.time();
  field.allows_losses = allows_losses_;
  return field;
}

SteadyField EnergyReference::field_on_device() {
  if (device_reaches_.size() == 0) device_reaches_ = {replica_.device(), reach_of_type_};
  SteadyField field = field_;
  field.reach_of_type = device_reaches_.span();
  field.potentials = device_potentials_.span();
  field.time = replica_.time();
  field.allows_losses = allows_losses_;
  return field;
}

// A few bodies are worked out on the host, since thousands of copies share one download but not a launch.
void EnergyReference::take_invariants() {
  const System& system = replica_.system();
  ids_ = system.id;
  if (system.size() > max_few_bodies) {
    device_invariants_ = Buffer<double>(replica_.device(), system.size());
    replica_.device().for_each(
        {}, system.size(), StoreInvariants{replica_.view(), field_on_device(), device_invariants_.span()});
    first_invariants_ = device_invariants_.download();
    return;
  }
  const State state = replica_.state();
  const SteadyField field = field_on_host();
  for (int32_t tag = 0; tag < system.size(); ++tag) {
    first_invariants_.push_back(
        field.is_test_body(system.mass[tag]) ? invariant_in(field, system, state, tag).value : 0);
  }
}

void EnergyReference::follow_system() {
  const std::vector<int64_t>& left = replica_.system().id;
  if (first_invariants_.empty() || (!std::exchange(has_stale_sources_, false) && ids_.size() == left.size()))
    return;
  const int32_t sources = field_.problem.sources;
  find_sources();
  std::vector<double> kept;
  // Two masses that have merged have another field.
  for (size_t tag = 0; tag < ids_.size() && field_.problem.sources == sources; ++tag) {
    if (std::ranges::binary_search(left, ids_[tag])) kept.push_back(first_invariants_[tag]);
  }
  if (field_.problem.sources == sources && kept.size() != left.size()) Archive::fail("invariant_ids");
  first_invariants_ = std::move(kept);
  ids_ = left;
}

EnergyError EnergyReference::error_of_test_bodies() {
  const System& system = replica_.system();
  follow_system();
  if (first_invariants_.empty()) return {};
  if (system.size() > max_few_bodies) {
    if (device_invariants_.size() != first_invariants_.size())
      device_invariants_ = {replica_.device(), first_invariants_};
    CompareInvariants comparison{replica_.view(), field_on_device(), device_invariants_.span()};
    const Totals extremes = observed_totals(replica_, system.size(), comparison);
    const double worst = larger_in_size(extremes[0], -extremes[1]);
    comparison.sought = std::abs(worst);
    return {worst, system.id[static_cast<size_t>(observed_totals(replica_, system.size(), comparison)[2])]};
  }
  const State state = replica_.state();
  const SteadyField field = field_on_host();
  EnergyError worst;
  for (int32_t tag = 0; tag < system.size(); ++tag) {
    if (!field.is_test_body(system.mass[tag])) continue;
    const double error = field.error_of(invariant_in(field, system, state, tag), first_invariants_[tag]);
    if (std::abs(error) > std::abs(worst.value)) worst = {error, system.id[tag]};
  }
  return worst;
}

// The reference is restored before the engine, which then still has the bodies that were later absorbed.
void EnergyReference::persist(Archive& archive, const std::string& prefix) {
  const std::string name = prefix + "energy_reference";
  is_taken_ = archive.is_kept(name, is_taken_);
  if (!is_taken_) return;
  Vec3d& spin = field_.problem.spin;
  std::vector values{
      first_energy_, first_internal_, first_excess_, is_self_gravitating_ ? 1.0 : 0.0,
      spin.x,        spin.y,          spin.z,        static_cast<double>(field_.problem.sources)};
  archive.keep(name, values);
  if (values.size() != 8) Archive::fail(name);
  first_energy_ = values[0];
  first_internal_ = values[1];
  first_excess_ = values[2];
  is_self_gravitating_ = values[3] != 0;
  spin = {values[4], values[5], values[6]};
  field_.problem.sources = static_cast<int32_t>(values[7]);
  keeps_spin_ = archive.is_kept(prefix + "first_spin", keeps_spin_);
  if (keeps_spin_) archive.keep(prefix + "first_spin", first_spin_);
  if (!archive.is_kept(prefix + "invariants", !first_invariants_.empty())) return;
  archive.keep(prefix + "invariants", first_invariants_);
  archive.keep(prefix + "invariant_ids", ids_);
  if (ids_.size() != first_invariants_.size()) Archive::fail(prefix + "invariants");
  has_stale_sources_ |= archive.restoring();
}

}  // namespace mote
