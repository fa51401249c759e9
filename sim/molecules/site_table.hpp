#pragma once

#include "kernels/bonded/virtual_sites.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// The names of the styles of virtual sites, in the order of SiteStyle.
constexpr std::array<std::string_view, 4> site_style_names = {"linear", "out_of_plane", "fixed_distance",
                                                              "local_frame"};

/// A topology's virtual sites. Throws KeyError if one has no rule, or is built on another.
struct SiteTable {
  explicit SiteTable(const System& system);

  /// Puts each site where its parents have it, in the image of the first.
  void place(State& state) const;

  std::vector<SiteRule> rules;  ///< By type.
  std::vector<SiteConstruction> constructions;
  std::vector<bool> is_site;
};

/// Counts the virtual sites on all ranks.
int64_t collective_count_sites(const System& system);

}  // namespace mote
