#include "sim/measure/sample.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"

namespace mote {

Sample take_sample(Replica replica, int64_t step, double time, const SampleRules& rules) {
  Measurement now = replica.measure();
  std::ranges::copy(rules.values, std::back_inserter(now.forces.values));
  const Units& units = replica.units();
  const Box& box = replica.box();
  const double total = now.kinetic + now.potential();
  Sample sample{step,
                time,
                total + rules.extended_energy,
                {{"kinetic", now.kinetic}, {"potential", now.potential()}, {"total", total}}};
  if (units.thermal) {
    const double degrees = rules.degrees_of_freedom;
    sample.columns.emplace_back(
        "temperature", degrees > 0 ? 2 * (now.kinetic + now.half_kick_kinetic - rules.driven_kinetic) /
                                         (degrees * units.boltzmann)
                                   : 0);
  }
  if (units.thermal && replica.system().is_fully_periodic()) {
    const Virial virial = now.forces.whole_virial();
    const double trace = 2 * now.kinetic + virial[0] + virial[1] + virial[2];
    sample.columns.emplace_back(
        "pressure", trace / (replica.system().dimensions * box.volume()) * units.energy_density_to_pressure);
    sample.columns.emplace_back("volume", box.volume());
  }
  if (rules.last_columns.empty())
    sample.columns.insert(sample.columns.end(), now.forces.energies.begin(), now.forces.energies.end());
  for (const std::string& column : rules.last_columns) {
    double& value =
        sample.columns.emplace_back(column, column == "conserved" ? sample.total_energy : 0).second;
    for (const auto& [name, energy] : now.forces.energies) value += name == column ? energy : 0;
    for (const auto& [name, own] : now.forces.values) value += name == column ? own : 0;
  }
  for (const auto& [name, value] : sample.columns) {
    if (!std::isfinite(value)) {
      throw BlowUp(step, fmt::format("blow-up at step {}: '{}' is too large to represent", step, name));
    }
  }
  for (auto& [name, value] : sample.columns) {
    const bool is_measured =
        std::ranges::count(now.forces.values, name, &Named<double>::value_type::first) > 0;
    if (!is_measured && std::ranges::count(rules.value_columns, name) > 0) value = NAN;
  }
  return sample;
}

}  // namespace mote
