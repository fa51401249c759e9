#include "viz/window/commands.hpp"

#include <algorithm>

#include "sim/keys/view_checks.hpp"
#include "viz/window/window.hpp"

namespace mote {
namespace {

void next_coloring(ViewerState& state, int /*which*/) {
  const std::vector<std::string> all = state.colorings();
  const size_t present = std::ranges::find(all, coloring_of(state.view, state.fields)) - all.begin();
  state.color_by(all[(present + 1) % all.size()]);
}

void look_along(ViewerState& state, int axis) {
  state.view.camera.azimuth = axis == 0 ? 0 : -90;
  state.view.camera.elevation = axis == 2 ? 90 : 0;
}

void change_size(ViewerState& state, int which) {
  const double direction = which == 0 ? -1 : 1;
  if (state.view.look == Look::glow) {
    state.view.exposure = std::clamp(state.view.exposure + direction / 2, -40.0, 40.0);
  } else {
    state.view.sphere_scale = std::clamp(state.view.sphere_scale * std::exp2(direction / 4), 1e-6, 1e6);
  }
}

}  // namespace

std::vector<std::string> ViewerState::colorings() const {
  std::vector<std::string> all = {"type"};
  if (view.look == Look::spheres && scene.styled)
    all.assign(color_scheme_names.begin(), color_scheme_names.end());
  if (view.look == Look::glow) all.emplace_back(surface_density);
  const auto is_basic = [](const std::string& name) { return std::ranges::count(basic_columns, name) > 0; };
  std::ranges::remove_copy_if(fields, std::back_inserter(all), is_basic);
  all.insert(all.end(), {"mass", "x", "y", "z"});
  return all;
}

void ViewerState::color_by(const std::string& coloring) {
  view.color = coloring;
  const bool is_first = coloring == coloring_of(first_view, fields);
  view.range = is_first ? first_view.range : std::nullopt;
  view.logarithmic = is_first ? first_view.logarithmic : std::nullopt;
}

void ViewerState::set_look(Look look) {
  if (coloring_of(view, fields) == surface_density) color_by("type");
  view.look = look;
}

void ViewerState::toggle_water() {
  if (has_water()) view.water = !scene.styled->shows_water(view);
}

void ViewerState::toggle_slice() {
  if (view.slice) return view.slice.reset();
  // The cut is across the axis that faces the eye most, so that it can be seen.
  const Vec3d eye = Camera(view.camera).toward_eye;
  int axis = 0;
  for (const int other : {1, 2}) axis = std::abs(eye[other]) > std::abs(eye[axis]) ? other : axis;
  view.slice = SliceConfig{.normal = {}};
  view.slice->normal[axis] = eye[axis] > 0 ? 1 : -1;
}

double ViewerState::slice_place() const {
  const SliceConfig& slice = view.slice.value();
  return dot(slice.normal, slice.point.value_or(scene.center) - scene.center) /
         (norm(slice.normal) * scene.radius);
}

void ViewerState::place_slice(double place) {
  SliceConfig& slice = view.slice.value();
  slice.point = scene.center + slice.normal * (place * scene.radius / norm(slice.normal));
}

const std::vector<KeyCommand>& key_commands() {
  static const std::vector<KeyCommand> commands = {
      {" ", "Space", "pause or go on",
       [](ViewerState& s, int) { s.source.set_paused(!s.source.playback().paused); }},
      {{keys::left, keys::right, ',', '.'},
       "Left Right",
       "one step or frame",
       [](ViewerState& s, int which) { s.source.step(which % 2 == 0 ? -1 : 1); }},
      {{keys::home, keys::end},
       "Home End",
       "first or last frame",
       [](ViewerState& s, int which) { s.source.seek(which * (s.source.playback().frames - 1)); }},
      {"l", "L", "spheres or glow",
       [](ViewerState& s, int) { s.set_look(s.view.look == Look::glow ? Look::spheres : Look::glow); }},
      {"c", "C", "next colouring", next_coloring},
      {"-+=", "- +", "size or exposure", change_size},
      {"b", "B", "bonds", [](ViewerState& s, int) { s.view.bonds.visible = !s.view.bonds.visible; }},
      {"w", "W", "water", [](ViewerState& s, int) { s.toggle_water(); }},
      {"s", "S", "slice", [](ViewerState& s, int) { s.toggle_slice(); }},
      {"[]", "[ ]", "move the slice",
       [](ViewerState& s, int which) {
         if (s.view.slice) s.place_slice(s.slice_place() + (which == 0 ? -0.04 : 0.04));
       }},
      {"xyz", "X Y Z", "look along an axis", look_along},
      {"o", "O", "orthographic",
       [](ViewerState& s, int) {
         s.view.camera.field_of_view = s.view.camera.field_of_view > 0 ? 0 : CameraConfig{}.field_of_view;
       }},
      {"r", "R", "reset the camera", [](ViewerState& s, int) { s.view.camera = s.first_view.camera; }},
      {"p", "P", "screenshot", [](ViewerState& s, int) { s.wants_screenshot = true; }},
      {"h", "H", "hide this panel", [](ViewerState& s, int) { s.shows_panel = !s.shows_panel; }},
      {{'q', keys::escape}, "Q Esc", "close the window", [](ViewerState& s, int) { s.closing = true; }},
  };
  return commands;
}

}  // namespace mote
