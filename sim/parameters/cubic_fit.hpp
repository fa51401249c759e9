// Turning tabulated values into one cubic for each interval.
#pragma once

#include <span>
#include <vector>

#include "kernels/forces/cubic_table.hpp"
#include "sim/base/vectors.hpp"
#include "sim/config/forces_config.hpp"

namespace mote {

using Cubics = std::vector<Cubic<double>>;

/// The slopes are for an interval of length one.
Cubic<double> hermite_cubic(double first, double first_slope, double last, double last_slope);

/// As LAMMPS does for EAM: slopes by five-point differences, three-point beside the ends, one-sided at them.
Cubics cubics_by_differences(std::span<const double> values, double scale);

/// The cubics pass through the energies, with the forces as slopes, on even steps over the table's range.
Cubics cubics_of(const PairTableFile::Table& table, double scale);

/// Returns the table with its other column worked out from this one. Energies keep their last value.
PairTableFile::Table rebuilt_from(TableColumn column, PairTableFile::Table table);

/// Evenly spaced values on another step, by four-point Lagrange interpolation.
std::vector<double> resampled(std::span<const double> values, double old_step, double step, size_t count);

template <class Real>
std::vector<Cubic<Real>> cubics_in(const Cubics& cubics) {
  return mapped(cubics, [](const Cubic<double>& c) -> Cubic<Real> {
    return {static_cast<Real>(c.c0), static_cast<Real>(c.c1), static_cast<Real>(c.c2),
            static_cast<Real>(c.c3)};
  });
}

}  // namespace mote
