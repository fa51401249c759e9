#pragma once

#include "sim/config/view_config.hpp"

namespace mote {

/// Radii are in angstrom.
struct ElementStyle {
  Color color;
  double van_der_waals_radius, covalent_radius;
};

/// Takes a symbol as packed_name() makes it. Elements that are rare in molecules share one style.
ElementStyle element_style(int64_t symbol);

}  // namespace mote
