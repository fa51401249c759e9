// Stars lose mass along the tracks of a table. docs/star-clusters.md gives its format.
#pragma once

#include "sim/config/stage_config.hpp"
#include "sim/model/system.hpp"

namespace mote {

class MassTracks {
 public:
  /// Throws InputError.
  explicit MassTracks(const MassLossConfig& config);

  /// Throws InputError if a body is heavier than every track.
  void check(const System& system) const;
  /// Returns the share of its first mass that a star has left at this time. One that is lighter than every
  /// track keeps it all.
  double share_left(double first_mass, double time) const;

 private:
  struct Point {
    double age, share;
  };
  struct Track {
    double first_mass;
    std::vector<Point> points;
  };

  std::vector<Track> tracks_;  ///< In rising order of mass.
};

}  // namespace mote
