#pragma once

#include "sim/engine/engine.hpp"

namespace mote {

enum class DeviceKind { automatic, gpu, cpu };

struct DeviceOptions {
  DeviceKind kind = DeviceKind::automatic;
  std::optional<Precision> precision;
  int threads = 0;
  Communicator* ranks = nullptr;  ///< Null for a process that was launched alone.
};

struct ChosenDevice {
  std::unique_ptr<Device> device;
  Precision precision = Precision::mixed;
  std::string description;  ///< The device, the precision, and why `auto` passed over the GPU if it did.
  Communicator* ranks = nullptr;

  EngineOptions engine_options() const { return {.precision = precision, .ranks = ranks}; }
};

/// The config may be null. Throws InputError.
Precision choose_precision(const DeviceOptions& options, const Config* config);
/// Throws RunError if a GPU is wanted, or is present, but cannot be used.
ChosenDevice choose_device(const DeviceOptions& options, int64_t particles, const Config* config = nullptr);

/// The limit also applies to the threads that build the system.
void limit_threads(const DeviceOptions& options);

}  // namespace mote
