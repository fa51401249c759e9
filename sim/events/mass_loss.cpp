#include "sim/events/mass_loss.hpp"

#include <fmt/format.h>

#include <map>

#include "kernels/core/errors.hpp"
#include "sim/text/number_table.hpp"

namespace mote {

MassTracks::MassTracks(const MassLossConfig& config) {
  const std::vector<std::string> names = {"initial_mass", "age", "mass"};
  NumberTable table(config.file);
  const std::optional<std::vector<size_t>> places = table.find_columns(names);
  if (!places) throw InputError(table.name() + " has no header with the columns initial_mass, age and mass");
  std::map<double, std::vector<Point>> by_mass;
  while (table.next()) {
    const auto value = [&](size_t k) { return table.value((*places)[k], names[k]); };
    if (!(value(2) > 0 && value(2) <= value(0)))
      table.fail("a mass must be above zero, and at most the initial mass");
    std::vector<Point>& points = by_mass[value(0) * config.mass_unit];
    const double age = value(1) * config.time_unit;
    if (age < (points.empty() ? 0 : points.back().age))
      table.fail("a track's ages must not be negative, or fall");
    points.push_back({age, value(2) / value(0)});
  }
  if (by_mass.empty()) throw InputError(table.name() + " has no rows");
  for (auto& [mass, points] : by_mass) tracks_.push_back({mass, std::move(points)});
  for (const Track& track : tracks_) {
    if (track.points.size() == tracks_.front().points.size()) continue;
    throw InputError(
        fmt::format("{}: every track needs a row for each of the same phases, but that of mass {:g} has {} "
                    "and that of {:g} has {}",
                    table.name(), tracks_.front().first_mass / config.mass_unit,
                    tracks_.front().points.size(), track.first_mass / config.mass_unit, track.points.size()));
  }
}

void MassTracks::check(const System& system) const {
  const auto heaviest = std::ranges::max_element(system.mass);
  if (*heaviest <= tracks_.back().first_mass * (1 + 1e-9)) return;
  throw InputError(fmt::format("body {} has a mass of {:g}, and the heaviest track begins at {:g}",
                               system.id[heaviest - system.mass.begin()], *heaviest,
                               tracks_.back().first_mass));
}

double MassTracks::share_left(double first_mass, double time) const {
  if (first_mass < tracks_.front().first_mass * (1 - 1e-9)) return 1;
  const auto above =
      std::min(std::ranges::lower_bound(tracks_, first_mass, {}, &Track::first_mass), tracks_.end() - 1);
  const Track& heavier = *above;
  const Track& lighter = above == tracks_.begin() ? heavier : *(above - 1);
  const double weight = &lighter == &heavier ? 0
                                             : std::log(first_mass / lighter.first_mass) /
                                                   std::log(heavier.first_mass / lighter.first_mass);
  // Ages and masses follow powers of the first mass far better than straight lines.
  const auto blend = [&](double one, double other) {
    return one > 0 && other > 0 ? one * std::pow(other / one, weight) : std::lerp(one, other, weight);
  };
  Point before{0, 1};
  for (size_t k = 0; k < lighter.points.size(); ++k) {
    const Point next{blend(lighter.points[k].age, heavier.points[k].age),
                     blend(lighter.points[k].share, heavier.points[k].share)};
    if (time < next.age)
      return std::lerp(before.share, next.share, std::max(time - before.age, 0.0) / (next.age - before.age));
    before = next;
  }
  return before.share;
}

}  // namespace mote
