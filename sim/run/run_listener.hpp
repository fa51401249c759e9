#pragma once

#include <exception>

#include "sim/measure/stage_report.hpp"
#include "sim/observables/common/observable.hpp"

namespace mote {

/// What the world outside wants of the loop. It is granted within a step.
enum class Request { none, look, checkpoint, stop };

/// At each of these calls but on_progress(), velocities are level with positions, and times are physical.
class RunListener {
 public:
  virtual ~RunListener() = default;
  virtual void on_sample(Replica /*replica*/, const Sample& /*sample*/) {}
  virtual void on_snapshot(Replica /*replica*/, TimePoint /*now*/) {}
  virtual void on_picture(Replica /*replica*/, TimePoint /*now*/) {}
  /// `index` is the observable's place in the deck.
  virtual void on_observation(Replica /*replica*/, size_t /*index*/, TimePoint /*now*/,
                              const Rows& /*rows*/) {}
  /// This is called after every replica has had its turn at the four above.
  virtual void on_output_done() {}
  /// The replica has a new system. Its last one lives until this returns.
  virtual void on_new_system(Replica /*replica*/) {}
  /// The events name their bodies by id.
  virtual void on_events(Replica /*replica*/, std::span<const BodyEvent> /*events*/) {}
  /// `walkers` gives, for each replica, the one in which its particles began the stage.
  virtual void on_exchanges(TimePoint /*now*/, std::span<const int64_t> /*walkers*/) {}

  /// Says whether someone is watching a replica. The loop asks at the start, and after Request::look.
  virtual bool wants_look(int32_t /*replica*/) { return false; }
  /// The loop also asks once it has reached this step, and does not pass it before.
  virtual int64_t next_pause() const { return max_steps; }
  /// This is asked after the output and any look, and stops the run there.
  virtual bool wants_stop() const { return false; }
  /// Shows a replica, in time that is not the stage's. Returns whether to call again after exactly one step.
  virtual bool on_look(Replica /*replica*/, const Sample& /*sample*/) { return false; }
  /// This is called once for each thing that a term warns of.
  virtual void on_warning(const std::string& /*warning*/) {}
  /// This warning is about one replica alone, and may be given many times.
  virtual void on_replica_warning(Replica /*replica*/, const std::string& /*warning*/) {}
  virtual Request on_progress(TimePoint /*now*/) { return Request::none; }

  /// A checkpoint is due for the replicas whose schedule or end calls for one, or for all on request.
  virtual void on_checkpoint(std::span<const int32_t> /*replicas*/, bool /*is_requested*/) {}
  /// These replicas leave the loop, with their output written. One that is not finished must be saved now, to
  /// go on in another engine.
  virtual void on_retirement(std::span<const int32_t> /*replicas*/) {}
  /// A failed replica leaves for good. If the call returns, the others go on.
  virtual void on_failure(int32_t /*replica*/, const std::exception_ptr& error) {
    std::rethrow_exception(error);
  }
};

}  // namespace mote
