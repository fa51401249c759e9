#pragma once

#include "kernels/core/device.hpp"
#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

// These are estimates, made with no device.

/// A run's peak memory on its device, for one copy.
double device_bytes_needed(const Config& config, const System& system, Precision precision);
/// A run's peak memory on the host, for all its copies, of which `at_once` share an engine. This leaves out
/// the device's arrays even on the CPU, and the memory of a GPU's driver.
double host_bytes_needed(const Config& config, const System& system, int64_t at_once);
/// The size of one copy's checkpoint.
double checkpoint_bytes(const Config& config, const System& system);

}  // namespace mote
