// The power spectrum of the linear density contrast today, in h/Mpc and (Mpc/h)^3.
#pragma once

#include <functional>

#include "sim/config/config.hpp"

namespace mote {

using Spectrum = std::function<double(double wave_number)>;

/// Returns the spectrum from the field's table or fit, which must hold between these wave numbers. The
/// field's config must be complete. Throws InputError.
Spectrum linear_spectrum(const DensityFieldConfig& field, const Config& config, double longest,
                         double shortest);

}  // namespace mote
