#pragma once

#include "kernels/core/device.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

/// Gives the device on which a builder is to work. An empty one stands for the CPU.
using DeviceMaker = std::function<std::unique_ptr<Device>()>;

/// Displaces a cubic lattice of bodies by Lagrangian perturbation theory. The config must be complete. Throws
/// InputError.
Structure build_density_field(const DensityFieldConfig& field, const Config& config, uint64_t seed,
                              const DeviceMaker& make_device);

}  // namespace mote
