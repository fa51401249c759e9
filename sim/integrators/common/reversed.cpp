// Newton's equations are the same with time and velocities reversed. So any method steps backward if the
// velocities are reversed for it, and the forces that depend on time or velocity are told the direction.
#include "sim/integrators/common/integrator.hpp"

namespace mote {
namespace {

class Reversed final : public Integrator {
 public:
  Reversed(Engine& engine, std::unique_ptr<Integrator> forward)
      : engine_(engine), forward_(std::move(forward)) {}

  void begin() override { forward_->begin(); }
  std::vector<Extras> extras(int64_t step) const override { return forward_->extras(step); }
  std::string reason_to_end(int32_t replica) const override { return forward_->reason_to_end(replica); }
  void note_accuracy(int32_t replica, StageAccuracy& accuracy) const override {
    forward_->note_accuracy(replica, accuracy);
  }
  std::optional<int64_t> living(int32_t replica) const override { return forward_->living(replica); }
  System survivors(int32_t replica) override { return forward_->survivors(replica); }
  bool leaves_forces() const override { return forward_->leaves_forces(); }
  void persist(const ReplicaArchives& archives) override { forward_->persist(archives); }

  std::vector<BodyEvent> take_events(int32_t replica) override {
    std::vector<BodyEvent> events = forward_->take_events(replica);
    for (BodyEvent& event : events) {
      for (Vec3d* odd : {&event.velocity, &event.lost.momentum, &event.lost.spin}) *odd = *odd * -1.0;
    }
    return events;
  }

  TimePoint advance(TimePoint from, TimePoint goal, bool energy_virials, const Reached& reached) override {
    reverse();
    const TimePoint now = forward_->advance(from, goal, energy_virials, reached);
    reverse();
    return now;
  }

  void advance_apart(std::span<AdvanceRequest> requests, const Reached& reached) override {
    reverse();
    forward_->advance_apart(requests, reached);
    reverse();
  }

 private:
  void reverse() const {
    engine_.device().for_each({}, engine_.particles().count(), ReverseVelocities{engine_.particles().view()});
  }

  Engine& engine_;
  std::unique_ptr<Integrator> forward_;
};

}  // namespace

std::unique_ptr<Integrator> make_reversed(Engine& engine, std::unique_ptr<Integrator> forward) {
  return std::make_unique<Reversed>(engine, std::move(forward));
}

}  // namespace mote
