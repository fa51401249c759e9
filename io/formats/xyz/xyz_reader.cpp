#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "io/formats/common/cell.hpp"
#include "io/formats/common/note_text.hpp"
#include "io/formats/common/particle_rows.hpp"
#include "io/formats/common/stated_units.hpp"
#include "io/formats/xyz/xyz.hpp"
#include "sim/base/elements.hpp"
#include "sim/base/names.hpp"
#include "sim/base/unit_names.hpp"
#include "sim/structure/file_units.hpp"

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

  /// Returns the items of an array, in any of its spellings.
  std::vector<std::string> items(const std::string& key) const { return words_in(text(key), "[]{},"); }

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
  std::string comment;
};

XyzHeader read_xyz_header(LineReader& lines) {
  XyzHeader header{{read_particle_count(lines)}};
  if (!lines.next()) lines.fail("the file ends before the frame's comment line");
  // A blank line is an empty comment, unless the comment is still to come.
  if (trim(lines.line()).empty() && header.count.rows > 0 && next_filled_line(lines)) {
    header.count.is_on_first = lines.line().find('=') == std::string_view::npos;
  }
  if (!header.count.is_on_first) header.comment = lines.line();
  header.keys = XyzKeys(header.comment);
  return header;
}

constexpr std::array spare_momenta_columns = {"momenta:x", "momenta:y", "momenta:z"};

struct XyzColumns {
  std::vector<std::string> names;
  std::string motion;                   ///< The property that gives the velocities, in lower case.
  std::vector<std::string> properties;  ///< Every property's name, in lower case.
  bool has_spare_momenta = false;       ///< Whether Mote's own velocities come with them.
  Named<std::string> rivals;            ///< Second spellings of the masses or charges, each with its column.
};

/// Returns the columns of a property that a run uses, or none.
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
    if (std::ranges::count(spellings, property) > 0) return columns;
  }
  return {};
}

void add_xyz_property(const LineReader& lines, const std::string& name, size_t width, bool is_own,
                      XyzColumns& columns) {
  columns.properties.push_back(lowercase(name));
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
  const auto earlier = std::ranges::find(names, known.front());
  // Only momenta have a unit that every program agrees on, but Mote's own velocities are free of rounding.
  if (earlier != names.end() && same_name(name, "momenta")) {
    columns.has_spare_momenta = is_own;
    if (is_own) {
      names.insert(names.end(), spare_momenta_columns.begin(), spare_momenta_columns.end());
      return;
    }
    std::fill_n(earlier, width, "");
  } else if (earlier != names.end() && (known.front() == "q" || known.front() == "mass")) {
    columns.rivals.emplace_back(name, known.front());
    return names.push_back(name + "_");
  } else if (earlier != names.end()) {
    return names.resize(names.size() + width);
  }
  names.insert(names.end(), known.begin(), known.end());
  if (known.front() == "vx") columns.motion = lowercase(name);
}

XyzColumns read_xyz_columns(const LineReader& lines, const XyzKeys& keys) {
  if (!keys.has("properties")) return {{"element", "x", "y", "z"}};
  const std::vector<std::string> words = words_in(keys.text("properties"), ":");
  if (words.size() % 3 != 0)
    lines.fail("Properties must be NAME:KIND:COLUMNS for each, as in species:S:1:pos:R:3");
  XyzColumns columns;
  for (size_t first = 0; first < words.size(); first += 3) {
    const int64_t width = lines.integer(words[first + 2], "a property's number of columns");
    if (width < 1 || static_cast<size_t>(width) > max_row_values - columns.names.size()) {
      lines.fail(
          fmt::format("each property needs at least 1 column, and all of them at most {}", max_row_values));
    }
    add_xyz_property(lines, words[first], width, keys.has("mote_types"), columns);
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

void momenta_to_velocities(Structure& frame, bool has_masses, UnitSystem units, const std::string& where) {
  std::vector<Vec3d> values = std::exchange(frame.velocity, {});
  const auto doubt = [&](const char* reason) {
    frame.add_doubt(
        {Doubt::Answer::ignore_or_velocities, where + ": momenta are ignored" + reason, "momenta"});
  };
  if (!is_atomic(units)) return doubt(" except in metal or real units");
  const auto is_weighed = [](const TypeLabel& label) { return label.mass.value_or(0) > 0; };
  // The test goes by the types and not by this rank's rows, so that all ranks agree.
  if (!has_masses && (frame.labels.empty() || !std::ranges::all_of(frame.labels, is_weighed)))
    return doubt(", since the file does not give every mass");
  for (size_t i = 0; i < values.size(); ++i) {
    const double inertia = frame.mass.empty() ? frame.labels[frame.label[i]].mass.value() : frame.mass[i];
    if (inertia == 0) throw InputError(where + ": a massless particle cannot have a momentum");
    values[i] = values[i] * (ase_speed_in(units) / inertia);
  }
  frame.velocity = std::move(values);
  frame.units = units;
}

/// ASE changes a file's momenta, and passes on its other columns as they were.
void reconcile_momenta(Structure& frame, const std::string& motion, const std::string& where) {
  std::vector<Vec3d> momenta(frame.size());
  for (int axis = 0; axis < 3; ++axis) {
    const auto field = std::ranges::find(frame.other_fields, spare_momenta_columns.at(axis),
                                         &Named<std::vector<double>>::value_type::first);
    if (field == frame.other_fields.end()) throw InputError(where + ": the momenta must be numbers");
    for (size_t i = 0; i < frame.size(); ++i) momenta[i][axis] = field->second[i];
    frame.other_fields.erase(field);
  }
  if (!frame.units || !is_atomic(*frame.units)) return;
  bool differs = false;
  for (size_t i = 0; i < frame.size(); ++i) {
    const double inertia = frame.mass_of(i, std::nullopt).value_or(0);
    if (inertia == 0) continue;
    const double factor = ase_speed_in(*frame.units) / inertia;
    const Vec3d velocity = momenta[i] * factor;
    // Floats have seven digits, and ASE writes eight decimals.
    const double rounding = 1e-6 * norm(velocity) + 1e-7 * (factor + ase_speed_in(*frame.units) * 10);
    if (norm(velocity - frame.velocity[i]) <= rounding) continue;
    if (!std::isfinite(norm2(velocity))) throw InputError(where + ": the momenta must be finite");
    frame.velocity[i] = velocity;
    differs = true;
  }
  if (!differs) return;
  frame.add_doubt(
      {Doubt::Answer::ignore_or_velocities,
       fmt::format("{}: the property '{}' is ignored where it disagrees with the momenta", where, motion),
       motion});
}

/// Guesses the unit of velocity in another program's file of atoms that does not state it.
void interpret_xyz_velocities(Structure& frame, const std::string& property, double mean_speed,
                              UnitSystem units, const std::string& where) {
  constexpr double angstroms_per_femtosecond = 1e5;
  // No matter at less than a hundred thousand kelvin moves at 50 km/s.
  constexpr double highest_speed = 0.5;
  if (mean_speed == 0) return;
  const bool has_custom = property == "velo" || property == "vel";
  if (has_custom && mean_speed < highest_speed) {
    frame.file_units.assumed.velocity = angstroms_per_femtosecond;
    return convert_units(frame, frame.file_units.assumed, units);
  }
  frame.add_doubt(
      {Doubt::Answer::velocity_unit,
       fmt::format(
           "{}: the unit of '{}' is not stated{}", where, property,
           has_custom
               ? ", and it is too fast to be A/fs, as libAtoms and GPUMD write it; OVITO keeps LAMMPS's unit"
               : ", and may be A/ps, A/fs or ASE's")});
}

/// Takes units from keys like velocity_unit="m/s", or from a comment like "in metal units".
void state_xyz_units(Structure& frame, const XyzHeader& header, const std::string& where) {
  state_unit_system(frame, unit_system_in(header.comment));
  const auto read = [&](std::initializer_list<std::string> stems, Dimension dimension,
                        std::optional<double>& size) {
    for (const std::string& stem : stems) {
      const std::string key =
          fmt::format("{}_unit{}", stem, header.keys.has(fmt::format("{}_unit", stem)) ? "" : "s");
      if (!header.keys.has(key) || frame.units) continue;
      size = unit_in_file(header.keys.text(key), dimension);
      if (!size)
        frame.add_doubt({Doubt::Answer::units, fmt::format("{}: the {} {} is not known", where, key,
                                                           shown(header.keys.text(key)))});
    }
  };
  read({"length", "pos", "position"}, dimensions::length, frame.file_units.stated.length);
  for (const char* key : {"units", "unit"}) {
    if (!frame.units && !frame.file_units.stated.length && header.keys.has(key) &&
        header.keys.has("properties"))
      frame.file_units.stated.length = unit_in_file(header.keys.text(key), dimensions::length);
  }
  read({"velocity", "velo", "vel"}, dimensions::velocity, frame.file_units.stated.velocity);
}

void account_for_xyz_properties(Structure& frame, const XyzColumns& columns, const std::string& where) {
  static const std::set<std::string> masks = {"move_mask", "fixed", "fix_atoms", "selective_dynamics"};
  static const std::set<std::string> motions = {"v", "vels", "veloc", "mom", "momentum", "p"};
  for (const std::string& name : columns.properties) {
    if (masks.contains(name)) {
      frame.add_doubt(
          {Doubt::Answer::ignore,
           fmt::format("{}: the property '{}' is ignored, but may hold atoms still, as a stage's hold does",
                       where, name),
           name});
    } else if (motions.contains(name) && columns.motion.empty()) {
      frame.add_doubt({Doubt::Answer::ignore_or_velocities,
                       fmt::format("{}: the property '{}' is ignored, but may hold velocities", where, name),
                       name});
    }
  }
  for (const auto& [name, column] : columns.rivals) {
    const auto field =
        std::ranges::find(frame.other_fields, name + "_", &Named<std::vector<double>>::value_type::first);
    if (field != frame.other_fields.end() && field->second == (column == "q" ? frame.charge : frame.mass))
      continue;
    frame.add_doubt(
        {Doubt::Answer::ignore,
         fmt::format("{}: the property {} is ignored, but differs from the earlier one that gives the {}",
                     where, shown(name), column == "q" ? "charges" : "masses"),
         name});
  }
}

/// Mote lists its types in order, so that they keep their numbers.
void number_xyz_types(Structure& frame, const std::string& listed) {
  const std::vector<std::string> names = words_in(listed);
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

std::optional<UnitSystem> skip_xyz_frame(LineReader& lines) {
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
  const UnitSystem assumed = own_units.value_or(units.value_or(UnitSystem::metal));
  const bool is_own = keys.has("mote_types") || keys.has("mote_units");

  ParticleRows rows(lines, columns.names, !keys.has("properties"));
  if (own_units == UnitSystem::metal && same_name(keys.text("velocity_unit"), "A/fs") &&
      columns.motion != "momenta")
    rows.set_velocity_power(3);
  Structure frame = rows.read(header.count, is_atomic(assumed));
  frame.time = parse_real(keys.text("time"));
  frame.step = parse_integer(keys.text(keys.has("step") ? "step" : "timestep"));
  number_xyz_types(frame, keys.text("mote_types"));
  frame.units = own_units;
  if (columns.has_spare_momenta) reconcile_momenta(frame, columns.motion, where);
  if (cell) adopt_cell(frame, *cell, where);
  account_for_xyz_properties(frame, columns, where);
  if (rows.has_more_values()) {
    frame.add_doubt(
        {Doubt::Answer::ignore,
         where + ": the numbers after each position are ignored, since no Properties says what they are",
         "extra"});
  }
  if (is_own) {
    read_note(
        frame, [&](const std::string& key) { return keys.text("mote_" + key); }, where);
  } else {
    state_xyz_units(frame, header, where);
    const std::string prose =
        keys.has("properties") ? keys.text("comment") + ", " + keys.text("units") : header.comment;
    if (!frame.units) doubt_mentioned_units(frame, prose, units, where);
  }
  if (!cell && keys.has("pbc") && (keys.has("properties") || keys.items("pbc").size() == 3) &&
      read_xyz_boundaries(lines, keys) != Vec3<bool>{})
    frame.note.periodic = read_xyz_boundaries(lines, keys);

  const bool knows_speeds = is_own || frame.units || frame.file_units.stated.velocity;
  convert_stated_units(frame, units);
  const bool has_atoms =
      units ? is_atomic(*units) : std::ranges::all_of(frame.labels, [](const TypeLabel& label) {
        return element_named(label.name).has_value();
      });
  if (columns.motion == "momenta") {
    momenta_to_velocities(frame, std::ranges::count(columns.names, "mass") > 0, frame.units.value_or(assumed),
                          where);
  } else if (!knows_speeds && has_atoms) {
    interpret_xyz_velocities(frame, columns.motion.empty() ? "vx" : columns.motion, rows.mean_speed(),
                             assumed, where);
  }
  return frame;
}

}  // namespace mote
