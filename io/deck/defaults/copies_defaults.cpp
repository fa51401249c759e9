#include "io/deck/defaults/defaults.hpp"
#include "io/deck/sections/batching.hpp"
#include "sim/config/output_plan.hpp"
#include "sim/keys/item_errors.hpp"

namespace mote {
namespace {

void check_tempering(const Config& config, const StageConfig& stage, const ItemErrors& errors) {
  const TemperingConfig& ladder = *stage.tempering;
  const int64_t copies = config.copies.value_or(1);
  errors.add_if(copies < 2, "", "this needs `copies`, one for each temperature");
  const std::string obstacle = obstacle_to_sharing(config);
  errors.add_if(!obstacle.empty(), "", "the copies must share their launches, which " + obstacle + " cannot");
  errors.add_if(stage.deform || stage.until || !stage.move.empty(), "",
                "this cannot go with deform, move or until");
  if (const std::optional<BarostatConfig>& barostat = stage.barostat) {
    errors.add_if(barostat->changes() || barostat->along[0] || barostat->along[1] || barostat->along[2], "",
                  "a barostat must then hold one steady pressure along every axis");
  }
  if (!stage.thermostat || stage.thermostat->temperature.changes() || stage.thermostat->temperature.from == 0)
    return errors.add_if(true, "", "this needs a thermostat with a steady temperature above zero");
  std::vector<double> rungs = ladder.between.value_or(std::vector<double>());
  errors.add_if(
      ladder.between && copies >= 2 && std::ssize(rungs) != copies - 2, "between",
      fmt::format("{} copies need {} temperatures between the first and the last", copies, copies - 2));
  rungs.insert(rungs.begin(), stage.thermostat->temperature.from);
  rungs.push_back(ladder.highest);
  errors.add_if(std::adjacent_find(rungs.begin(), rungs.end(), std::greater_equal()) != rungs.end(), "",
                "the temperatures must rise from the thermostat's to the highest");
}

}  // namespace

void check_copies(const Config& config, std::vector<KeyError>& errors) {
  if (config.copies && movie_of(config))
    errors.emplace_back(
        "copies", "output.render draws one system; keep snapshots, and use mote render on a copy's folder");
  for (size_t index = 0; index < config.run.size(); ++index) {
    if (config.run[index].tempering)
      check_tempering(config, config.run[index], {fmt::format("run.{}.tempering", index), errors});
  }
}

}  // namespace mote
