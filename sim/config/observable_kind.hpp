// All that the program knows of an observable apart from its arithmetic. Each fills in an ObservableKind
// beside that arithmetic, and sim/observables/registry.cpp lists them. Other code loops over that list.
#pragma once

#include <functional>
#include <memory>

#include "sim/base/required.hpp"
#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

class Observable;
class Replica;
struct ObservableCheck;

enum class ObservableOutput {
  gravity_series,   ///< Rows at each sample. It goes on across stages.
  series,           ///< Rows at each sample, and a mean for each stage.
  bins,             ///< A row for each bin as a stage ends.
  time_correlation  ///< A row for each lag as a stage ends.
};

/// An item of `observe` while the deck is being completed.
struct ObservableDraft {
  ObservableConfig& settings;
  const Config& config;
  /// Notes an error under one of the item's keys, or with an empty key under the item.
  std::function<void(bool is_wrong, const char* key, const std::string& message)> refuse_if;
};

/// Every function but `make` may be null, where there is nothing to do or to count.
struct ObservableKind {
  using Complete = void (*)(const ObservableDraft&);
  using Bytes = double (*)(const ObservableConfig&, const Config&, const System&);

  Required<const char*> name;
  Required<ObservableOutput> output;
  /// This lists the optional keys that it takes, separated by spaces. All take `name`, `every` and `stages`.
  Required<const char*> keys;
  Required<bool> needs_molecules, needs_three_dimensions;
  /// Fills in its defaults, and checks it against the rest of the deck.
  Required<Complete> complete;
  /// Checks it against the system, with no device.
  Required<void (*)(const ObservableCheck&)> check;
  Required<Bytes> device_bytes, checkpoint_bytes;
  /// The settings, the config and the engine must outlive what it makes.
  Required<std::unique_ptr<Observable> (*)(const ObservableConfig&, const Config&, const Replica&)> make;
  /// It reads no virial, and does not take space for open.
  bool suits_periodic_gravity = false;
  /// It costs too much to follow the log, which has a row for each step of a comoving run.
  bool follows_snapshots = false;
  /// A catalogue's rows are of things that another copy does not have. There may be none, so it names its
  /// columns.
  std::vector<std::string> (*catalogue_columns)(const Config&) = nullptr;

  bool takes(std::string_view key) const;
};

using ObservableKinds = std::vector<ObservableKind>;

/// The registry. It is defined with the observables, above this layer.
const ObservableKinds& observable_kinds();

/// Throws std::out_of_range if there is none.
ObservableIndex observable_named(std::string_view name);

}  // namespace mote
