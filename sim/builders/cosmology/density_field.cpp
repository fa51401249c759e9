// A body from the lattice point q is at q + D1 psi1 + D2 psi2. The divergence of psi1 is minus the linear
// contrast, and that of psi2 is the sum of the principal minors of psi1's gradient (Scoccimarro 1998).
#include "sim/builders/cosmology/density_field.hpp"

#include <fmt/format.h>

#include "kernels/core/buffer.hpp"
#include "kernels/cosmology/lagrangian_modes.hpp"
#include "sim/base/rotation.hpp"
#include "sim/base/vectors.hpp"
#include "sim/builders/cosmology/linear_spectrum.hpp"
#include "sim/builders/parts/builders.hpp"
#include "sim/structure/type_table.hpp"

namespace mote {
namespace {

/// Returns the root mean square of a mode, by its squared number of turns.
std::vector<double> mode_amplitudes(const DensityFieldConfig& field, const Config& config) {
  if (!field.spectrum && !field.eisenstein_hu) return {};
  const double size = field.size / config.forces.background.value().length_unit();
  const double longest = 2 * half_turn / size;
  std::vector<double> amplitudes(3 * square(field.grid / 2 - 1) + 1);
  const Spectrum spectrum =
      linear_spectrum(field, config, longest, longest * std::sqrt(amplitudes.size() - 1));
  for (size_t turns2 = 1; turns2 < amplitudes.size(); ++turns2)
    amplitudes[turns2] = std::sqrt(spectrum(longest * std::sqrt(turns2)) / std::pow(size, 3));
  return amplitudes;
}

/// Holds the modes of the linear contrast today, and of the second order's divergence.
class LagrangianModes {
 public:
  LagrangianModes(Device& device, const DensityFieldConfig& field, const std::vector<double>& amplitudes,
                  uint64_t seed)
      : device_(device), grid_(static_cast<int32_t>(field.grid)) {
    const Buffer<double> on_device(device, amplitudes);
    const Buffer<PlaneWave> waves(
        device, mapped(field.waves, [](const WaveConfig& wave) {
          return PlaneWave{wave.turns.as<int32_t>(), wave.amplitude, radians_of(wave.phase)};
        }));
    device_.for_each({}, shape_.modes(),
                     DrawModes{grid_, seed, on_device.span(), field.fixed, field.paired ? -1.0 : 1.0,
                               waves.span(), first_.data()});
    second_.zero();
    if (field.order > 1) find_second_order();
  }

  /// Returns one component of first * psi1 + second * psi2, in radians of the longest wave.
  std::vector<double> displacement(int axis, double first, double second) {
    derive(first, -second, axis, -1);
    return values_.download();
  }

  /// The mean square of the linear contrast today.
  double variance() const {
    double sum = 0;
    int32_t index = 0;
    for (const Mode<double> mode : first_.download())
      sum += (index++ % (grid_ / 2 + 1) == 0 ? 1 : 2) * (square(mode.real) + square(mode.imaginary));
    return sum;
  }

 private:
  void derive(double first, double second, int axis, int other_axis) {
    device_.for_each(
        {}, shape_.modes(),
        DeriveModes{grid_, first_.data(), second_.data(), first, second, axis, other_axis, modes_.data()});
    transform_->backward();
  }

  // The sum of the minors is half the square of the trace, less half the squares of all nine elements.
  void find_second_order() {
    auto* const sums = reinterpret_cast<double*>(second_.data());
    for (int axis = 0; axis < 3; ++axis) {
      for (int other = 0; other <= axis; ++other) {
        derive(1, 0, axis, other);
        device_.for_each({}, shape_.points(),
                         AddSquares{values_.data(), axis == other ? -0.5 : -1, sums, sums});
      }
    }
    derive(1, 0, -1, -1);
    device_.for_each({}, shape_.points(), AddSquares{values_.data(), 0.5, sums, values_.data()});
    transform_->forward();
    device_.for_each({}, shape_.modes(),
                     DeriveModes{.grid = grid_,
                                 .first = modes_.data(),
                                 .first_weight = 1.0 / shape_.points(),
                                 .modes = second_.data()});
  }

  Device& device_;
  int32_t grid_;
  MeshShape shape_{{grid_, grid_, grid_}};
  Buffer<double> values_{device_, static_cast<size_t>(shape_.points())};
  Buffer<Mode<double>> modes_{device_, static_cast<size_t>(shape_.modes())};
  Buffer<Mode<double>> first_{device_, modes_.size()}, second_{device_, modes_.size()};
  std::unique_ptr<Transform> transform_ =
      device_.plan_transform({shape_.size, 1, Precision::full, values_.data(), modes_.data()});
};

}  // namespace

Structure build_density_field(const DensityFieldConfig& field, const Config& config, uint64_t seed,
                              const DeviceMaker& make_device) {
  const int64_t grid = field.grid;
  const int64_t count = grid * grid * grid;
  check_particle_count(static_cast<double>(count));
  const Background& background = config.forces.background.value();
  const double a = background.first_scale_factor();
  const Growth growth = background.growth(a);
  const std::vector<double> amplitudes = mode_amplitudes(field, config);
  const std::unique_ptr<Device> device = make_device ? make_device() : make_cpu_device();
  LagrangianModes modes(*device, field, amplitudes, seed);
  // Streams begin to cross where the linear contrast passes 1, and perturbation theory then fails.
  if (const double contrast = growth.d1 * std::sqrt(modes.variance()); !(contrast < 0.7)) {
    throw InputError(
        fmt::format("the linear density contrast is already {:.2g} at redshift {:g}, too much for "
                    "perturbation theory; raise cosmology.redshift",
                    contrast, config.cosmology.value().redshift));
  }

  Structure part{.box = Box{.size = Vec3d{1, 1, 1} * field.size}};
  part.labels.push_back(parse_type_label("dark_matter"));
  part.label.assign(count, 0);
  const double spacing = field.size / static_cast<double>(grid);
  part.mass.assign(count,
                   background.mean_density(config.gravitational_constant().value()) * std::pow(spacing, 3));
  part.position.resize(count);
  part.velocity.resize(count);
  const double radian = field.size / (2 * half_turn);
  const double rate = radian * a * background.hubble(a);
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double> shifts = modes.displacement(axis, radian * growth.d1, radian * growth.d2);
    const std::vector<double> speeds =
        modes.displacement(axis, rate * growth.f1 * growth.d1, rate * growth.f2 * growth.d2);
    const int64_t stride = axis == 0 ? 1 : axis == 1 ? grid : grid * grid;
#pragma omp parallel for if (count > 10000)
    for (int64_t i = 0; i < count; ++i) {
      const int64_t cell = i / stride % grid;
      part.position[i][axis] = (static_cast<double>(cell) + 0.5) * spacing + shifts[i];
      part.velocity[i][axis] = speeds[i];
    }
  }
  return part;
}

}  // namespace mote
