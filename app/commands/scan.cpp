// Times each family of systems over uneven sizes, to find those that are slower than they need be.
#include <fmt/format.h>

#include "app/commands/workloads.hpp"
#include "app/options/commands.hpp"
#include "io/job/set_up.hpp"
#include "sim/run/simulation.hpp"

namespace mote {
namespace {

/// Times the steps of the last stage, once its launches have been recorded, and then stops it.
class StepTimer final : public RunListener {
 public:
  explicit StepTimer(const Simulation& simulation) : simulation_(simulation) {}

  double seconds_per_step() const { return seconds_ / static_cast<double>(steps_); }

  Request on_progress(TimePoint now) override {
    const ReplicaProgress& progress = simulation_.progress();
    if (progress.stage() + 1 < progress.config().run.size()) return Request::none;
    const Clock::time_point wall = Clock::now();
    if (!first_step_) std::tie(first_step_, started_) = std::pair(now.step, wall);
    seconds_ = std::chrono::duration<double>(wall - started_).count();
    steps_ = now.step - *first_step_;
    if (is_warm_ && seconds_ > 0.25 && steps_ >= 3) return Request::stop;
    if (!is_warm_ && seconds_ > 0.05)
      std::tie(is_warm_, first_step_, started_) = std::tuple(true, now.step, wall);
    return Request::none;
  }

 private:
  using Clock = std::chrono::steady_clock;

  const Simulation& simulation_;
  std::optional<int64_t> first_step_;
  Clock::time_point started_;
  bool is_warm_ = false;
  double seconds_ = 0;
  int64_t steps_ = 0;
};

struct ScanPoint {
  int64_t particles = 0;
  std::string device;
  double seconds = 0;  ///< For a step.
};

ScanPoint time_steps(const Family& family, int64_t size, const DeviceOptions& options) {
  const Deck deck = Deck::from_text(family.deck(size), family.name);
  System system = set_up(deck, StartFor::run, options).system;
  const int64_t particles = system.size();
  const ChosenDevice chosen = choose_device(options, particles, &deck.config());
  Simulation simulation(*chosen.device, deck.config(), std::move(system), chosen.engine_options());
  StepTimer timer(simulation);
  simulation.run(timer);
  return {particles, chosen.device->info().name, timer.seconds_per_step()};
}

}  // namespace

void scan_command(const BenchOptions& options) {
  if (options.device.ranks != nullptr) throw InputError("mote bench times one rank");
  const std::vector<Family> families = select_families(options.names);
  if (options.list) {
    for (const Family& family : families) fmt::print("{}\n", family.name);
    return;
  }
  limit_threads(options.device);
  const ChosenDevice probe = choose_device(options.device, max_particles);
  const int64_t largest = options.largest > 0           ? options.largest
                          : probe.device->info().is_gpu ? 1'000'000
                                                        : 30'000;
  fmt::print(stderr, "on {}\n", probe.description);
  if (!options.json) fmt::print("{:<8} {:>9} {:>12}\n", "family", "particles", "us a step");
  Document rows = Document::list();
  for (const Family& family : families) {
    std::vector<ScanPoint> points;
    for (int64_t size = 1000; size <= largest; size = size * 17 / 10 + 1)
      points.push_back(time_steps(family, size, options.device));
    for (auto point = points.begin(); point != points.end(); ++point) {
      const ScanPoint& quickest = *std::ranges::min_element(point, points.end(), {}, &ScanPoint::seconds);
      const bool is_slow = point->seconds > 1.1 * quickest.seconds;
      Document& row = rows.items.emplace_back(Document::map());
      row.add("family", Document::text(family.name)).add("device", Document::text(point->device));
      row.add("particles", Document::integer(point->particles))
          .add("seconds_per_step", Document::number(point->seconds));
      row.add("slower_than", is_slow ? Document::integer(quickest.particles) : Document{});
      if (options.json) continue;
      fmt::print("{:<8} {:>9} {:>12.1f}{}\n", family.name, point->particles, 1e6 * point->seconds,
                 is_slow ? fmt::format("  slower than {}", quickest.particles) : "");
    }
  }
  if (options.json) fmt::print("{}", to_json(rows));
}

}  // namespace mote
