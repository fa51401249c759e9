// What the user has asked of the window, and the keys that ask it.
#pragma once

#include "viz/window/source.hpp"

namespace mote {

struct ViewerState {
  ViewerState(Source& shown, const Opening& opening)
      : source(shown), scene(opening.scene), first_view(scene.completed(opening.view)), view(first_view) {}

  std::vector<std::string> colorings() const;
  void color_by(const std::string& coloring);
  void set_look(Look look);
  bool has_water() const { return scene.styled && scene.styled->atoms.has(AtomRole::water); }
  void toggle_water();
  void toggle_slice();
  /// A slice's place is along its normal, from the middle of the system, in the system's radii.
  double slice_place() const;
  void place_slice(double place);

  Source& source;
  const SceneInfo& scene;
  const ViewConfig first_view;
  ViewConfig view;
  std::vector<std::string> fields;
  std::optional<int64_t> step;
  std::optional<double> time;
  std::string notice;
  bool shows_panel = true;
  bool needs_drawing = true;
  bool wants_screenshot = false;
  bool closing = false;
};

struct KeyCommand {
  std::string keys;
  const char* shown_keys;
  const char* help;
  /// Takes the key's place in `keys`.
  void (*act)(ViewerState&, int);
};

const std::vector<KeyCommand>& key_commands();

}  // namespace mote
