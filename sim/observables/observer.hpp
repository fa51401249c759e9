// One item of the deck's `observe`, over the whole run.
#pragma once

#include "sim/observables/common/observable.hpp"

namespace mote {

class ObservableSampler {
 public:
  /// The settings, the config and the replica's engine must outlive the sampler.
  ObservableSampler(const ObservableConfig& settings, const Config& config, Replica replica)
      : settings_(settings), config_(config), replica_(replica) {
    if (settings.is_for_gravity()) observable_ = make();
  }

  const std::string& name() const { return settings_.name.value(); }
  bool watches(size_t stage) const;

  /// Call it at the start and the end of every stage that it watches, also where two meet. The engine's
  /// forces must have been evaluated with energies and virials. Returns the rows to write.
  Rows observe(const SampleContext& sampling);
  /// Returns any warning that the last stage to end has left, once.
  std::string take_warning() { return std::exchange(warning_, ""); }
  /// This is for a run that was saved after this time point's output.
  void note_seen(TimePoint now) { last_seen_ = now; }
  /// For the summary: a stage's results, so far.
  Named<Estimate> estimates(size_t stage) const;
  void persist(Archive& archive, const std::string& prefix);

 private:
  std::unique_ptr<Observable> make() const {
    return settings_.info().make.value(settings_, config_, replica_);
  }

  const ObservableConfig& settings_;
  const Config& config_;
  Replica replica_;
  std::unique_ptr<Observable> observable_;  ///< The present stage's, or under gravity the run's.
  std::vector<Named<Estimate>> finished_;   ///< By stage.
  std::optional<TimePoint> last_seen_;
  std::string warning_;
};

/// Needs no device. Throws KeyError for an observable that does not suit the system.
void check_observables(const Config& config, const System& system);

}  // namespace mote
