#pragma once

#include <istream>
#include <memory>
#include <span>

#include "kernels/core/errors.hpp"
#include "sim/config/config.hpp"
#include "sim/model/system.hpp"
#include "sim/text/document.hpp"

namespace mote {

/// A deck as written, with the overrides (KEY.PATH=VALUE) applied. Throws InputError.
Document read_deck_source(std::istream& text, const std::filesystem::path& path,
                          std::span<const std::string> overrides);

/// A valid deck, which remembers where each key came from.
class Deck {
 public:
  /// Input files are relative to `folder`. Throws one InputError with a line for each mistake.
  Deck(Document source, const std::filesystem::path& folder);
  /// A deck that is not a sweep. `path` names it in errors.
  Deck(std::istream& text, const std::filesystem::path& path, std::span<const std::string> overrides = {});
  /// The same for a deck that is held in memory.
  static Deck from_text(const std::string& text, const std::string& name);

  const Config& config() const { return config_; }
  const Units& units() const { return units_of(config_.units); }

  /// Returns a deck that runs as it is, with every default filled in and every quantity in the deck's units.
  std::string resolved() const;
  /// Does the same for a copy, without tempering, since a copy alone has no other to exchange with.
  std::string resolved_alone() const;

  /// Returns the deck of one of the `copies`.
  Deck copy(int64_t index) const;

  /// Returns work(), adding the file and line to a KeyError from it.
  template <class Work>
  auto locating_errors(const Work& work) const {
    try {
      return work();
    } catch (const KeyError& error) {
      throw InputError(describe(error));
    }
  }

 private:
  std::string describe(const KeyError& error) const;

  std::shared_ptr<const Document> source_;
  Config config_;
};

}  // namespace mote
