#pragma once

#include "kernels/forces/force_output.hpp"
#include "sim/domain/migration.hpp"
#include "sim/state/particles.hpp"

namespace mote {

/// A copy of an id range's particles, whichever ranks own them, which output reads as a system of its own.
class OutputCopy {
 public:
  OutputCopy(Device& device, const System& system);

  /// Every rank calls it. `per_atom` has one for each of this rank's own particles, or is null.
  void gather(const Particles& divided, const Buffer<EnergyVirial<double>>* per_atom);

  const Particles& particles() const { return particles_; }
  std::shared_ptr<const Buffer<EnergyVirial<double>>> per_atom() const { return per_atom_; }

 private:
  Device& device_;
  Communicator& ranks_;
  Cuts cuts_;
  Particles particles_;
  std::shared_ptr<Buffer<EnergyVirial<double>>> per_atom_;
  Migration migration_{device_, ranks_};
  Buffer<uint64_t> keys_{device_}, sorted_keys_{device_};
  Buffer<int32_t> indices_{device_}, sorted_indices_{device_};
};

}  // namespace mote
