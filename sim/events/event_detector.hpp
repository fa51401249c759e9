#pragma once

#include "kernels/gravity/body_event.hpp"
#include "sim/config/schedule.hpp"
#include "sim/engine/engine.hpp"

namespace mote {

/// The reasons that a stage gives for ending.
std::string describe_encounter(int64_t id, int64_t other_id, double distance);
std::string describe_escape(int64_t id, double distance, const char* origin = "the centre of mass");
std::string describe_bodies_left(int64_t count);
std::string describe_energy_error(double error);

/// The ids of the bodies that are this far from the centre of mass of all but those that had left before.
std::vector<int64_t> escaped_bodies(const System& system, const State& state, double distance,
                                    std::span<const int64_t> before);

/// Detects contacts, encounters, escapers and a stage's `until` conditions, in one system of the engine.
class EventDetector {
 public:
  struct Found {
    std::vector<std::pair<int32_t, int32_t>> contacts;  ///< The pairs of tags that are to merge.
    std::vector<BodyEvent> encounters;
  };

  /// until.escape leaves out the bodies with these ids.
  EventDetector(Engine& engine, const StageConfig& stage, std::span<const int64_t> escaped);

  /// The next step at which the detector must run.
  int64_t next_due(int64_t step) const;
  /// Contacts are sought along each body's path since this was last called, or `follow_trail()` was.
  void start_trail(double time);
  Found follow_trail(TimePoint now);
  /// Returns the sorted tags of the bodies that are to be removed now.
  std::vector<int32_t> escapers(TimePoint now);
  /// This is G, or zero if gravity is softened.
  double constant() const { return constant_; }
  /// Says which condition is met and by what, or nothing. `energy_error` is called only if need be.
  std::string reason_to_end(TimePoint now, const std::function<double()>& energy_error);

  void persist(Archive& archive);
  /// Saves the trail of a method that keeps its own, as x, y and z of each body in turn.
  static void save_trail(Archive& archive, double time, std::span<const double> position,
                         std::span<const double> velocity);

 private:
  struct Spheres {
    Buffer<double> radius;
    Buffer<int32_t> obstacles;
  };

  Spheres make_spheres(const std::vector<double>& radius, const std::vector<double>& is_obstacle) const;
  std::vector<std::pair<int32_t, int32_t>> find_pairs(const Spheres& spheres, double dt);
  std::vector<BodyEvent> find_encounters(TimePoint now);
  /// Returns the centre of mass, if any body that is not left out is farther from it than this.
  std::optional<Vec3d> center_if_any_beyond(double distance, std::span<const std::uint8_t> left_out);
  std::string find_escape(double distance);
  Trail trail() const;

  Engine& engine_;
  UntilConfig until_;
  std::optional<RemovalConfig> removal_;
  std::optional<double> logged_distance_;
  double direction_;
  Buffer<int32_t> sources_{engine_.device()}, logged_count_{engine_.device()};
  Buffer<BodyEvent> logged_{engine_.device()};
  std::optional<Spheres> bodies_, encounters_;
  Buffer<double> trail_{engine_.device()};
  double trail_time_ = 0;
  double constant_ = 0;
  Buffer<int32_t> partners_{engine_.device()};
  Buffer<Totals> totals_{engine_.device()};
  Buffer<std::uint8_t> escaped_{engine_.device()};  ///< By tag. Empty if none has.
  std::string encounter_;
};

}  // namespace mote
