// What is learnt once about a system, so that the view needs no settings and does not drift from frame to
// frame.
#pragma once

#include <memory>

#include "sim/view/view_frame.hpp"
#include "viz/molecules/styled_system.hpp"

namespace mote {

struct SceneInfo {
  /// `config` is the run's deck, or null if there is none. Throws KeyError for a bad selection in the view.
  SceneInfo(const ViewFrame& first, const Config* config, const ViewConfig& view);

  /// The deck's view, with the camera's centre and span, the look and the box filled in.
  ViewConfig completed(ViewConfig view) const;

  bool shows_bonds(const ViewConfig& view) const {
    return bonds && view.bonds.visible && view.look == Look::spheres;
  }

  struct Type {
    std::string name;
    int64_t count = 0;
    double radius = 0;
    double ball_radius = 0;  ///< Smaller, to let the bonds show.
    double light = 0;        ///< In mean masses, with a massless body counted as one.
  };

  std::optional<UnitSystem> units;
  std::vector<Type> types;
  int64_t count = 0;
  bool gravitates = false;
  bool fills_box = false;  ///< Bodies under gravity in a periodic box, as in the cosmic web.
  std::optional<Background> background;
  bool has_central_mass = false;   ///< One body outweighs the other masses, and would be all that glows.
  bool has_paths = false;          ///< Orbits or trails may be drawn, which needs frames on the host.
  std::optional<double> constant;  ///< G, if the deck has it.
  Vec3d center;
  double radius = 0;       ///< Of a ball that holds the box, or nearly all the particles.
  double half_radius = 0;  ///< Of one that holds half of them.
  double mean_mass = 1;
  std::shared_ptr<const std::vector<int32_t>> bonds;  ///< As in a view frame; null if there are none.
  double stick_radius = 0;
  std::shared_ptr<const StyledSystem> styled;  ///< Null if particles are drawn by type.
};

/// What the view colours by, for these columns: a scheme such as "type", surface_density, or a column's own
/// name.
std::string coloring_of(const ViewConfig& view, std::span<const std::string> columns);

}  // namespace mote
