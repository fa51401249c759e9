#pragma once

#include "kernels/core/device.hpp"
#include "sim/config.hpp"
#include "sim/system.hpp"

namespace mote {

/// An estimate of a run's peak memory on its device, made with no device.
double device_bytes_needed(const ForcesConfig& forces, const System& system, Precision precision);

}  // namespace mote
