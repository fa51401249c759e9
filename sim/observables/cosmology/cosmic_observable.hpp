// What the observables of a periodic box under gravity share. docs/cosmology.md defines their columns.
#pragma once

#include "sim/observables/common/observable.hpp"

namespace mote {

/// It keeps nothing from one sample to the next. A comoving run's rows begin with the redshift, and have
/// their lengths in Mpc/h and their masses in Msun/h.
class CosmicObservable : public Observable {
 public:
  CosmicObservable(const ObservableConfig& settings, const Config& config, Replica replica)
      : settings_(settings), background_(config.forces.background), replica_(replica) {}

  Rows observe(const SampleContext& sampling) final {
    Rows rows = measure();
    const double redshift = background_ ? background_->redshift_at(sampling.now.time) : 0;
    for (Named<double>& row : rows) {
      if (background_) row.emplace(row.begin(), "redshift", redshift);
    }
    return rows;
  }

  Named<Estimate> estimates() const final { return {}; }
  void persist(Archive& /*archive*/, const std::string& /*prefix*/) final {}

 protected:
  const ObservableConfig& settings() const { return settings_; }
  const Replica& replica() const { return replica_; }
  bool is_comoving() const { return background_.has_value(); }
  double length_unit() const { return background_ ? background_->length_unit() : 1; }
  double mass_unit() const { return background_ ? background_->mass_unit() : 1; }
  double volume() const { return replica_.box().volume() / std::pow(length_unit(), 3); }

 private:
  virtual Rows measure() = 0;

  const ObservableConfig& settings_;
  std::optional<Background> background_;
  Replica replica_;
};

inline void check_is_periodic_gravity(const ObservableCheck& check) {
  check.refuse_if(!check.config.forces.has_periodic_gravity(check.box), "kind",
                  "this needs gravity in a periodic box");
}

template <class Class>
ObservableKind cosmic_observable(const char* name, const char* keys, ObservableKind::Complete complete,
                                 ObservableKind::Bytes device_bytes) {
  return {.name = name,
          .output = ObservableOutput::gravity_series,
          .keys = keys,
          .needs_molecules = false,
          .needs_three_dimensions = true,
          .complete = complete,
          .check = check_is_periodic_gravity,
          .device_bytes = device_bytes,
          .checkpoint_bytes = nullptr,
          .make = make_observable<Class>,
          .suits_periodic_gravity = true,
          .follows_snapshots = true};
}

}  // namespace mote
