// Thermal conductivity and shear viscosity, as integrals of the autocorrelation of a flux at equilibrium. The
// device sums the flux, of which the host keeps one `max_lag`. Each such stretch of the run is a block, with
// an integral of its own, and the error bars come from those.
#include <fmt/format.h>

#include "sim/base/vectors.hpp"
#include "sim/engine/stage_rules.hpp"
#include "sim/keys/force_codecs.hpp"
#include "sim/observables/common/geometry.hpp"
#include "sim/observables/common/momentum_flux.hpp"
#include "sim/observables/transport/transport_checks.hpp"
#include "sim/observables/transport/transport_units.hpp"

namespace mote {
namespace {

enum class Flux { heat, momentum };

/// Returns the steps between samples, or zero if the schedule is not even.
int64_t steps_between(const Schedule& every, double dt) {
  if (every.kind == Schedule::Kind::steps) return every.count;
  const double steps = every.kind == Schedule::Kind::time ? every.period / dt : 0;
  return std::abs(steps - std::round(steps)) < 1e-9 * steps ? std::llround(steps) : 0;
}

double lags_of(const ObservableConfig& settings, double dt) {
  return std::round(settings.max_lag.value() /
                    (static_cast<double>(steps_between(settings.every.value(), dt)) * dt));
}

/// Nothing flows for long across an open axis. The components are x, y and z, or xy, xz and yz.
std::vector<int32_t> components_of(Flux flux, const System& system) {
  const auto repeats = [&](int32_t axis) {
    return axis < system.dimensions && system.state.box.periodic(axis);
  };
  return indices_where(3, [&](int32_t k) {
    return flux == Flux::heat ? repeats(k) : repeats(k == 2 ? 1 : 0) && repeats(k == 0 ? 1 : 2);
  });
}

class GreenKubo final : public Observable {
 public:
  GreenKubo(const ObservableConfig& settings, const Config& config, Replica replica, Flux flux)
      : settings_(settings), config_(config), replica_(replica), flux_(flux) {}

  Rows observe(const SampleContext& sampling) override {
    const StageClock& clock = sampling.clock;
    if (clock.steps() == 0) return {};
    if (recent_.empty()) begin(config_.run[sampling.stage]);
    if (!degrees_) {
      const StageConfig& stage = config_.run[sampling.stage];
      degrees_ = degrees_of_freedom(stage, config_.forces_of(stage), replica_.system());
    }
    // The stage's ends are sampled too, and may lie off the even steps.
    if (!clock.is_start(sampling.now) && sampling.now.step <= clock.last_whole_step() &&
        clock.is_due(sampling.schedule, sampling.now))
      add_sample();
    Rows rows;
    for (size_t lag = 0; sampling.ends_stage && lag <= lags() && average(lag, integral).samples > 0; ++lag)
      rows.push_back(row(lag));
    return rows;
  }

  Named<Estimate> estimates() const override {
    if (plateau_.empty() || plateau_[0].count() == 0) return {};
    const Estimate level = scaled(Estimate::of(plateau_[0]));
    const Estimate rise = scaled(Estimate::of(plateau_[1]));
    // An integral that is plainly still changing is not the coefficient.
    const bool is_rising = std::abs(rise.mean) > 4 * rise.error + 0.05 * std::abs(level.mean);
    return {{name(), is_rising ? Estimate{NAN} : level},
            {name() + "_rise", rise},
            {"temperature", {temperatures_ / static_cast<double>(samples_)}}};
  }

  std::string warning() const override {
    const Named<Estimate> found = estimates();
    if (found.empty() || !std::isnan(found.front().second.mean)) return "";
    return fmt::format(
        "the summary gives no {}, since its integral is still changing at max_lag; lengthen that", name());
  }

  void persist(Archive& archive, const std::string& prefix) override {
    archive.keep(prefix + "interval", interval_);
    archive.keep(prefix + "samples", samples_);
    archive.keep(prefix + "temperatures", temperatures_);
    archive.keep(prefix + "volumes", volumes_);
    archive.keep(prefix + "recent", recent_);
    archive.keep(prefix + "products", products_);
    BlockAverage::persist_all(archive, prefix + "averages", averages_);
    BlockAverage::persist_all(archive, prefix + "plateau", plateau_);
    if (products_.size() != recent_.size() || averages_.size() != recent_.size() / 3 * quantities)
      Archive::fail(prefix + "products");
  }

 private:
  /// The flux's three components have their own integrals too.
  enum Quantity : size_t { correlation = 3, integral, quantities };

  std::string name() const { return flux_ == Flux::heat ? "conductivity" : "viscosity"; }
  double mean_of(Vec3d flux) const {
    double sum = 0;
    for (const int32_t k : components_) sum += flux[k];
    return sum / static_cast<double>(components_.size());
  }
  size_t lags() const { return recent_.size() / 3 - 1; }

  void begin(const StageConfig& stage) {
    interval_ = static_cast<double>(steps_between(settings_.every.value(), *stage.dt)) * *stage.dt;
    recent_.resize(3 * (static_cast<size_t>(lags_of(settings_, *stage.dt)) + 1));
    products_.resize(recent_.size());
    averages_.resize((lags() + 1) * quantities);
    plateau_.resize(2);
  }

  Vec3d measure_flux(Vec3d momentum) const {
    if (flux_ == Flux::heat) return replica_.heat_current();
    const Virial flux = momentum_flux(replica_);
    return Vec3d{flux[3], flux[4], flux[5]} -
           Vec3d{momentum.x * momentum.y, momentum.x * momentum.z, momentum.y * momentum.z} * per_mass_;
  }

  void add_sample() {
    const Measurement now = replica_.measure();
    temperatures_ += (2 * (now.kinetic + now.half_kick_kinetic) - norm2(now.momentum) * per_mass_) /
                     (degrees_.value() * replica_.units().boltzmann);
    volumes_ += observed_volume(settings_, replica_.box());
    const Vec3d flux = measure_flux(now.momentum);
    std::shift_right(recent_.begin(), recent_.end(), 3);
    for (int axis = 0; axis < 3; ++axis) recent_[axis] = flux[axis];
    // Products begin once every lag has one.
    const auto block = static_cast<int64_t>(lags());
    if (++samples_ <= block) return;
    for (size_t k = 0; k < recent_.size(); k += 3) {
      for (int axis = 0; axis < 3; ++axis) products_[k + axis] += flux[axis] * recent_[k + axis];
    }
    if (samples_ % block == 0) end_block();
  }

  void end_block() {
    const size_t half = lags() / 2;
    Vec3d before;
    Vec3d sums;
    double plateau = 0;
    double at_half = 0;
    for (size_t lag = 0; lag <= lags(); ++lag) {
      const Vec3d own = Vec3d{products_[3 * lag], products_[3 * lag + 1], products_[3 * lag + 2]} *
                        (1 / static_cast<double>(lags()));
      if (lag > 0) sums += (before + own) * (interval_ / 2);
      before = own;
      const double mean = mean_of(sums);
      const std::array<double, quantities> found{sums.x, sums.y, sums.z, mean_of(own), mean};
      for (size_t quantity = 0; quantity < quantities; ++quantity)
        averages_[lag * quantities + quantity].add(found.at(quantity));
      if (lag >= half) plateau += mean / static_cast<double>(lags() - half + 1);
      if (lag == half) at_half = mean;
      if (lag == lags()) plateau_[1].add(mean - at_half);
    }
    plateau_[0].add(plateau);
    std::ranges::fill(products_, 0);
    check_interval();
  }

  /// The trapezium rule needs a correlation that outlasts one interval.
  void check_interval() const {
    const double kept = average(1, correlation).mean / average(0, correlation).mean;
    if (kept + 4 / std::sqrt(static_cast<double>(samples_) - static_cast<double>(lags())) < 0.3)
      throw RunError(
          fmt::format("the samples for the {} are too far apart: from one to the next, the correlation falls "
                      "to {:.2f} of itself. Lower the observable's `every`",
                      name(), kept));
  }

  Estimate average(size_t lag, size_t quantity) const {
    return scaled(Estimate::of(averages_[lag * quantities + quantity]));
  }

  Estimate scaled(Estimate estimate) const {
    const Units& units = replica_.units();
    const double temperature = temperatures_ / static_cast<double>(samples_);
    const double factor =
        (flux_ == Flux::heat ? conductivity_unit(units) / temperature : viscosity_unit(units)) /
        (units.boltzmann * temperature * volumes_ / static_cast<double>(samples_));
    return {estimate.mean * factor, estimate.error * factor, estimate.samples};
  }

  Named<double> row(size_t lag) const {
    Named<double> columns = {{"lag", static_cast<double>(lag) * interval_}};
    add_with_error(columns, name(), average(lag, integral));
    const auto suffixes =
        flux_ == Flux::heat ? std::array{"_x", "_y", "_z"} : std::array{"_xy", "_xz", "_yz"};
    for (const int32_t axis : components_)
      add_with_error(columns, name() + suffixes.at(axis), average(lag, axis));
    add_with_error(columns, "correlation", average(lag, correlation));
    return columns;
  }

  const ObservableConfig& settings_;
  const Config& config_;
  Replica replica_;
  Flux flux_;
  std::vector<int32_t> components_ = components_of(flux_, replica_.system());
  /// This turns the square of the momentum into twice the energy of the drift, which is left out.
  double per_mass_ =
      replica_.units().mv2_to_energy / replica_.id_range().allreduce_exact_sum(replica_.system().mass);
  std::optional<double> degrees_;
  double interval_ = 0, temperatures_ = 0, volumes_ = 0;
  int64_t samples_ = 0;
  std::vector<double> recent_, products_;  ///< By lag and component.
  std::vector<BlockAverage> averages_;     ///< By lag and quantity.
  /// These are the integral's mean over the later half of the lags, and its rise there.
  std::vector<BlockAverage> plateau_;
};

bool has_ramps(ForcesConfig forces) {
  Section terms;
  for (const TermKind* kind : kinds_in(forces)) kind->declare(terms, forces);
  return has_ramp(terms.write());
}

/// Returns what keeps a stage from giving the fluctuations of the system's own dynamics at equilibrium, if
/// anything.
const char* disturbance_in(const StageConfig& stage, const ForcesConfig& forces) {
  if (stage.minimize) return "minimises";
  if (stage.has_thermostat(ThermostatKind::langevin) || forces.has_friction())
    return "has a friction, which damps the flux";
  const bool is_driven = stage.deform || stage.heat_drive || !stage.group_thermostats.empty() ||
                         !stage.move.empty() || !stage.push.empty() || stage.max_move || stage.recoil;
  return is_driven || has_ramps(forces) || (stage.thermostat && stage.thermostat->temperature.changes())
             ? "is driven from equilibrium"
             : nullptr;
}

void complete_green_kubo(const ObservableDraft& draft) {
  ObservableConfig& settings = draft.settings;
  if (!settings.every) settings.every = {Schedule::Kind::steps, 10};
  draft.refuse_if(!settings.max_lag, "",
                  "this needs max_lag, a time after which the flux has forgotten its past");
  draft.refuse_if(draft.config.forces.only_gravity(), "kind", "this needs a short-range term");
  for (size_t index = 0; index < draft.config.run.size() && settings.max_lag; ++index) {
    const StageConfig& stage = draft.config.run[index];
    if (!settings.watches(stage.called(index)) || stage.is_empty() || !stage.dt) continue;
    const auto refuse = [&](const char* key, const std::string& message) {
      draft.refuse_if(true, key, fmt::format("run.{} {}", index, message));
    };
    const double duration = stage.time.value_or(static_cast<double>(stage.steps.value_or(0)) * *stage.dt);
    if (const char* disturbance = disturbance_in(stage, draft.config.forces_of(stage))) {
      refuse("", fmt::format("{}, so Green and Kubo's formula does not hold; list the other `stages`",
                             disturbance));
    } else if (steps_between(*settings.every, *stage.dt) == 0) {
      refuse("every", "must be sampled at a fixed whole number of its steps");
    } else if (const double lags = lags_of(settings, *stage.dt); lags < 2 || lags > 100'000) {
      refuse("max_lag", fmt::format("has {:g} samples in this time, and needs from 2 to 100000", lags));
    } else if (duration < 3.999 * *settings.max_lag) {
      refuse("max_lag", "must last at least four times this; lengthen it, or list the other `stages`");
    }
  }
}

template <Flux Kind>
void check_green_kubo(const ObservableCheck& check) {
  check.refuse_if(components_of(Kind, check.system).empty(), "kind",
                  Kind == Flux::heat ? "this needs a periodic axis" : "this needs two periodic axes");
  check_filled_volume(check);
  if (Kind == Flux::heat) check_heat_current(check);
}

}  // namespace

void add_green_kubo(ObservableKinds& kinds) {
  ObservableKind kind{.name = "conductivity",
                      .output = ObservableOutput::time_correlation,
                      .keys = "max_lag area volume",
                      .needs_molecules = false,
                      .needs_three_dimensions = false,
                      .complete = complete_green_kubo,
                      .check = check_green_kubo<Flux::heat>,
                      .device_bytes = heat_current_bytes,
                      .checkpoint_bytes = nullptr,
                      .make = make_observable<GreenKubo, Flux::heat>};
  kinds.push_back(kind);
  kind.name = "viscosity";
  kind.check = check_green_kubo<Flux::momentum>;
  kind.device_bytes = nullptr;
  kind.make = make_observable<GreenKubo, Flux::momentum>;
  kinds.push_back(kind);
}

}  // namespace mote
