// Sums the power of a mesh's modes in shells of equal wave number.
#pragma once

#include "kernels/periodic/spread_masses.hpp"

namespace mote {

struct ShellSum {
  double modes = 0, wave_numbers = 0, power = 0;
};

/// Each element is one shell's part of one plane of modes. Shell s has the wave numbers that round to s + 1.
struct SumShells {
  MeshShape shape;
  Vec3d per_turn;  ///< The wave number of one turn along each edge, in widths of a shell.
  int32_t shells = 0;
  const float* sharpening = nullptr;
  const Mode<float>* modes = nullptr;
  std::span<ShellSum> sums;

  MOTE_HOST_DEVICE void operator()(int32_t element) const {
    const Vec3i size = shape.size;
    const double middle = element % shells + 1;
    const int32_t z = element / shells;
    ShellSum sum;
    for (int32_t y = 0; y < size.y; ++y) {
      const double across2 = norm2(scaled(shape.turns_of({0, y, z}).as<double>(), per_turn));
      if (across2 >= square(middle + 0.5)) continue;
      for (auto x =
               static_cast<int32_t>(std::sqrt(std::fmax(square(middle - 0.5) - across2, 0.0)) / per_turn.x);
           ; ++x) {
        const double length2 = across2 + square(x * per_turn.x);
        if (length2 >= square(middle + 0.5)) break;
        if (length2 < square(middle - 0.5)) continue;
        const Mode<float> mode = modes[(z * size.y + y) * (size.x / 2 + 1) + x];
        const float sharpened = sharpening[x] * sharpening[size.x + y] * sharpening[size.x + size.y + z];
        // A mode with kx > 0 also stands for its conjugate.
        const double count = x == 0 ? 1 : 2;
        sum.modes += count;
        sum.wave_numbers += count * std::sqrt(length2);
        sum.power += count * static_cast<double>(sharpened * (square(mode.real) + square(mode.imaginary)));
      }
    }
    sums[element] = sum;
  }
};

}  // namespace mote
