#include "sim/events/mass_loss.hpp"

#include <fmt/format.h>

#include <map>

#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

constexpr std::array<const char*, 3> column_names = {"initial_mass", "age", "mass"};

/// Returns the next line's fields, which commas, semicolons or spaces part. They are none at the file's end.
std::vector<std::string> next_row(LineReader& lines, bool may_be_comment = false) {
  while (lines.next()) {
    std::string line = with_plain_spaces(lines.line());
    // A spreadsheet's errors, such as #N/A, are no comments.
    const size_t mark = std::min(line.find('#'), line.size());
    if (!may_be_comment && !(mark + 1 < line.size() && line[mark + 1] >= 'A' && line[mark + 1] <= 'Z'))
      line.resize(mark);
    if (line.find(';') != std::string::npos) std::ranges::replace(line, ',', '.');
    std::ranges::replace_if(
        line,
        [&](char letter) {
          return letter == ',' || letter == ';' || letter == '"' || (may_be_comment && letter == '#');
        },
        ' ');
    std::vector<std::string_view> words;
    split_words(line, words);
    if (!words.empty()) return {words.begin(), words.end()};
  }
  return {};
}

/// Passes over any title. Returns the places of the three columns, and then the number of all.
std::array<size_t, 4> read_header(LineReader& lines) {
  for (std::vector<std::string> row = next_row(lines, true); !row.empty(); row = next_row(lines, true)) {
    std::array<size_t, 4> places{0, 0, 0, row.size()};
    for (size_t k = 0; k < column_names.size(); ++k)
      places.at(k) = std::ranges::find(row, column_names.at(k),
                                       [](const std::string& name) { return lowercase(name); }) -
                     row.begin();
    if (std::max({places[0], places[1], places[2]}) < row.size()) return places;
  }
  throw InputError(lines.name() + " has no header with the columns initial_mass, age and mass");
}

}  // namespace

MassTracks::MassTracks(const MassLossConfig& config) {
  TextInput input(config.file);
  LineReader lines(input, config.file.string());
  const std::array<size_t, 4> places = read_header(lines);
  std::map<double, std::vector<Point>> by_mass;
  for (std::vector<std::string> row = next_row(lines); !row.empty(); row = next_row(lines)) {
    if (row.size() != places[3])
      lines.fail(fmt::format("this row has {} values, and the header {}", row.size(), places[3]));
    const auto value = [&](size_t k) { return lines.real(row[places.at(k)], column_names.at(k)); };
    if (!(value(2) > 0 && value(2) <= value(0)))
      lines.fail("a mass must be above zero, and at most the initial mass");
    std::vector<Point>& points = by_mass[value(0) * config.mass_unit];
    const double age = value(1) * config.time_unit;
    if (age < (points.empty() ? 0 : points.back().age))
      lines.fail("a track's ages must not be negative, or fall");
    points.push_back({age, value(2) / value(0)});
  }
  if (by_mass.empty()) throw InputError(lines.name() + " has no rows");
  for (auto& [mass, points] : by_mass) tracks_.push_back({mass, std::move(points)});
  for (const Track& track : tracks_) {
    if (track.points.size() == tracks_.front().points.size()) continue;
    throw InputError(
        fmt::format("{}: every track needs a row for each of the same phases, but that of mass {:g} has {} "
                    "and that of {:g} has {}",
                    lines.name(), tracks_.front().first_mass / config.mass_unit,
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
