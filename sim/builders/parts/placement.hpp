// The modifiers that move a part as a whole, and so need its bodies' final masses.
#pragma once

#include <span>

#include "sim/base/orbital_elements.hpp"
#include "sim/model/system.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

struct Barycentre {
  double mass = 0;
  Vec3d position, velocity;
};

/// If both are massless, the result is the second.
Barycentre joined(const Barycentre& first, const Barycentre& second);

/// The anomaly is the true one, in radians.
OrbitalElements oriented_orbit(double pericentre, double e, const OrbitAngles& angles, double anomaly);

/// Turns positions about the centre of mass, and velocities with them. The part must have velocities.
void rotate_part(Structure& part, std::span<const double> mass, std::span<const RotationConfig> rotations);

/// The index of the one of these parts with this name. Throws InputError if there is none.
size_t find_part(std::span<const PartConfig> parts, const std::string& name, std::string_view what);

/// Applies `tracers` and `orbit` to each part in turn, and puts a belt or a table of elements about its
/// primary.
class PartPlacer {
 public:
  explicit PartPlacer(const Config& config) : config_(config) {}

  /// Call when the next part has just been appended to the system. Throws InputError.
  void place_next(System& system, const std::optional<TableOrbits>& orbits);

 private:
  struct Placed {
    size_t begin, end;
    Barycentre centre;
    size_t family;  ///< Parts tied by orbits share this, and move together so that those orbits last.
  };

  void put_in_orbit(const OrbitConfig& orbit, System& system);
  const Placed& earlier_part(const std::string& name) const;
  Placed heaviest_before(const System& system) const;
  void move_to_epoch(const TableOrbits& orbits, double primary_mass, System& system) const;
  void put_around_primary(const std::optional<std::string>& around, const std::optional<TableOrbits>& orbits,
                          System& system);
  void move_family(size_t family, const RelativeState& shift, System& system);

  const Config& config_;
  std::vector<Placed> placed_;
};

}  // namespace mote
