// A time correlation stores a track of each particle, and compares the tracks at two times.
#pragma once

#include "kernels/observe/members.hpp"
#include "kernels/particles/reductions.hpp"

namespace mote {

/// A track is a velocity, or an unwrapped fractional position, which deforming the box leaves unchanged.
struct Track {
  ParticleView particles;
  Box box;
  bool is_velocity = false;

  MOTE_HOST_DEVICE Vec3d of(int32_t i) const {
    return is_velocity ? particles.velocity.load(i) : box.fractional(unwrapped_position(particles, i));
  }
};

/// Sums the mass, then the tracks weighted by it.
struct WeighTracks {
  using Rule = Summed;
  Track track;

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    const double mass = track.particles.mass[i];
    const Vec3d moment = track.of(i) * mass;
    return {mass, moment.x, moment.y, moment.z};
  }
};

struct StoreTracks {
  Track track;
  Members members;
  Vec3d drift;
  Vec3Array<double> frame;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const int32_t slot = members.slot(track.particles.tag[i]);
    if (slot >= 0) frame.store(slot, track.of(i) - drift);
  }
};

/// Takes the mass-weighted mean over each molecule's slots.
struct AverageTracks {
  const int32_t* first_slot;
  const double* weights;
  Vec3Array<double> of_particles, of_molecules;

  MOTE_HOST_DEVICE void operator()(int32_t molecule) const {
    Vec3d mean;
    for (int32_t slot = first_slot[molecule]; slot < first_slot[molecule + 1]; ++slot)
      mean += of_particles.load(slot) * weights[slot];
    of_molecules.store(molecule, mean);
  }
};

enum class Correlation { displacement, scattering, velocity };

/// Sums the correlation and its square, and for displacements the squares of the three components.
struct CompareTracks {
  using Rule = Summed;
  Correlation kind = Correlation::displacement;
  Vec3Array<double> before, now;
  Box box;
  double wave_number = 0;
  int dimensions = 3;

  MOTE_HOST_DEVICE Totals operator()(int32_t slot) const {
    if (kind == Correlation::velocity) {
      const double product = dot(before.load(slot), now.load(slot));
      return {product, square(product)};
    }
    const Vec3d moved = box.along_edges(now.load(slot) - before.load(slot));
    if (kind == Correlation::displacement)
      return {norm2(moved), square(norm2(moved)), square(moved.x), square(moved.y), square(moved.z)};
    // This is the mean of exp(i k . r) over all directions of k.
    const double phase = wave_number * norm(moved);
    const double scattered = dimensions == 2 ? j0(phase) : phase > 0 ? std::sin(phase) / phase : 1;
    return {scattered, square(scattered)};
  }
};

}  // namespace mote
