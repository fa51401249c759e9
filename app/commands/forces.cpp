#include <fmt/format.h>

#include "app/options/commands.hpp"
#include "io/deck/sweep.hpp"
#include "io/job/messages.hpp"
#include "io/job/set_up.hpp"
#include "io/output/summary.hpp"
#include "io/run/followers.hpp"
#include "io/support/output_file.hpp"
#include "sim/domain/division.hpp"
#include "sim/model/leader_output.hpp"
#include "sim/run/simulation.hpp"

namespace mote {
namespace {

void write_forces(OutputFile& file, const System& system, const State& forces) {
  file.write("id,fx,fy,fz,energy\n");
  for_each_piece(system, forces, [&](const System& piece, const State& own) {
    for (int32_t tag = 0; tag < piece.size(); ++tag) {
      const Vec3d f = own.acceleration[tag];
      file.write(fmt::format("{},{},{},{},{}\n", piece.id[tag], f.x, f.y, f.z, own.energy[tag]));
    }
  });
}

void check_csv_target(const ForcesOptions& options, const Config& config) {
  std::vector<std::filesystem::path> inputs = config.input_files();
  inputs.emplace_back(options.deck.path);
  for (const std::filesystem::path& input : inputs) {
    if (is_same_file(input, options.csv))
      throw InputError(fmt::format("--csv would replace {}, which is an input", options.csv));
  }
  if (!options.overwrite && would_lose_data(options.csv))
    throw InputError(fmt::format("--csv: {} already exists; pass --overwrite to replace it", options.csv));
}

}  // namespace

void forces_command(const ForcesOptions& options) {
  limit_threads(options.device);
  const Deck deck = Sweep::load(options.deck.path, options.deck.overrides).deck(options.deck.job);
  check_csv_target(options, deck.config());
  if (options.device.ranks != nullptr)
    deck.locating_errors([&] { check_divisible(Config{.forces = deck.config().forces}); });
  Setup setup = set_up_with_followers(deck, options.device, SetUpFor::forces);
  print_warnings(setup.warnings);
  const ChosenDevice chosen = choose_device(options.device, setup.system.total(), &deck.config());
  fmt::print(stderr, "{} particles on {}\n", setup.system.total(), chosen.description);
  order_followers(Task::forces, chosen);
  Simulation simulation = deck.locating_errors([&] {
    return Simulation(*chosen.device, deck.config(), std::move(setup.system), chosen.engine_options());
  });
  Engine& engine = simulation.engine();
  const auto write = [&](const State& forces) {
    write_text_file(options.csv, [&](OutputFile& file) { write_forces(file, engine.system(), forces); });
  };
  const auto [result, warnings] = options.csv.empty() ? evaluate_once(engine) : evaluate_once(engine, write);
  print_warnings(warnings);
  if (!std::isfinite(
          std::accumulate(result.forces.virial.begin(), result.forces.virial.end(), result.potential())))
    throw RunError(
        "the energy or the virial is too large to represent; atoms may nearly coincide, or try --precision "
        "double");
  Document energy = Document::map().add("potential", Document::number(result.potential()));
  for (const auto& [name, value] : result.forces.energies) energy.add(name, Document::number(value));
  // A script can then read the same names from any topology.
  for (const char* name :
       {"bond", "angle", "dihedral", "improper", "cmap", "vdw", "coulomb", "tail", "restraint"}) {
    if (deck.config().has_topology_file() && energy.find(name) == nullptr)
      energy.add(name, Document::number(0));
  }
  Document virial = Document::map();
  for (const char* name : {"xx", "yy", "zz", "xy", "xz", "yz"}) {
    virial.add(name, Document::number(result.forces.virial[virial.items.size()]));
  }
  Document out = Document::map().add("particles", Document::integer(engine.system().total()));
  out.add("energy", std::move(energy));
  // Periodic gravity works out no virial.
  if (!deck.config().forces.has_periodic_gravity(engine.system().state.box))
    out.add("virial", std::move(virial));
  if (const std::optional<ForceError> force_error = engine.force_error())
    out.add("force_error", describe_force_error(*force_error));
  fmt::print("{}", to_json(out));
}

}  // namespace mote
