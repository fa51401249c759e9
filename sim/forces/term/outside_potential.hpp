// A potential that the program which embeds Mote supplies. The deck's term `python` calls it.
#pragma once

#include <array>

#include "sim/model/system.hpp"
#include "sim/state/shared_array.hpp"

namespace mote {

/// Each pair within the cutoff is here twice, once from each end. Particles are counted by tag.
struct Neighborhood {
  const System* system = nullptr;
  Box box;
  SharedArray positions, centers, neighbors;
  SharedArray vectors;  ///< From the centre to the neighbour's image.
};

/// It has either gradients or forces.
struct OutsideForces {
  struct Array {
    const double* data = nullptr;
    size_t size = 0;
    bool is_on_host = true;
  };

  Array energies;   ///< One for each particle.
  Array gradients;  ///< Of the whole energy, for each pair's vector.
  Array forces;
  bool has_gradients = false;
  std::array<double, 6> virial{};  ///< It goes with the forces.
  std::shared_ptr<const void> owner;
};

class OutsidePotential {
 public:
  virtual ~OutsidePotential() = default;
  /// This comes first. The arrays of a neighbourhood must not outlive their device.
  virtual void use_device(std::shared_ptr<Device> device) = 0;
  /// The arrays that it takes are ready to be read, and those that it returns must be too.
  virtual OutsideForces evaluate(const Neighborhood& neighborhood) = 0;
};

}  // namespace mote
