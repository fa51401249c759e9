#pragma once

#include "sim/model/system.hpp"

namespace mote {

/// In g/mol. It leaves room for repartitioned masses.
constexpr double heaviest_hydrogen = 4.5;

/// A light atom that is bonded to just one heavy one, which is heavy by itself or with its hydrogens.
struct Hydrogen {
  int32_t tag, parent;
  size_t bond;
};

/// One atom with all of its hydrogens.
struct HydrogenGroup {
  std::span<const Hydrogen> hydrogens;
  bool is_water;

  int32_t parent() const { return hydrogens.front().parent; }
};

class Hydrogens {
 public:
  explicit Hydrogens(const System& system);
  Hydrogens(const Hydrogens&) = delete;
  Hydrogens& operator=(const Hydrogens&) = delete;

  const std::vector<HydrogenGroup>& hydrogen_groups() const { return hydrogen_groups_; }

 private:
  std::vector<Hydrogen> all_;
  std::vector<HydrogenGroup> hydrogen_groups_;
};

}  // namespace mote
