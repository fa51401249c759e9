#include "io/deck/deck.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/deck/completion.hpp"
#include "io/deck/declarations.hpp"
#include "io/deck/key_path.hpp"
#include "io/deck/yaml.hpp"
#include "io/formats/formats.hpp"
#include "io/output/output_checks.hpp"
#include "io/text_input.hpp"
#include "io/version.hpp"
#include "sim/builders/assemble.hpp"
#include "sim/builders/type_table.hpp"
#include "sim/combinations.hpp"
#include "sim/copies.hpp"
#include "sim/forces/force_field.hpp"
#include "sim/integrators/integrator.hpp"
#include "sim/observables/observer.hpp"
#include "sim/sanity.hpp"
#include "sim/view/column_reader.hpp"
#include "sim/view/view_checks.hpp"

namespace mote {

namespace {

void check_stage_forces(const Config& config, Setup& setup) {
  for (size_t index = 0; index < config.run.size(); ++index) {
    if (!config.run[index].forces) continue;
    std::vector<std::string> warnings;
    try {
      check_forces(config.forces_of(config.run[index]), setup.system, units_of(config.units), warnings);
    } catch (const KeyError& error) {
      throw KeyError(fmt::format("run.{}.{}", index, error.key()), error.what());
    }
    for (const std::string& warning : warnings) {
      if (std::find(setup.warnings.begin(), setup.warnings.end(), warning) == setup.warnings.end())
        setup.warnings.push_back(fmt::format("run.{}: {}", index, warning));
    }
  }
}

}  // namespace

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
  DeckReader reader(config_.units, folder);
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

Setup Deck::set_up() const {
  return locating_errors([&] { return set_up_among(nullptr); });
}

Setup Deck::set_up_among(Ranks* ranks) const {
  Ranks* const slicers = config_.forces.only_gravity() ? nullptr : ranks;
  check_combinations(config_);
  Setup setup;
  const auto read = [&](const std::filesystem::path& path, std::optional<int64_t> frame) {
    return read_structure(path, frame, config_.units, slicers);
  };
  setup.system = assemble_system(config_, read, setup.warnings, slicers);
  check_copied_size(config_, setup.system);
  setup.system.type_softening.resize(setup.system.type_names.size());
  for (const auto& [name, type] : config_.types)
    setup.system.type_softening[find_type(setup.system, name)] = type.softening;
  setup.terms = check_forces(config_.forces, setup.system, units(), setup.warnings);
  check_stage_forces(config_, setup);
  check_integrators(config_, setup.system);
  check_observables(config_, setup.system);
  check_first_motion(config_, setup.system);
  for (const auto& doubts : {doubtful_settings, doubtful_time_steps}) {
    for (std::string& warning : doubts(config_, setup.system)) setup.warnings.push_back(std::move(warning));
  }
  if (config_.view) check_view(*config_.view, setup.system.type_names, ColumnReader::names());
  check_outputs_fit(config_, setup.system);
  // The leader waits here, so that it hears of a mistake that only another rank has seen.
  Slice{ranks}.any(false);
  return setup;
}

}  // namespace mote
