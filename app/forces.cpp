#include <fmt/format.h>

#include "app/followers.hpp"
#include "app/messages.hpp"
#include "io/deck/sweep.hpp"
#include "io/output/summary.hpp"
#include "io/output_file.hpp"
#include "sim/ranks/division.hpp"

namespace mote {
namespace {

void write_forces(OutputFile& file, const Engine& engine) {
  const std::vector<Vec3d> forces = engine.forces();
  const std::vector<double> energies = engine.particle_energies();
  file.write("id,fx,fy,fz,energy\n");
  for (size_t tag = 0; tag < forces.size(); ++tag) {
    const Vec3d f = forces[tag];
    file.write(fmt::format("{},{},{},{},{}\n", engine.system().id[tag], f.x, f.y, f.z, energies[tag]));
  }
}

void check_not_an_input(const ForcesOptions& options, const Config& config) {
  std::vector<std::filesystem::path> inputs = config.input_files();
  inputs.emplace_back(options.deck.path);
  for (const std::filesystem::path& input : inputs) {
    std::error_code ignored;
    if (std::filesystem::equivalent(input, options.csv, ignored)) {
      throw InputError(fmt::format("--csv would replace {}, which is an input", options.csv));
    }
  }
}

}  // namespace

void forces_command(const ForcesOptions& options) {
  limit_threads(options.device);
  const Deck deck = Sweep::load(options.deck.path, options.deck.overrides).deck(options.deck.job);
  check_not_an_input(options, deck.config());
  if (options.device.ranks != nullptr)
    deck.locating_errors([&] { check_divisible(Config{.forces = deck.config().forces}); });
  const Setup setup = deck.set_up();
  print_warnings(setup.warnings);
  const ChosenDevice chosen = choose_device(options.device, setup.system.size(), &deck.config());
  fmt::print(stderr, "{} particles on {}\n", setup.system.size(), chosen.description);
  order_followers(Task::forces, deck, options.device, chosen);
  Engine engine = deck.locating_errors([&] {
    return Engine(*chosen.device, {&setup.system, 1}, deck.config().forces, deck.units(),
                  chosen.engine_options());
  });
  const Measurement result = evaluate_once(engine);
  Document energy = Document::map().add("potential", Document::number(result.potential()));
  for (const auto& [name, value] : result.forces.energies) energy.add(name, Document::number(value));
  Document virial = Document::map();
  for (const char* name : {"xx", "yy", "zz", "xy", "xz", "yz"}) {
    virial.add(name, Document::number(result.forces.virial[virial.items.size()]));
  }
  if (!options.csv.empty()) {
    write_text_file(options.csv, [&](OutputFile& file) { write_forces(file, engine); });
  }
  Document out = Document::map().add("particles", Document::integer(setup.system.size()));
  out.add("energy", std::move(energy)).add("virial", std::move(virial));
  if (const std::optional<ForceAudit> audit = engine.force_audit())
    out.add("force_error", describe_audit(*audit));
  fmt::print("{}", to_json(out));
}

}  // namespace mote
