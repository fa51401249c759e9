#include "sim/view/view_frame.hpp"

#include <algorithm>

#include "sim/base/names.hpp"
#include "sim/base/vectors.hpp"

namespace mote {
namespace {

template <class Value>
void add_column(ViewFrame& view_frame, std::string name, size_t count, const Value& value_of) {
  std::vector<float>& values = view_frame.columns.emplace_back(std::move(name), count).second;
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<float>(value_of(i));
}

void add_vectors(ViewFrame& view_frame, const char* length, char prefix, std::span<const Vec3d> vectors) {
  if (vectors.empty()) return;
  add_column(view_frame, length, vectors.size(), [&](size_t i) { return norm(vectors[i]); });
  for (int axis = 0; axis < 3; ++axis) {
    add_column(view_frame, {prefix, "xyz"[axis]}, vectors.size(), [&](size_t i) { return vectors[i][axis]; });
  }
}

void add_positions(ViewFrame& view_frame, std::span<const Vec3d> positions) {
  view_frame.origin = middle_of(view_frame.box, positions);
  const Box box = view_frame.box.value_or(Box{});
  for (int axis = 0; axis < 3; ++axis) {
    add_column(view_frame, basic_columns.at(axis), positions.size(), [&](size_t i) {
      return (positions[i] - box.shift(box.image_of(positions[i])) - view_frame.origin)[axis];
    });
  }
}

}  // namespace

std::span<const float> ViewFrame::column(std::string_view name) const {
  for (const auto& [key, values] : columns) {
    if (same_name(key, name)) return values;
  }
  return {};
}

std::vector<std::string> ViewFrame::column_names() const {
  return mapped(columns, [](const auto& column) { return column.first; });
}

double ViewFrame::offset_of(std::string_view name) const {
  return name == "x" ? origin.x : name == "y" ? origin.y : name == "z" ? origin.z : 0;
}

Vec3d middle_of(const std::optional<Box>& box, std::span<const Vec3d> positions) {
  if (box && box->any_periodic()) return box->origin + box->along_edges({0.5, 0.5, 0.5});
  Vec3d middle;
  for (int axis = 0; axis < 3 && !positions.empty(); ++axis) {
    std::vector<double> sample;
    for (size_t i = 0; i < positions.size(); i += positions.size() / 4096 + 1) {
      sample.push_back(positions[i][axis]);
    }
    std::sort(sample.begin(), sample.end());
    middle[axis] = sample.at(sample.size() / 2);
  }
  return middle;
}

ViewFrame view_frame_of(const Structure& structure) {
  ViewFrame view_frame{structure.step, structure.time, structure.box};
  if (view_frame.box && !structure.knows_boundaries) {
    view_frame.box->boundary = {Boundary::periodic, Boundary::periodic, Boundary::periodic};
  }
  view_frame.type_names = mapped(structure.labels, &TypeLabel::name_or_number);
  if (view_frame.type_names.empty()) view_frame.type_names = {"1"};
  view_frame.bonds = structure.topology.bonds.members;
  view_frame.names = structure.names;
  view_frame.id = structure.id;
  view_frame.molecule = structure.molecule;
  const size_t count = structure.size();
  add_positions(view_frame, structure.position);
  add_column(view_frame, "type", count,
             [&](size_t i) { return structure.label.empty() ? 0 : structure.label[i]; });
  add_column(view_frame, "mass", count,
             [&](size_t i) { return structure.mass_of(i, std::nullopt).value_or(1); });
  add_vectors(view_frame, "speed", 'v', structure.velocity);
  add_vectors(view_frame, "force", 'f', structure.force);
  if (!structure.charge.empty())
    add_column(view_frame, "charge", count, [&](size_t i) { return structure.charge[i]; });
  if (!structure.molecule.empty())
    add_column(view_frame, "molecule", count, [&](size_t i) { return structure.molecule[i]; });
  for (const auto& field : structure.other_fields) {
    if (!view_frame.column(field.first).empty()) continue;
    add_column(view_frame, field.first, count, [&](size_t i) { return field.second[i]; });
  }
  if (!structure.id.empty()) add_column(view_frame, "id", count, [&](size_t i) { return structure.id[i]; });
  return view_frame;
}

void label_rows(ViewFrame& view_frame, const System& system) {
  view_frame.bonds = system.topology.bonds.members;
  view_frame.names = system.names;
  view_frame.id = system.id;
  view_frame.molecule = system.molecule;
}

ViewFrame view_frame_of(const System& system, bool with_fields) {
  ViewFrame view_frame{.type_names = system.type_names};
  label_rows(view_frame, system);
  if (system.has_box) view_frame.box = system.state.box;
  add_positions(view_frame, system.state.position);
  add_column(view_frame, "type", system.size(), [&](size_t i) { return system.type[i]; });
  add_column(view_frame, "mass", system.size(), [&](size_t i) { return system.mass[i]; });
  if (!with_fields) return view_frame;
  add_vectors(view_frame, "speed", 'v', system.state.velocity);
  add_column(view_frame, "id", system.size(), [&](size_t i) { return system.id[i]; });
  return view_frame;
}

}  // namespace mote
