#include "io/deck/deck.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/deck/completion.hpp"
#include "io/deck/declarations.hpp"
#include "io/deck/key_path.hpp"
#include "io/deck/yaml.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/lammps_data.hpp"
#include "io/text_input.hpp"
#include "io/version.hpp"
#include "sim/builders/assemble.hpp"
#include "sim/forces/force_field.hpp"

namespace mote {

Deck::Deck(std::istream& text, const std::filesystem::path& path, std::span<const std::string> overrides)
    : source_(parse_yaml(text, path.string())) {
  if (source_.is_null()) throw InputError(source_.origin + ": the deck is empty");
  for (const std::string& assignment : overrides) apply_override(source_, assignment);
  DeckReader reader(config_.units, path.parent_path());
  read_config(source_, reader, config_);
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

Deck Deck::load(const std::filesystem::path& path, std::span<const std::string> overrides) {
  std::ifstream text = open_input(path);
  return {text, path, overrides};
}

std::string Deck::describe(const KeyError& error) const {
  return fmt::format("{}: {}", locate(source_, error.key()), error.what());
}

std::string Deck::resolved() const {
  return fmt::format("# Resolved by mote {}\n{}", version, to_yaml(write_config(config_)));
}

Setup Deck::set_up() const {
  return locating_errors([&] {
    Setup setup;
    setup.system = assemble_system(config_, read_structure, setup.warnings);
    setup.terms = check_forces(config_.forces, setup.system);
    const std::string final_name = config_.output.final_state.value_or("");
    if (format_of(final_name) == FileFormat::lammps_data) {
      blaming("output.final", [&] { check_lammps_data_fits(setup.system); });
    }
    return setup;
  });
}

}  // namespace mote
