#pragma once

#include "sim/forces/manybody/triplet_file.hpp"
#include "sim/parameters/element_map.hpp"

namespace mote {

enum class ThreeBodyStyle { sw, tersoff, vashishta };

struct ThreeBodyConfig {
  PotentialFile<TripletFile> file;
  Named<std::string> elements;
  std::optional<UnitSystem> units;
  std::optional<std::string> file_style;
};

/// The entries of a file that one system's elements need, in the deck's units.
struct TripletModel {
  /// Throws KeyError.
  TripletModel(ThreeBodyStyle style, const ThreeBodyConfig& config, const System& system);

  /// Returns the entry that has the parameters of a pair of types.
  const std::vector<double>& pair_of(size_t first, size_t second) const {
    return triplets[(map.of_type[first] * map.count() + map.of_type[second]) * map.count() +
                    map.of_type[second]];
  }

  std::string title;
  bool has_zbl = false;
  std::vector<std::string> elements;
  ElementMap map;
  std::vector<std::vector<double>> triplets;  ///< Zeros, and so no cutoff, for an element that is left out.
  double cutoff = 0;                          ///< Of the triplets.
  double pair_cutoff = 0;                     ///< Only Vashishta's pairs have one of their own.
};

/// Returns the potential whose members are an entry's numbers, from `first` on.
template <class Potential, class Real>
Potential potential_from(const std::vector<double>& values, size_t first = 0) {
  std::array<Real, sizeof(Potential) / sizeof(Real)> members{};
  for (size_t k = 0; k < members.size(); ++k) members[k] = static_cast<Real>(values[first + k]);
  return std::bit_cast<Potential>(members);
}

/// These are the columns of Vashishta's entries.
namespace vashishta_column {
enum : size_t { steric, eta, charge_i, charge_j, lambda1, dipole, lambda4, dispersion, cutoff, triplet };
}

}  // namespace mote
