#include "io/deck/deck.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "io/deck/defaults/defaults.hpp"
#include "io/deck/sections/declarations.hpp"
#include "io/deck/sections/key_path.hpp"
#include "io/support/yaml.hpp"
#include "io/version.hpp"
#include "sim/run/copies.hpp"

namespace mote {

Document read_deck_source(std::istream& text, const std::filesystem::path& path,
                          std::span<const std::string> overrides) {
  Document source = parse_yaml(text, path.string());
  if (source.is_null()) throw InputError(source.origin + ": the deck is empty");
  for (const std::string& assignment : overrides) apply_override(source, assignment);
  return source;
}

Deck::Deck(std::istream& text, const std::filesystem::path& path, std::span<const std::string> overrides)
    : Deck(read_deck_source(text, path, overrides), path.parent_path()) {}

Deck::Deck(Document source, const std::filesystem::path& folder)
    : source_(std::make_shared<Document>(std::move(source))) {
  DeckReader reader(config_.units, folder, parse_yaml_model);
  read_config(*source_, reader, config_);
  std::vector<std::string> errors = reader.errors();
  if (errors.empty()) {
    for (const KeyError& error : complete(config_)) errors.push_back(describe(error));
  }
  constexpr size_t most_shown = 50;
  if (errors.size() > most_shown) {
    errors[most_shown] = fmt::format("and {} more", errors.size() - most_shown);
    errors.resize(most_shown + 1);
  }
  if (!errors.empty()) throw InputError(fmt::format("{}", fmt::join(errors, "\n")));
}

Deck Deck::from_text(const std::string& text, const std::string& name) {
  std::istringstream stream(text);
  return {stream, name};
}

std::string Deck::describe(const KeyError& error) const {
  return fmt::format("{}: {}", locate(*source_, error.key()), error.what());
}

std::string Deck::resolved() const {
  return fmt::format("# Resolved by mote {}\n{}", version, to_yaml(write_config(config_)));
}

std::string Deck::resolved_alone() const {
  Deck alone = *this;
  for (StageConfig& stage : alone.config_.run) stage.tempering.reset();
  return alone.resolved();
}

Deck Deck::copy(int64_t index) const {
  Deck own = *this;
  own.config_ = config_of_copy(std::move(own.config_), index);
  return own;
}

}  // namespace mote
