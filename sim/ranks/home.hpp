#pragma once

#include "kernels/ops/force_output.hpp"
#include "sim/particles.hpp"
#include "sim/ranks/migration.hpp"

namespace mote {

/// A copy of a slice's particles, wherever they have wandered, which output reads as a system of its own.
class Home {
 public:
  Home(Device& device, const System& slice);

  /// Every rank calls it. `shares` has one for each of this rank's own particles, or is null.
  void gather(const Particles& divided, const Buffer<Tally<double>>* shares);

  const Particles& particles() const { return particles_; }
  std::shared_ptr<const Buffer<Tally<double>>> shares() const { return shares_; }

 private:
  Device& device_;
  Ranks& ranks_;
  Cuts homes_;
  Particles particles_;
  std::shared_ptr<Buffer<Tally<double>>> shares_;
  Migration migration_;
  Buffer<uint64_t> keys_, sorted_keys_;
  Buffer<int32_t> indices_, sorted_indices_;
};

}  // namespace mote
