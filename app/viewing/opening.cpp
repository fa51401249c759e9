#include "app/viewing/opening.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/deck/deck.hpp"
#include "io/deck/sections/declarations.hpp"
#include "io/deck/sections/key_path.hpp"
#include "sim/keys/view_checks.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

Opening opening_for(const ViewFrame& first, const Config* config, const ViewOptions& options) {
  ViewConfig view = config != nullptr ? config->view.value_or(ViewConfig{}) : ViewConfig{};
  const auto is_about_color = [&](const std::string& change) {
    return change.starts_with("view.color=") && change != "view.color=" + view.color.value_or("");
  };
  // The deck's range is for the deck's field, and its field may not have been stored.
  const bool is_stored = !view.color || *view.color == surface_density || color_scheme_named(*view.color) ||
                         !first.column(*view.color).empty();
  if (!is_stored)
    fmt::print(stderr, "warning: the deck colours by {}, which is not stored here\n", *view.color);
  if (!is_stored || std::ranges::any_of(options.overrides, is_about_color)) {
    view.color.reset();
    view.range.reset();
    view.logarithmic.reset();
  }
  Document deck = Document::map().add("view", write_view(view));
  if (!options.settings.empty()) {
    std::ifstream text = open_input(options.settings);
    const Document other = read_deck_source(text, options.settings, {});
    if (other.find("view") == nullptr) throw InputError(options.settings + " has no 'view' section");
    deck = Document::map().add("view", *other.find("view"));
  }
  for (const std::string& change : options.overrides) apply_override(deck, change);
  if (deck.keys.size() > 1)
    throw InputError(
        fmt::format("--set: only the keys of view apply here; did you mean view.{}?", deck.keys.back()));

  const UnitSystem units = config != nullptr ? config->units : UnitSystem::lj;
  DeckReader reader(units, {});
  if (config != nullptr) reader.follow(config->cosmology);
  view = {};
  if (const Document* given = deck.find("view"); given != nullptr && !given->is_null())
    read_view(*given, reader, view);
  if (!reader.errors().empty()) throw InputError(fmt::format("{}", fmt::join(reader.errors(), "\n")));
  std::optional<SceneInfo> scene;
  try {
    check_view(view, first.type_names, first.column_names());
    scene.emplace(first, config, view);
  } catch (const KeyError& error) {
    throw InputError(fmt::format("{}: {}", error.key(), error.what()));
  }
  for (const auto& [name, values] : first.columns) {
    if (std::ranges::none_of(values, [](float value) { return std::isinf(value); })) continue;
    fmt::print(stderr, "warning: {} has values above 3e38, which cannot be shown truly; use other units\n",
               name);
  }
  if (scene->styled) {
    for (const std::string& warning : scene->styled->warnings) fmt::print(stderr, "warning: {}\n", warning);
  }
  return {std::move(*scene), view};
}

}  // namespace mote
