// The Fourier modes of Lagrangian perturbation theory, on a cubic grid with a body in the middle of each
// cell.
#pragma once

#include "kernels/electrostatics/mesh.hpp"
#include "kernels/math/random.hpp"

namespace mote {

/// Returns the waves along each edge of a grid's mode. The shortest waves have no direction, and count as
/// none.
MOTE_HOST_DEVICE Vec3i turns_of_mode(int32_t grid, int32_t index) {
  const int32_t row = index / (grid / 2 + 1);
  const Vec3i turns =
      MeshShape{{grid, grid, grid}}.turns_of({index % (grid / 2 + 1), row % grid, row / grid});
  return 2 * turns.x == grid || 2 * turns.y == grid || 2 * turns.z == grid ? Vec3i{} : turns;
}

/// This part of the density contrast is amplitude * cos(2 pi turns . x / size + phase).
struct PlaneWave {
  Vec3i turns;
  double amplitude = 0, phase = 0;
};

/// A mode's random numbers depend on its wave vector, so a finer grid only adds shorter waves.
struct DrawModes {
  int32_t grid = 0;
  uint64_t seed = 0;

  std::span<const double>
      amplitudes;  ///< The root mean square, by the squared number of turns. It may be empty.
  bool is_fixed = false;
  double sign = 1;
  std::span<const PlaneWave> waves;
  Mode<double>* modes = nullptr;

  MOTE_HOST_DEVICE void operator()(int32_t index) const {
    const Vec3i turns = turns_of_mode(grid, index);
    Vec3d sum;
    const auto add = [&](double amplitude, double half_turns) {
      // The first body is half a cell from the corner, at which the phases hold.
      const double shift = static_cast<double>(turns.x + turns.y + turns.z) / grid;
      sum = scale_add(sign * amplitude, on_unit_circle(half_turns + shift), sum);
    };
    if (!amplitudes.empty()) {
      // A real field's mode is the conjugate of the opposite one.
      const int32_t side = (turns.x != 0 ? turns.x : turns.y != 0 ? turns.y : turns.z) < 0 ? -1 : 1;
      const Vec3<uint64_t> key = (turns * side + Vec3i{1, 1, 1} * (1 << 20)).as<uint64_t>();
      const RandomWords words =
          random_words(seed, RandomPurpose::directions, key.x << 42 | key.y << 21 | key.z, 0);
      add(amplitudes[turns.x * turns.x + turns.y * turns.y + turns.z * turns.z] *
              (is_fixed ? 1 : std::sqrt(-std::log(uniform<double>(words[0])))),
          2 * side * uniform<double>(words[1]));
    }
    for (const PlaneWave& wave : waves) {
      if (turns == wave.turns) add(wave.amplitude / 2, wave.phase / half_turn);
      if (turns == wave.turns * -1) add(wave.amplitude / 2, -wave.phase / half_turn);
    }
    modes[index] = {sum.x, sum.y};
  }
};

/// Takes a weighted sum of two fields. With one axis, gives that component of the displacement whose
/// divergence is minus the sum, in radians of the longest wave. With two, gives minus that one's derivative.
struct DeriveModes {
  int32_t grid = 0;
  const Mode<double>*first = nullptr, *second = nullptr;
  double first_weight = 1, second_weight = 0;
  int axis = -1, other_axis = -1;
  Mode<double>* modes = nullptr;

  MOTE_HOST_DEVICE void operator()(int32_t index) const {
    const Vec3d turns = turns_of_mode(grid, index).as<double>();
    Vec3d sum = Vec3d{first[index].real, first[index].imaginary} * first_weight;
    if (second_weight != 0) sum += Vec3d{second[index].real, second[index].imaginary} * second_weight;
    if (turns == Vec3d{}) {
      sum = {};
    } else if (axis >= 0) {
      sum = (other_axis >= 0 ? sum * turns[other_axis] : Vec3d{-sum.y, sum.x}) * (turns[axis] / norm2(turns));
    }
    modes[index] = {sum.x, sum.y};
  }
};

struct AddSquares {
  const double* values = nullptr;
  double weight = 0;
  const double* earlier = nullptr;
  double* sums = nullptr;

  MOTE_HOST_DEVICE void operator()(int32_t i) const { sums[i] = earlier[i] + weight * square(values[i]); }
};

}  // namespace mote
