#include "viz/window/panel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/observables/common/column_units.hpp"
#include "viz/render/painter.hpp"

namespace mote {
namespace {

void text(const std::string& words) { ImGui::TextWrapped("%s", words.c_str()); }

bool slider(const char* label, double& value, double low, double high, ImGuiSliderFlags flags = 0) {
  return ImGui::SliderScalar(label, ImGuiDataType_Double, &value, &low, &high, "%.2f",
                             flags | ImGuiSliderFlags_NoInput);
}

std::optional<size_t> choice(const char* label, const std::string& present,
                             const std::vector<std::string>& all) {
  std::optional<size_t> chosen;
  if (!ImGui::BeginCombo(label, present.c_str(), ImGuiComboFlags_HeightLarge)) return chosen;
  for (size_t index = 0; index < all.size(); ++index) {
    if (ImGui::Selectable(all[index].c_str(), all[index] == present)) chosen = index;
  }
  ImGui::EndCombo();
  return chosen;
}

void add_playback(ViewerState& state, const Playback& playback) {
  if (playback.frames > 1) {
    int64_t frame = playback.frame;
    const int64_t first = 0;
    const int64_t last = playback.frames - 1;
    ImGui::SetNextItemWidth(-1);
    if (ImGui::SliderScalar("##frame", ImGuiDataType_S64, &frame, &first, &last, "frame %lld",
                            ImGuiSliderFlags_NoInput))
      state.source.seek(frame);
  }
  if (playback.can_pause) {
    if (ImGui::Button(playback.paused ? "Go on" : "Pause", {5 * ImGui::GetFontSize(), 0}))
      state.source.set_paused(!playback.paused);
    ImGui::SameLine();
    if (ImGui::Button("Step")) state.source.step(1);
    ImGui::SameLine();
  }
  state.wants_screenshot |= ImGui::Button("Screenshot");
  if (state.step)
    text(fmt::format("step {}{}", *state.step, state.time ? fmt::format(", time {:.6g}", *state.time) : ""));
  if (playback.steps_per_second > 0) text(fmt::format("{:.4g} steps/s", playback.steps_per_second));
}

void add_curve(const ViewerState& state, const std::string& name, std::span<const double> times,
               std::span<const double> values) {
  const float em = ImGui::GetFontSize();
  const size_t reached = std::ranges::upper_bound(times, state.time.value_or(INFINITY)) - times.begin();
  const size_t now = std::max<size_t>(reached, 1) - 1;
  text(fmt::format("{}: {:.7g}", legible(label_of(name, state.scene.units)), values[now]));
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 size{ImGui::GetContentRegionAvail().x, 3 * em};
  ImGui::Dummy(size);
  const auto range = std::minmax_element(values.begin(), values.end());
  const double least = *range.first;
  const double most = *range.second;
  const auto place = [&](size_t i) {
    const double across =
        times.back() > times.front() ? (times[i] - times.front()) / (times.back() - times.front()) : 0;
    const double up = most > least ? (values[i] - least) / (most - least) : 0.5;
    return ImVec2{corner.x + size.x * static_cast<float>(across),
                  corner.y + size.y * static_cast<float>(0.94 - 0.88 * up)};
  };
  std::vector<ImVec2> points;
  for (size_t i = 0; i < values.size(); i += values.size() / 1000 + 1) points.push_back(place(i));
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  canvas.AddRectFilled(corner, {corner.x + size.x, corner.y + size.y}, paint_of({0x12151b}));
  canvas.AddPolyline(points.data(), static_cast<int>(points.size()),
                     paint_of({name == "total" ? 0x58a6f0U : 0xf59140U}), 0, 1.0F);
  canvas.AddCircleFilled(place(now), em / 5, paint_of({0xffffff}));
  ImGui::TextDisabled("from %.7g to %.7g", least, most);
}

void add_curves(const ViewerState& state) {
  // The curves are fetched once, since asking again may add samples and move the rest.
  const auto& curves = state.source.curves();
  const auto column = [&](std::string_view name) {
    for (const auto& [key, values] : curves) {
      if (key == name) return std::span(values);
    }
    return std::span<const double>();
  };
  for (const char* name : {"total", column("temperature").empty() ? "kinetic" : "temperature"}) {
    if (!column(name).empty()) add_curve(state, name, column("time"), column(name));
  }
}

bool add_slice_settings(ViewerState& state) {
  SliceConfig& slice = state.view.slice.value();
  bool changed = false;
  for (int axis = 0; axis < 3; ++axis) {
    ImGui::SameLine();
    if (!ImGui::RadioButton(std::string{"xyz"[axis]}.c_str(),
                            std::abs(slice.normal[axis]) == norm(slice.normal)))
      continue;
    slice = {{}, std::nullopt, slice.thickness};
    slice.normal[axis] = Camera(state.view.camera).toward_eye[axis] < 0 ? -1 : 1;
    changed = true;
  }
  if (double place = state.slice_place(); slider("place", place, -1, 1)) {
    state.place_slice(place);
    changed = true;
  }
  if (double fraction = slice.thickness.value_or(0) / state.scene.radius;
      slider("thickness", fraction, 0, 1)) {
    slice.thickness = fraction > 0 ? std::optional(fraction * state.scene.radius) : std::nullopt;
    changed = true;
  }
  return changed;
}

bool add_structure_switches(std::vector<LocalStructure>& hidden) {
  bool changed = false;
  for (size_t index = 0; index < local_structure_names.size(); ++index) {
    const auto structure = static_cast<LocalStructure>(index);
    bool shown = std::ranges::count(hidden, structure) == 0;
    if (index % 3 != 0) ImGui::SameLine();
    if (!ImGui::Checkbox(local_structure_names.at(index), &shown)) continue;
    std::erase(hidden, structure);
    if (!shown) hidden.push_back(structure);
    changed = true;
  }
  return changed;
}

bool add_settings(ViewerState& state) {
  ViewConfig& view = state.view;
  const auto look = choice("look", view.look == Look::glow ? "glow" : "spheres", {"spheres", "glow"});
  if (look) state.set_look(static_cast<Look>(*look));
  const std::vector<std::string> colorings = state.colorings();
  const auto coloring = choice("colour", coloring_of(view, state.fields), colorings);
  if (coloring) state.color_by(colorings[*coloring]);
  bool changed = look || coloring;
  if (coloring_of(view, state.fields) == "cna") changed |= add_structure_switches(view.hide_structures);
  changed |= view.look == Look::glow
                 ? slider("exposure", view.exposure, -8, 8)
                 : slider("size", view.sphere_scale, 0.1, 10, ImGuiSliderFlags_Logarithmic);
  changed |= ImGui::Checkbox("box", &view.box.value());
  ImGui::SameLine();
  changed |= ImGui::Checkbox("legend", &view.legend);
  if ((state.scene.bonds || state.scene.styled) && view.look == Look::spheres) {
    ImGui::SameLine();
    changed |= ImGui::Checkbox("bonds", &view.bonds.visible);
  }
  if (state.scene.has_paths) {
    ImGui::SameLine();
    changed |= ImGui::Checkbox("orbits", &view.orbits.value());
  }
  if (state.has_water()) {
    bool shown = state.scene.styled->shows_water(view);
    if (ImGui::Checkbox("water", &shown)) {
      state.toggle_water();
      changed = true;
    }
  }
  if (bool sliced = view.slice.has_value(); ImGui::Checkbox("slice", &sliced)) {
    state.toggle_slice();
    changed = true;
  }
  return (view.slice && add_slice_settings(state)) || changed;
}

void add_keys() {
  const auto add = [](const char* keys, const char* help) {
    ImGui::TextColored(ImColor(paint_of({0x8fb8e8})), "%s", keys);
    ImGui::SameLine(7 * ImGui::GetFontSize());
    ImGui::TextUnformatted(help);
  };
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {4, 1});
  add("Drag", "orbit");
  add("Right drag", "pan");
  add("Wheel", "zoom");
  for (const KeyCommand& command : key_commands()) add(command.shown_keys, command.help);
  ImGui::PopStyleVar();
}

}  // namespace

void add_panel(Source& source, ViewerState* state, float width, const std::string& drawn_by) {
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize({width, ImGui::GetIO().DisplaySize.y});
  ImGui::Begin("panel", nullptr,
               ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
  const Playback playback = source.playback();
  if (state != nullptr) add_playback(*state, playback);
  text(playback.status);
  if (state != nullptr) {
    add_curves(*state);
    ImGui::Separator();
    state->needs_drawing |= add_settings(*state);
    ImGui::Separator();
    add_keys();
    ImGui::Separator();
    text(state->notice.empty() ? drawn_by : state->notice);
  }
  ImGui::End();
}

}  // namespace mote
