// What a checkpoint says about the run that wrote it, and whether another deck may go on from it.
#pragma once

#include "io/deck/deck.hpp"
#include "kernels/core/device.hpp"
#include "sim/comm/archive.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

struct RunIdentity {
  std::string deck;                 ///< Resolved.
  std::vector<std::string> inputs;  ///< Each part's file's fingerprint; empty for a builder.
  std::string precision;
  std::string platform;  ///< The version and device model, which together fix the bits.

  static RunIdentity of(const Deck& deck, Precision precision, const DeviceInfo& device);
  void save(Archive& archive) const;
  static RunIdentity in(const Archive& archive);
  /// The fingerprints on one line.
  std::string all_inputs() const;
};

/// Why a run with this identity cannot go on from the checkpoint: a line for each difference. Stages that
/// are not yet over may change their length, stages may be added, and output may change its schedule.
std::vector<std::string> obstacles_to_resuming(const Archive& checkpoint, const RunIdentity& now);
/// The same for a run of this deck that has taken no step, and so has no checkpoint.
bool may_go_on_from_start(const Config& before, const Config& now);

}  // namespace mote
