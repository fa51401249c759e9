// The deck's `run`, as typed values.
#pragma once

#include "sim/config/forces_config.hpp"
#include "sim/config/integrator_kind.hpp"
#include "sim/config/schedule_config.hpp"

namespace mote {

enum class ThermostatKind { langevin, bussi, nose_hoover };

struct ThermostatConfig {
  ThermostatKind kind = ThermostatKind::langevin;
  Ramp temperature;
  double damping = 0;
};

struct GroupThermostatConfig : ThermostatConfig {
  std::string group;

  /// The log has the energy that it has added under this name.
  std::string column() const { return "heat_" + group; }
};

struct SubstepConfig {
  double max_distance = 0;
};

struct RecoilConfig {
  std::string group;
  double energy = 0;
  Vec3d direction;
};

struct TemperingConfig {
  double highest = 0;
  std::optional<std::vector<double>> between;
  int64_t every = 100;
};

enum class Coupling { isotropic, axes, triclinic, semi_isotropic };

struct PressureConfig {
  std::optional<Ramp> pressure;
  std::array<std::optional<Ramp>, 3> along;
  std::optional<Coupling> coupling;

  bool changes() const {
    return pressure.value_or(0).changes() ||
           std::ranges::any_of(along, [](const auto& own) { return own && own->changes(); });
  }
};

enum class BarostatKind { mtk, cell_rescaling };

struct BarostatConfig : PressureConfig {
  double damping = 0;
  std::optional<BarostatKind> kind;
  std::optional<double> bulk_modulus;
};

struct StrainRateConfig {
  std::optional<Ramp> engineering_rate, true_rate;

  Ramp rate() const { return engineering_rate.value_or(true_rate.value_or(0)); }
  double fastest() const { return std::max(std::abs(rate().from), std::abs(rate().to)); }
};

inline constexpr std::array strain_names = {"x", "y", "z", "xy", "xz", "yz"};

struct DeformConfig {
  std::array<std::optional<StrainRateConfig>, 6> rates;

  bool shears() const { return rates[3] || rates[4] || rates[5]; }
};

struct StrainConfig {
  std::array<std::optional<double>, 6> components;

  bool shears() const { return components[3] || components[4] || components[5]; }
};

struct MoveConfig {
  std::string group;
  Vec3<Ramp> velocity;
};

struct MinimizeConfig {
  double force = 1e-4;
  std::optional<PressureConfig> box;
};

enum class Collisions { none, merge };

struct BlockStepsConfig {
  std::optional<double> eta;
  std::optional<int64_t> levels;
};

/// Where a comoving stage's steps fall, which follows from its keys and the stages before.
struct Expansion {
  Background background;
  double first_scale_factor, last_scale_factor;
  double log_step;
  int64_t steps;
};

struct UntilConfig {
  std::optional<double> escape, encounter, energy_error;
  std::optional<int64_t> bodies;
  int64_t every = 10;
};

struct RemovalConfig {
  double beyond = 0;
  int64_t every = 100;
};

struct MassLossConfig {
  std::filesystem::path file;
  double time_unit = 0, mass_unit = 1;
  double every = 0;
};

struct MegnoConfig {
  std::optional<int64_t> displace;
};

struct ScheduleConfig {
  Schedule every;
};

struct StageOutputConfig {
  std::optional<ScheduleConfig> log;
  std::optional<ScheduleConfig> snapshots;
  std::optional<ScheduleConfig> render;
};

struct StageConfig {
  std::optional<std::string> name;
  std::optional<int64_t> steps;
  std::optional<double> time;
  std::optional<double> redshift, scale_factor;
  std::optional<double> dt, dlna;
  std::optional<Expansion> expansion;
  IntegratorIndex integrator{};
  std::optional<ThermostatConfig> thermostat;
  std::optional<StageOutputConfig> output;
  std::optional<BlockStepsConfig> blocks;
  std::optional<double> eta, epsilon;
  std::optional<Collisions> collisions;
  std::optional<RemovalConfig> remove;
  std::optional<double> log_encounters;
  std::optional<MassLossConfig> mass_loss;
  std::optional<MegnoConfig> megno;
  std::optional<bool> backward, regularize;
  std::optional<UntilConfig> until;
  std::optional<double> max_energy_error;
  std::optional<bool> allow_unresolved;
  std::optional<bool> remove_momentum;
  bool names_integrator = false;  ///< Otherwise `integrator` is only the default.

  std::optional<StageForcesConfig> forces;
  std::optional<BarostatConfig> barostat;
  std::optional<DeformConfig> deform;
  std::optional<MinimizeConfig> minimize;
  std::optional<double> max_move;
  OneOrMore<std::string> hold;
  OneOrMore<MoveConfig> move;
  OneOrMore<PushConfig> push;
  std::optional<TemperingConfig> tempering;
  OneOrMore<GroupThermostatConfig> group_thermostats;
  std::optional<Vec3d> heat_drive;
  std::optional<SubstepConfig> substeps;
  std::optional<RecoilConfig> recoil;
  std::optional<StrainConfig> strain;

  /// A stage with no name goes by its place in the run.
  std::string called(size_t index) const { return name.value_or(std::to_string(index)); }
  /// Whether it says itself how large an energy error it accepts.
  bool limits_energy_error() const { return max_energy_error || (until && until->energy_error); }
  bool merges() const { return collisions == Collisions::merge; }
  bool changes_bodies() const { return merges() || remove || mass_loss; }
  /// Whether every step must look for bodies that come close.
  bool watches_pairs() const { return merges() || log_encounters || (until && until->encounter); }
  double direction() const { return backward.value_or(false) ? -1 : 1; }
  bool is_empty() const { return steps == 0 || time == 0 || (expansion && expansion->steps == 0); }
  bool has_thermostat(ThermostatKind kind) const { return thermostat && thermostat->kind == kind; }
  bool rescales() const { return thermostat && thermostat->kind != ThermostatKind::langevin; }
  bool changes_box() const { return barostat || deform || (minimize && minimize->box); }
  /// Whether the stage's steps need more than the pair kernel can do by itself.
  bool is_coupled() const { return rescales() || is_coupled_beside_thermostat(); }
  bool is_coupled_beside_thermostat() const {
    return barostat || deform || max_move || !hold.empty() || !move.empty() || !group_thermostats.empty() ||
           heat_drive;
  }
  /// A lone chain with a damping of 50 steps or more conserves energy as well inside the plain step as
  /// between steps.
  bool has_slow_chain() const {
    return has_thermostat(ThermostatKind::nose_hoover) && !is_coupled_beside_thermostat() && dt &&
           thermostat->damping > 49.999 * *dt;
  }
  bool has_group_thermostat(ThermostatKind kind) const {
    return std::ranges::count(group_thermostats, kind, &ThermostatConfig::kind) > 0;
  }

  /// Lists the groups whose members its steps must know.
  std::vector<std::string> groups() const {
    std::vector<std::string> names(hold.begin(), hold.end());
    for (const MoveConfig& own : move) names.push_back(own.group);
    for (const PushConfig& own : push) names.push_back(own.group);
    for (const GroupThermostatConfig& own : group_thermostats) names.push_back(own.group);
    if (recoil) names.push_back(recoil->group);
    return names;
  }

  /// Lists the columns that its method adds to the log.
  std::vector<std::string> value_names() const {
    std::vector<std::string> names;
    if (substeps) names.emplace_back("dt");
    if (expansion) names.insert(names.end(), {"redshift", "scale_factor", "layzer_irvine"});
    if (megno) names.insert(names.end(), {"megno", "log_growth"});
    for (const GroupThermostatConfig& own : group_thermostats) names.push_back(own.column());
    return names;
  }

  bool is_brownian() const { return method().name.value == "brownian"; }
  /// BAOAB with no memory of the velocities is Leimkuhler and Matthews's method for Brownian dynamics, if it
  /// takes this step in place of one of the given length.
  double verlet_step(double length) const {
    return is_brownian() && thermostat ? std::sqrt(2 * thermostat->damping * length) : length;
  }
  bool rescales_cell() const { return barostat && barostat->kind == BarostatKind::cell_rescaling; }
  bool shears() const {
    return (deform && deform->shears()) || (barostat && barostat->coupling == Coupling::triclinic);
  }

  /// Bussi's thermostat and cell rescaling may act once in this many steps, which saves most of their sums.
  int32_t longest_coupling_interval() const {
    const bool has_piston = barostat && !rescales_cell();
    if (!dt || deform || substeps || has_piston || has_thermostat(ThermostatKind::nose_hoover)) return 1;
    double longest = barostat ? barostat->damping / 50 : INFINITY;
    if (rescales()) longest = std::min(longest, thermostat->damping / 10);
    for (const int32_t interval : {50, 25, 10, 5}) {
      if (std::isfinite(longest) && interval * *dt < 1.001 * longest) return interval;
    }
    return 1;
  }

  const IntegratorKind& method() const { return integrator_kinds()[static_cast<size_t>(integrator)]; }
  bool is_adaptive() const { return method().is_adaptive; }
  bool is_high_accuracy() const { return method().is_high_accuracy; }
};

}  // namespace mote
