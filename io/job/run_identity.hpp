// What a checkpoint says about the run that wrote it, and whether another deck may go on from it.
#pragma once

#include "io/deck/deck.hpp"
#include "kernels/core/device.hpp"
#include "sim/comm/archive.hpp"

namespace mote {

struct RunIdentity {
  std::string deck;                 ///< The resolved deck.
  std::vector<std::string> inputs;  ///< Each part's file's fingerprint; empty for a builder.
  std::string precision;
  std::string platform;  ///< The version and device model, which together fix the bits.

  static RunIdentity of(const Deck& deck, Precision precision, const DeviceInfo& device);
  void save(Archive& archive) const;
  static RunIdentity in(const Archive& archive);
  /// Reading the text again fills in the defaults of any key that is newer than the checkpoint.
  Deck read_deck() const { return Deck::from_text(deck, "the checkpoint's deck"); }
  /// Joins the fingerprints on one line.
  std::string all_inputs() const;
};

/// Returns a line for each difference that keeps this run from going on from the checkpoint. Stages that
/// are not yet over may change their length, stages may be added, and output may change its schedule.
std::vector<std::string> obstacles_to_resuming(const Archive& checkpoint, const RunIdentity& now);
/// Makes the same comparison for a run that has taken no step, and so has no checkpoint.
bool may_go_on_from_start(const Config& before, const Config& now);

}  // namespace mote
