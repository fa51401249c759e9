#include "sim/view/glimpse.hpp"

#include <algorithm>

#include "sim/names.hpp"

namespace mote {
namespace {

template <class Value>
void add_column(Glimpse& glimpse, std::string name, size_t count, const Value& value_of) {
  std::vector<float>& values = glimpse.columns.emplace_back(std::move(name), count).second;
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<float>(value_of(i));
}

void add_vectors(Glimpse& glimpse, const char* length, char prefix, std::span<const Vec3d> vectors) {
  if (vectors.empty()) return;
  add_column(glimpse, length, vectors.size(), [&](size_t i) { return norm(vectors[i]); });
  for (int axis = 0; axis < 3; ++axis) {
    add_column(glimpse, {prefix, "xyz"[axis]}, vectors.size(), [&](size_t i) { return vectors[i][axis]; });
  }
}

void add_positions(Glimpse& glimpse, std::span<const Vec3d> positions) {
  glimpse.origin = middle_of(glimpse.box, positions);
  const Box box = glimpse.box.value_or(Box{});
  for (int axis = 0; axis < 3; ++axis) {
    add_column(glimpse, basic_columns.at(axis), positions.size(), [&](size_t i) {
      return (positions[i] - box.shift(box.image_of(positions[i])) - glimpse.origin)[axis];
    });
  }
}

}  // namespace

std::span<const float> Glimpse::column(std::string_view name) const {
  for (const auto& [key, values] : columns) {
    if (same_name(key, name)) return values;
  }
  return {};
}

std::vector<std::string> Glimpse::column_names() const {
  std::vector<std::string> names;
  for (const auto& [name, values] : columns) names.push_back(name);
  return names;
}

double Glimpse::offset_of(std::string_view name) const {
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

Glimpse glimpse_of(const Structure& structure) {
  Glimpse glimpse{structure.step, structure.time, structure.box};
  if (glimpse.box && !structure.knows_boundaries) {
    glimpse.box->boundary = {Boundary::periodic, Boundary::periodic, Boundary::periodic};
  }
  for (const TypeLabel& label : structure.labels) {
    glimpse.type_names.push_back(label.name.empty() ? std::to_string(label.number) : label.name);
  }
  if (glimpse.type_names.empty()) glimpse.type_names = {"1"};
  glimpse.bonds = structure.topology.bonds.members;
  const size_t count = structure.size();
  add_positions(glimpse, structure.position);
  add_column(glimpse, "type", count,
             [&](size_t i) { return structure.label.empty() ? 0 : structure.label[i]; });
  add_column(glimpse, "mass", count, [&](size_t i) {
    if (!structure.mass.empty()) return structure.mass[i];
    return structure.label.empty() ? 1 : structure.labels[structure.label[i]].mass.value_or(1);
  });
  add_vectors(glimpse, "speed", 'v', structure.velocity);
  add_vectors(glimpse, "force", 'f', structure.force);
  if (!structure.charge.empty())
    add_column(glimpse, "charge", count, [&](size_t i) { return structure.charge[i]; });
  if (!structure.molecule.empty())
    add_column(glimpse, "molecule", count, [&](size_t i) { return structure.molecule[i]; });
  for (const auto& field : structure.other_fields) {
    if (!glimpse.column(field.first).empty()) continue;
    add_column(glimpse, field.first, count, [&](size_t i) { return field.second[i]; });
  }
  if (!structure.id.empty()) add_column(glimpse, "id", count, [&](size_t i) { return structure.id[i]; });
  return glimpse;
}

Glimpse glimpse_of(const System& system, bool with_fields) {
  Glimpse glimpse{.type_names = system.type_names, .bonds = system.topology.bonds.members};
  if (system.has_box) glimpse.box = system.state.box;
  add_positions(glimpse, system.state.position);
  add_column(glimpse, "type", system.size(), [&](size_t i) { return system.type[i]; });
  add_column(glimpse, "mass", system.size(), [&](size_t i) { return system.mass[i]; });
  if (!with_fields) return glimpse;
  add_vectors(glimpse, "speed", 'v', system.state.velocity);
  add_column(glimpse, "id", system.size(), [&](size_t i) { return system.id[i]; });
  return glimpse;
}

}  // namespace mote
