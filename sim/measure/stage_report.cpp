#include "sim/measure/stage_report.hpp"

namespace mote {

void StageReport::add(const Sample& sample) {
  if (averages.empty()) {
    first_energy = sample.total_energy;
    for (const auto& [column, value] : sample.columns) averages.emplace_back(column, BlockAverage());
  }
  for (size_t column = 0; column < averages.size(); ++column) {
    if (holds_last_value(averages[column].first)) averages[column].second = {};
    if (const double value = sample.columns.at(column).second; !std::isnan(value))
      averages[column].second.add(value);
  }
  last_energy = sample.total_energy + lost.energy;
  energy_trend.add(sample.time, last_energy);
}

void StageReport::forget_averages() {
  for (auto& [column, average] : averages) average = {};
}

void StageReport::persist(Archive& archive, const std::string& prefix) {
  archive.keep(prefix + "name", name);
  archive.keep(prefix + "steps", steps);
  archive.keep(prefix + "end_time", end_time);
  archive.keep(prefix + "seconds", seconds);
  archive.keep(prefix + "list_rebuilds", list_rebuilds);
  archive.keep(prefix + "conserves_energy", conserves_energy);
  archive.keep(prefix + "first_energy", first_energy);
  archive.keep(prefix + "last_energy", last_energy);
  archive.keep(prefix + "ended_by", ended_by);
  archive.keep(prefix + "energy_lost_in_mergers", lost.energy);
  if (archive.is_kept(prefix + "lost_spin_x", lost.momentum != Vec3d{} || lost.spin != Vec3d{})) {
    for (int axis = 0; axis < 3; ++axis) {
      archive.keep(prefix + "lost_momentum_" + "xyz"[axis], lost.momentum[axis]);
      archive.keep(prefix + "lost_spin_" + "xyz"[axis], lost.spin[axis]);
    }
  }
  if (archive.has(prefix + "walker") && archive.restoring()) exchanges.emplace();
  if (exchanges) {
    archive.keep(prefix + "walker", exchanges->walker);
    archive.keep(prefix + "exchanges_tried", exchanges->tried);
    archive.keep(prefix + "exchanges_made", exchanges->made);
  }
  accuracy.persist(archive, prefix);
  energy_trend.persist(archive, prefix + "energy_trend");
  std::vector<std::string> columns;
  for (const auto& [column, average] : averages) columns.push_back(column);
  archive.keep(prefix + "columns", columns);
  averages.resize(columns.size());
  for (size_t index = 0; index < columns.size(); ++index) {
    averages[index].first = columns[index];
    averages[index].second.persist(archive, prefix + "averages/" + columns[index]);
  }
}

}  // namespace mote
