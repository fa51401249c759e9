#include <fmt/format.h>

#include <algorithm>

#include "io/formats/cell.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/particle_rows.hpp"
#include "io/formats/xyz.hpp"
#include "sim/elements.hpp"
#include "sim/names.hpp"

namespace mote {
namespace {

/// The KEY=VALUE pairs of a frame's second line, by key in lower case. Anything else on it is prose.
class XyzKeys {
 public:
  explicit XyzKeys(std::string_view line) {
    for (size_t equals = line.find('='); equals != std::string_view::npos; equals = line.find('=')) {
      const std::string_view before = trim(line.substr(0, equals));
      const std::string key = lowercase(before.substr(before.find_last_of(" \t") + 1));
      line = trim(line.substr(equals + 1));
      const size_t length = value_length(line);
      std::string_view value = line.substr(0, length);
      if (value.size() > 1 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0]) {
        value = value.substr(1, value.size() - 2);
      }
      values_.emplace(key, value);
      line.remove_prefix(length);
    }
  }

  bool has(const std::string& key) const { return values_.contains(key); }
  std::string text(const std::string& key) const { return has(key) ? values_.at(key) : ""; }

  /// The items of an array, in any of its spellings.
  std::vector<std::string> items(const std::string& key) const {
    std::string value = text(key);
    std::replace_if(
        value.begin(), value.end(),
        [](char letter) { return std::string_view("[]{},").find(letter) != std::string_view::npos; }, ' ');
    std::vector<std::string_view> words;
    split_words(value, words);
    return {words.begin(), words.end()};
  }

 private:
  static size_t value_length(std::string_view rest) {
    const size_t kind = rest.empty() ? std::string_view::npos : std::string_view("\"'{[").find(rest[0]);
    if (kind == std::string_view::npos) return std::min(rest.find_first_of(" \t"), rest.size());
    int depth = 1;
    for (size_t at = 1; at < rest.size(); ++at) {
      if (rest[at] == '\\') {
        ++at;
      } else if (rest[at] == "\"'}]"[kind]) {
        if (--depth == 0) return at + 1;
      } else if (rest[at] == rest[0]) {
        ++depth;
      }
    }
    return rest.size();
  }

  std::map<std::string, std::string> values_;
};

struct XyzHeader {
  RowCount count;
  XyzKeys keys{""};
};

XyzHeader read_xyz_header(LineReader& lines) {
  XyzHeader header{{read_particle_count(lines)}};
  if (!lines.next()) lines.fail("the file ends before the frame's comment line");
  // A blank line is an empty comment, unless the comment is still to come.
  if (trim(lines.line()).empty() && header.count.rows > 0 && next_filled_line(lines)) {
    header.count.is_on_first = lines.line().find('=') == std::string_view::npos;
  }
  if (!header.count.is_on_first) header.keys = XyzKeys(lines.line());
  return header;
}

struct XyzColumns {
  std::vector<std::string> names;
  bool has_momenta = false;
};

/// The columns of a property that a run uses, or none.
std::vector<std::string> known_xyz_columns(const std::string& property) {
  using Names = std::vector<std::string>;
  static const std::vector<std::pair<Names, Names>> known = {
      {{"pos", "positions"}, {"x", "y", "z"}},
      {{"velo", "vel", "velocity", "velocities", "momenta"}, {"vx", "vy", "vz"}},
      {{"force", "forces"}, {"fx", "fy", "fz"}},
      {{"species", "element", "symbols"}, {"element"}},
      {{"z", "numbers"}, {"atomic_number"}},
      {{"type"}, {"type"}},
      {{"id"}, {"id"}},
      {{"radius"}, {"radius"}},
      {{"mass", "masses"}, {"mass"}},
      {{"q", "charge", "charges", "initial_charges"}, {"q"}},
      {{"mol", "molecule", "mol-id"}, {"mol"}},
      {{"energy", "energies"}, {"energy"}}};
  for (const auto& [spellings, columns] : known) {
    if (std::count(spellings.begin(), spellings.end(), property) > 0) return columns;
  }
  return {};
}

void add_xyz_property(const LineReader& lines, const std::string& name, size_t width, XyzColumns& columns) {
  std::vector<std::string>& names = columns.names;
  const std::vector<std::string> known = known_xyz_columns(lowercase(name));
  if (known.empty()) {
    for (size_t index = 1; index <= width; ++index) {
      names.push_back(width == 1 ? name : fmt::format("{}_{}", name, index));
    }
    return;
  }
  if (known.size() != width) {
    lines.fail(fmt::format("the property {} must have {} columns, not {}", shown(name), known.size(), width));
  }
  // Of two spellings of one thing, the first counts.
  if (std::count(names.begin(), names.end(), known.front()) > 0) return names.resize(names.size() + width);
  names.insert(names.end(), known.begin(), known.end());
  columns.has_momenta |= same_name(name, "momenta");
}

XyzColumns read_xyz_columns(const LineReader& lines, const XyzKeys& keys) {
  if (!keys.has("properties")) return {{"element", "x", "y", "z"}};
  std::string text = keys.text("properties");
  std::replace(text.begin(), text.end(), ':', ' ');
  std::vector<std::string_view> words;
  split_words(text, words);
  if (words.size() % 3 != 0)
    lines.fail("Properties must be NAME:KIND:COLUMNS for each, as in species:S:1:pos:R:3");
  XyzColumns columns;
  for (size_t first = 0; first < words.size(); first += 3) {
    const int64_t width = lines.integer(words[first + 2], "a property's number of columns");
    if (width < 1 || static_cast<size_t>(width) > max_row_values - columns.names.size()) {
      lines.fail(
          fmt::format("each property needs at least 1 column, and all of them at most {}", max_row_values));
    }
    add_xyz_property(lines, std::string(words[first]), width, columns);
  }
  return columns;
}

std::vector<Vec3d> read_xyz_vectors(const LineReader& lines, const XyzKeys& keys, const std::string& name,
                                    size_t count) {
  const std::vector<std::string> items = keys.items(lowercase(name));
  if (items.size() != 3 * count) {
    lines.fail(fmt::format("{} must be {} numbers in quotes, but has {}", name, 3 * count, items.size()));
  }
  std::vector<Vec3d> vectors(count);
  for (size_t i = 0; i < items.size(); ++i)
    vectors[i / 3][static_cast<int>(i % 3)] = lines.real(items[i], name);
  return vectors;
}

Vec3<bool> read_xyz_boundaries(const LineReader& lines, const XyzKeys& keys) {
  static const std::map<std::string, bool> truths = {{"t", true},  {"true", true},   {"1", true},
                                                     {"f", false}, {"false", false}, {"0", false}};
  const std::vector<std::string> items = keys.items("pbc");
  Vec3<bool> periodic;
  for (int axis = 0; axis < 3; ++axis) {
    const auto truth = items.size() == 3 ? truths.find(lowercase(items[axis])) : truths.end();
    if (truth == truths.end())
      lines.fail("pbc must be three of T and F in quotes, not " + shown(keys.text("pbc")));
    periodic[axis] = truth->second;
  }
  return periodic;
}

std::optional<GeneralCell> read_xyz_cell(const LineReader& lines, const XyzKeys& keys) {
  // A plain file's comment may well say "lattice = 3.6".
  if (!keys.has("lattice") || (!keys.has("properties") && keys.items("lattice").size() == 1))
    return std::nullopt;
  const std::vector<Vec3d> edges = read_xyz_vectors(lines, keys, "Lattice", 3);
  GeneralCell cell{{edges[0], edges[1], edges[2]}};
  if (keys.has("origin")) cell.origin = read_xyz_vectors(lines, keys, "Origin", 1).front();
  if (keys.has("pbc")) cell.periodic = read_xyz_boundaries(lines, keys);
  if (edges == std::vector<Vec3d>(3) && cell.periodic.value_or(Vec3<bool>{}) == Vec3<bool>{})
    return std::nullopt;
  return cell;
}

/// ASE's momenta are in the units that go with angstroms, g/mol and electron volts.
void momenta_to_velocities(Structure& frame, UnitSystem units, const std::string& where) {
  std::vector<Vec3d> values = std::exchange(frame.velocity, {});
  if (!is_atomic(units))
    return frame.warnings.push_back(where + ": momenta are ignored except in metal or real units");
  const SiScales scales = units_of(units).si.value();
  const double speed = std::sqrt(si::electron_volt / si::dalton) * scales.time / scales.length;
  const auto is_weighed = [](const TypeLabel& label) { return label.mass.value_or(0) > 0; };
  // By the types, which every rank knows, and not by its own rows.
  if (frame.mass.empty() && !values.empty() &&
      (frame.labels.empty() || !std::ranges::all_of(frame.labels, is_weighed)))
    return frame.warnings.push_back(where + ": momenta are ignored, since not every mass is known");
  for (size_t i = 0; i < values.size(); ++i) {
    const double inertia = frame.mass.empty() ? frame.labels[frame.label[i]].mass.value() : frame.mass[i];
    if (inertia == 0) throw InputError(where + ": a massless particle cannot have a momentum");
    values[i] = values[i] * (speed / inertia);
  }
  frame.velocity = std::move(values);
  frame.units = units;
}

/// Mote lists its types in order, so that they keep their numbers.
void number_xyz_types(Structure& frame, const std::string& listed) {
  std::vector<std::string_view> names;
  split_words(listed, names);
  if (names.size() > max_types) return;
  for (TypeLabel& label : frame.labels) {
    const auto place = [&](std::string_view name) { return std::find(names.begin(), names.end(), name); };
    if (label.number > 0 && place(std::to_string(label.number)) != names.end()) label.name.clear();
    if (label.number == 0 && place(label.name) != names.end()) {
      label.number = static_cast<int32_t>(place(label.name) - names.begin()) + 1;
    }
  }
  sort_labels(frame);
}

}  // namespace

FrameOutline skip_xyz_frame(LineReader& lines) {
  for_each_row(lines, read_xyz_header(lines).count, [] {});
  return {};
}

Structure read_xyz_frame(LineReader& lines, std::optional<UnitSystem> units) {
  const XyzHeader header = read_xyz_header(lines);
  const XyzKeys& keys = header.keys;
  const std::string where = fmt::format("{}:{}", lines.name(), lines.number());
  const XyzColumns columns = read_xyz_columns(lines, keys);
  const std::optional<GeneralCell> cell = read_xyz_cell(lines, keys);
  const std::optional<UnitSystem> own_units = unit_system_named(keys.text("mote_units"));
  if (keys.has("mote_units") && !own_units) lines.fail("unknown units " + shown(keys.text("mote_units")));
  const UnitSystem assumed = own_units.value_or(units.value_or(UnitSystem::metal));

  Structure frame =
      ParticleRows(lines, columns.names, !keys.has("properties")).read(header.count, is_atomic(assumed));
  frame.units = own_units;
  frame.time = parse_real(keys.text("time"));
  frame.step = parse_integer(keys.text(keys.has("step") ? "step" : "timestep"));
  number_xyz_types(frame, keys.text("mote_types"));
  if (columns.has_momenta) momenta_to_velocities(frame, assumed, where);
  if (cell) adopt_cell(frame, *cell, where);
  return frame;
}

}  // namespace mote
