// All that the program knows of an integrator apart from its arithmetic. Each describes itself beside that
// arithmetic, and sim/integrators/registry.cpp lists them.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/required.hpp"

namespace mote {

class Integrator;
struct StageConfig;
struct StageContext;
struct State;
struct System;

/// A check of the energy error costs up to one evaluation of all forces. Intervals that grow from `first` to
/// `longest` steps should keep that below about 1% of a run.
struct CheckIntervals {
  int64_t first, longest;
};

struct IntegratorKind {
  using Make = std::unique_ptr<Integrator> (*)(const StageContext&);

  Required<std::string> name;
  /// These are the stage's optional keys, and the terms that add to gravity, that this method takes.
  Required<std::vector<std::string>> keys;
  /// It picks its own steps, so it needs no dt.
  Required<bool> is_adaptive;
  /// It is for gravity alone, by direct summation in double, on one rank, and keeps a state of its own.
  Required<bool> is_high_accuracy;
  /// It cannot go without forces.gravity and a body with mass.
  Required<bool> needs_central_mass;
  Required<CheckIntervals (*)(const StageConfig&, int32_t bodies)> energy_checks;
  /// This advice tells the user how to get a smaller energy error.
  Required<std::string> cure;
  Required<Make> make;
  /// This makes an integrator whose replicas each take their own steps under gravity. It may be null.
  Required<Make> make_ensemble;
  /// It merges, removes and logs bodies by itself, and tests every `until` but the energy error.
  bool finds_events = false;
  /// With fewer particles, a CPU finishes a step before a GPU's kernels have.
  int64_t fewest_for_gpu = 128;
  /// This describes any harm that the stage would do though the energy error does not show it. It may be
  /// null.
  std::optional<std::string> (*foresee_harm)(const System&, const State&, double constant, double dt,
                                             double duration) = nullptr;

  bool takes(std::string_view key) const { return std::ranges::count(keys.value, key) > 0; }
};

using IntegratorKinds = std::vector<IntegratorKind>;

/// A place in the registry, whose first entry is the default.
enum class IntegratorIndex : size_t {};

/// The registry. It is defined with the integrators, above this layer.
const IntegratorKinds& integrator_kinds();

inline IntegratorIndex integrator_named(std::string_view name) {
  const IntegratorKinds& kinds = integrator_kinds();
  return static_cast<IntegratorIndex>(
      std::ranges::find_if(kinds, [&](const IntegratorKind& kind) { return kind.name.value == name; }) -
      kinds.begin());
}

}  // namespace mote
