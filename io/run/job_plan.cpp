#include "io/run/job_plan.hpp"

#include <fmt/format.h>

#include "io/deck/sections/batching.hpp"
#include "io/job/messages.hpp"
#include "io/job/set_up.hpp"
#include "io/run/followers.hpp"

namespace mote {
namespace {

JobReplica copy_of(const Deck& deck, int64_t copy, const JobReplica& first, const DeviceOptions& device) {
  Deck own = deck.copy(copy);
  // Tempering passes the particles from copy to copy, so each tag must mean the same in all.
  if (deck.config().tempers()) return {std::move(own), first.system};
  try {
    System system = set_up(own, StartFor::run, device).system;
    return {std::move(own), std::make_shared<const System>(std::move(system))};
  } catch (const InputError& error) {
    throw InputError(fmt::format("copy {}, with seed {}: {}", copy, own.config().seed, error.what()));
  }
}

}  // namespace

JobPlan::JobPlan(Deck given, const DeviceOptions& device, std::filesystem::path folder, Document sweep_place,
                 std::string prefix, bool prints_warnings)
    : deck(std::move(given)),
      out(std::move(folder)),
      place(std::move(sweep_place)),
      label(std::move(prefix)) {
  Setup setup = set_up_with_followers(deck, device, SetUpFor::run);
  warnings = std::move(setup.warnings);
  if (prints_warnings) print_warnings(warnings, label);
  const int64_t copies = config().copies.value_or(1);
  replicas.reserve(copies);
  replicas.push_back(
      {config().copies ? deck.copy(0) : deck, std::make_shared<const System>(std::move(setup.system))});
  for (int64_t copy = 1; copy < copies; ++copy)
    replicas.push_back(copy_of(deck, copy, replicas.front(), device));

  const System& first = *replicas.front().system;
  obstacle = obstacle_to_sharing(config(), first);
  const auto suits = [&](const JobReplica& replica) {
    return can_share_launches(config(), first, *replica.system);
  };
  if (obstacle.empty() && !std::all_of(replicas.begin() + 1, replicas.end(), suits))
    obstacle = "systems with different counts, groups, charges or topologies";
  if (obstacle.empty()) shared_settings = mote::shared_settings(config());
}

bool JobPlan::can_share_launches_with(const JobPlan& other) const {
  return obstacle.empty() && other.obstacle.empty() && !shares_only_among_copies(config()) &&
         replicas.size() == other.replicas.size() && shared_settings == other.shared_settings &&
         can_share_launches(config(), *replicas.front().system, *other.replicas.front().system);
}

}  // namespace mote
