#pragma once

#include "kernels/forces/force_output.hpp"
#include "sim/domain/migration.hpp"
#include "sim/state/particles.hpp"

namespace mote {

/// A copy of an id range's particles, wherever they have wandered, which output reads as a system of its own.
class OutputCopy {
 public:
  OutputCopy(Device& device, const System& id_range);

  /// Every rank calls it. `shares` has one for each of this rank's own particles, or is null.
  void gather(const Particles& divided, const Buffer<EnergyVirial<double>>* shares);

  const Particles& particles() const { return particles_; }
  std::shared_ptr<const Buffer<EnergyVirial<double>>> shares() const { return shares_; }

 private:
  Device& device_;
  Communicator& ranks_;
  Cuts homes_;
  Particles particles_;
  std::shared_ptr<Buffer<EnergyVirial<double>>> shares_;
  Migration migration_;
  Buffer<uint64_t> keys_, sorted_keys_;
  Buffer<int32_t> indices_, sorted_indices_;
};

}  // namespace mote
