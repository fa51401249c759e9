// What time correlations keep of each particle, and how two moments are compared.
#pragma once

#include "kernels/observe/members.hpp"
#include "kernels/particles/reductions.hpp"

namespace mote {

/// A velocity, or an unwrapped position in edges of the box, which a deformation of the box leaves unchanged.
struct Track {
  ParticleView particles;
  Box box;
  bool is_velocity = false;

  MOTE_HOST_DEVICE Vec3d of(int32_t i) const {
    return is_velocity ? particles.velocity.load(i) : box.fractional(unwrapped_position(particles, i));
  }
};

/// The mass, then the tracks weighted by it.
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

/// The mass-weighted mean of each run of slots.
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

/// The correlation and its square; for displacements, then its three components.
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
    // The mean of exp(i k . r) over all directions of k.
    const double phase = wave_number * norm(moved);
    const double scattered = dimensions == 2   ? j0(phase)
                             : phase > 0 ? std::sin(phase) / phase
                                               : 1;
    return {scattered, square(scattered)};
  }
};

}  // namespace mote
