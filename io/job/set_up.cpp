#include "io/job/set_up.hpp"

#include <fmt/format.h>

#include "io/formats/read_topology.hpp"
#include "io/output/output_checks.hpp"
#include "sim/checks/combinations.hpp"
#include "sim/checks/periodic_gravity.hpp"
#include "sim/checks/sanity.hpp"
#include "sim/forces/force_field.hpp"
#include "sim/integrators/common/integrator.hpp"
#include "sim/keys/view_checks.hpp"
#include "sim/observables/observer.hpp"
#include "sim/run/copies.hpp"
#include "sim/structure/type_table.hpp"
#include "sim/view/column_reader.hpp"
#include "sim/view/view_selections.hpp"

namespace mote {
namespace {

void check_stage_forces(const Config& config, const System& system, Findings& findings) {
  for (size_t index = 0; index < config.run.size(); ++index) {
    if (!config.run[index].forces) continue;
    std::vector<std::string> warnings;
    try {
      check_forces(config.forces_of(config.run[index]), system, units_of(config.units), warnings);
    } catch (const KeyError& error) {
      throw KeyError(fmt::format("run.{}.{}", index, error.key()), error.what());
    }
    for (const std::string& warning : warnings) {
      if (std::ranges::find(findings.warnings, warning) == findings.warnings.end())
        findings.warnings.push_back(fmt::format("run.{}: {}", index, warning));
    }
  }
}

}  // namespace

Findings check_against_system(const Deck& deck, const System& system) {
  const Config& config = deck.config();
  Findings findings;
  check_periodic_gravity(config, system);
  check_copied_size(config, system);
  findings.terms = check_forces(config.forces, system, deck.units(), findings.warnings);
  check_stage_forces(config, system, findings);
  check_integrators(config, system);
  check_observables(config, system);
  check_first_motion(config, system);
  for (const auto& doubts : {doubtful_settings, doubtful_time_steps}) {
    for (std::string& warning : doubts(config, system)) findings.warnings.push_back(std::move(warning));
  }
  if (config.view) {
    check_view(*config.view, system.type_names, ColumnReader::names());
    check_view_selections(*config.view, system);
  }
  check_outputs_fit(config, system);
  return findings;
}

Setup set_up(const Deck& deck, StartFor start, const std::optional<DeviceOptions>& device) {
  const DeviceMaker make_device = [&] {
    return device ? choose_device(*device, max_particles).device : make_cpu_device();
  };
  return deck.locating_errors([&] { return set_up_among(deck, nullptr, start, make_device); });
}

Setup set_up_among(const Deck& deck, Communicator* ranks, StartFor start, const DeviceMaker& make_device) {
  const Config& config = deck.config();
  Communicator* const dividing_ranks = config.forces.only_gravity() ? nullptr : ranks;
  check_combinations(config);
  Setup setup;
  setup.system = assemble_system(config, reader_for(config, dividing_ranks), setup.warnings, dividing_ranks,
                                 start, make_device);
  setup.system.type_softening.resize(setup.system.type_names.size());
  for (const auto& [name, type] : config.types)
    setup.system.type_softening[find_type(setup.system, name)] = type.softening;
  Findings findings = check_against_system(deck, setup.system);
  setup.terms = std::move(findings.terms);
  std::ranges::move(findings.warnings, std::back_inserter(setup.warnings));
  // The leader waits here, so that it hears of a mistake that only another rank has seen.
  IdRange{ranks}.allreduce_or(false);
  return setup;
}

}  // namespace mote
