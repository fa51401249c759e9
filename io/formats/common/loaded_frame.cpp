#include "io/formats/common/loaded_frame.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"
#include "sim/base/vectors.hpp"
#include "sim/structure/type_table.hpp"

namespace mote {
namespace {

template <class T>
std::vector<T> in_order(const std::vector<T>& values, const std::vector<int32_t>& order) {
  std::vector<T> ordered(values.size());
  for (size_t i = 0; i < values.size(); ++i) ordered[i] = values[order[i]];
  return ordered;
}

/// Every format can hold a name of letters, digits and underscores.
std::string portable_field_name(std::string name) {
  const auto is_odd = [](unsigned char letter) { return letter > 0x7f || std::isalnum(letter) == 0; };
  std::ranges::replace_if(name, is_odd, '_');
  name.erase(name.find_last_not_of('_') + 1);
  return name.empty() ? "field" : name;
}

void load_fields(const Structure& file, const std::vector<int32_t>& order, State& state) {
  // Some format gives each of these a meaning of its own.
  std::set<std::string> taken = {"id",        "type",
                                 "typelabel", "element",
                                 "species",   "symbols",
                                 "numbers",   "atomic_number",
                                 "mass",      "masses",
                                 "q",         "charge",
                                 "charges",   "initial_charges",
                                 "mol",       "molecule",
                                 "radius",    "box",
                                 "pos",       "position",
                                 "positions", "image",
                                 "vel",       "velo",
                                 "velocity",  "velocities",
                                 "momenta",   "force",
                                 "forces",    "energy",
                                 "energies"};
  for (const std::string form : {"?", "v?", "f?", "i?", "?s", "?u", "?su"}) {
    for (const char axis : {'x', 'y', 'z'})
      taken.insert(std::string(form).replace(form.find('?'), 1, 1, axis));
  }
  for (const auto& [given, values] : file.other_fields) {
    if (given == "radius" && !file.radius.empty()) continue;
    const bool is_finite = std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
    if (same_name(given, "energy") && state.energy.empty() && is_finite) {
      state.energy = in_order(values, order);
      continue;
    }
    std::string name = portable_field_name(given);
    while (!taken.insert(lowercase(name)).second) name += '_';
    state.fields.emplace_back(name, in_order(values, order));
  }
}

void load_types(const Structure& file, const std::vector<int32_t>& order, LoadedFrame& frame) {
  System& system = frame.system;
  const std::vector<TypeLabel> labels =
      file.label.empty() ? std::vector<TypeLabel>{{.number = 1}} : file.labels;
  TypeTable types({});
  types.reserve_numbers(labels);
  std::vector<int32_t> index_of(labels.size());
  std::ranges::transform(labels, index_of.begin(),
                         [&](const TypeLabel& label) { return types.index_of(label); });
  system.type_names = types.names();
  frame.type_masses.resize(system.type_names.size());
  for (size_t label = 0; label < labels.size(); ++label)
    frame.type_masses[index_of[label]] = labels[label].mass;
  for (const int32_t row : order) system.type.push_back(index_of[file.label.empty() ? 0 : file.label[row]]);

  system.mass = in_order(file.mass, order);
  const auto is_weighed = [&](int32_t index) { return frame.type_masses[index].has_value(); };
  if (!system.mass.empty() || !std::ranges::all_of(system.type, is_weighed)) return;
  for (const int32_t index : system.type) system.mass.push_back(frame.type_masses[index].value());
}

void load_motion(const Structure& file, const std::vector<int32_t>& order, System& system) {
  State& state = system.state;
  state.step = file.step.value_or(0);
  state.time = file.time.value_or(0);
  state.position = in_order(file.position, order);
  state.velocity = in_order(file.velocity, order);
  system.has_box = file.box.has_value();
  if (!file.box) return;
  state.box = *file.box;
  if (!file.knows_boundaries)
    state.box.boundary = {Boundary::periodic, Boundary::periodic, Boundary::periodic};
  system.note.periodic = {state.box.periodic(0), state.box.periodic(1), state.box.periodic(2)};
  for (size_t i = 0; i < order.size(); ++i) {
    if (!file.image.empty()) state.position[i] += state.box.shift(file.image[order[i]]);
    constexpr double max_images = 2e9;
    if (state.box.any_periodic() && !(norm(state.box.fractional(state.position[i])) < max_images)) {
      throw InputError("particle " + std::to_string(system.id[i]) + " is too far from its box to represent");
    }
  }
}

}  // namespace

LoadedFrame::LoadedFrame(const Structure& file) {
  std::vector<int32_t> order = indices_below(file.size());
  if (file.id.empty()) {
    system.id.resize(file.size());
    std::iota(system.id.begin(), system.id.end(), 1);
  } else {
    std::ranges::sort(order, [&](int32_t a, int32_t b) { return file.id[a] < file.id[b]; });
    system.id = in_order(file.id, order);
  }
  system.note = file.note;
  load_types(file, order, *this);
  load_motion(file, order, system);
  load_fields(file, order, system.state);
  force = in_order(file.force, order);
  system.radius = in_order(file.radius, order);
  system.molecule = in_order(file.molecule, order);
  system.charge = in_order(file.charge, order);
  AtomNames::for_each_array(
      [&](const char* /*name*/, auto array) { system.names.*array = in_order(file.names.*array, order); });
  system.pair_coefficients = file.pair_coefficients;
  system.topology = file.topology;
  std::vector<int32_t> tag_of(order.size());
  for (size_t tag = 0; tag < order.size(); ++tag) tag_of[order[tag]] = static_cast<int32_t>(tag);
  for (BondedList* interactions : system.topology.kinds()) {
    for (int32_t& member : interactions->members) member = tag_of[member];
  }
}

}  // namespace mote
