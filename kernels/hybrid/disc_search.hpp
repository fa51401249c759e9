// Finds the sources that meet, in cells of distance from the star and of azimuth about the disc's axis.
// Bodies of a disc move far along it in a step, but little across it, so such cells can be very narrow.
//
// A body's extent is its reach and half the range of its distance. Two bodies that meet are at distances
// within twice the larger extent of each other. A body whose extent or speed is too large for the cells is
// wide, and every body tests it.
#pragma once

#include "kernels/hybrid/hybrid_system.hpp"

namespace mote {

struct DiscCells {
  static constexpr int32_t rings = 2048, sectors = 64;
  static constexpr double rings_per_e_fold = 250;
  static constexpr int lanes = 8;

  struct Place {
    double distance, extent, circling;  ///< The last is how far a circular orbit goes in a step.
    double azimuth, from_axis;
    bool is_wide;
  };

  HybridSystem system;
  int32_t* first_in_cell = nullptr;  ///< Zero for none, since the star is in no cell.
  int32_t* next_in_cell = nullptr;
  int32_t* wide = nullptr;
  Vec3d x_axis;

  MOTE_HOST_DEVICE Place place_of(const Forecast& own) const {
    const Vec3d from = scale_add(-0.5, own.travel, own.middle);
    const Vec3d to = scale_add(0.5, own.travel, own.middle);
    const double least = std::sqrt(closest_approach2(from, to));
    const double most = std::sqrt(std::fmax(norm2(from), norm2(to)));
    const double distance = (least + most) / 2;
    const double extent = own.reach + (most - least) / 2;
    const double circling =
        system.status->dt * std::sqrt(system.rules.constant * system.notes[0].kicked.mass / distance);
    const double x = dot(own.middle, x_axis);
    const double y = dot(own.middle, cross(system.rules.axis, x_axis));
    return {distance,
            extent,
            circling,
            std::atan2(y, x),
            std::sqrt(x * x + y * y),
            !(extent < 0.05 * distance && norm(own.travel) < 1.4 * circling)};
  }

  MOTE_HOST_DEVICE static int32_t ring_at(double distance) {
    return static_cast<int32_t>(std::floor(std::log(distance) * rings_per_e_fold));
  }
  MOTE_HOST_DEVICE static int32_t sector_at(double azimuth) {
    return static_cast<int32_t>(std::floor(azimuth * (sectors / (2 * half_turn))));
  }
  MOTE_HOST_DEVICE int32_t& cell(int32_t ring, int32_t sector) const {
    return first_in_cell[(ring & (rings - 1)) * sectors + (sector & (sectors - 1))];
  }
};

/// The cells must start empty.
struct FillDiscCells {
  DiscCells cells;

  MOTE_HOST_DEVICE void operator()(int32_t slot) const {
    const HybridSystem& system = cells.system;
    if (slot == 0 || system.bodies[slot].mass == 0) return;
    const DiscCells::Place place = cells.place_of(system.notes[slot].forecast);
    if (place.is_wide) {
      cells.wide[atomic_fetch_add(system.status->wide, 1)] = slot;
    } else {
      cells.next_in_cell[slot] = atomic_exchange(
          cells.cell(DiscCells::ring_at(place.distance), DiscCells::sector_at(place.azimuth)), slot);
    }
  }
};

/// Several threads share each source's cells.
struct SearchDiscCells {
  using Team = LaneTeam<DiscCells::lanes>;
  DiscCells cells;

  MOTE_HOST_DEVICE void operator()(int32_t thread) const {
    const HybridSystem& system = cells.system;
    const Team team(thread);
    const int32_t slot = team.index;
    if (slot == 0 || system.bodies[slot].mass == 0) return;
    const Forecast own = system.notes[slot].forecast;
    const auto test = [&](int32_t other) {
      const Forecast& seen = system.notes[other].forecast;
      if (other != slot && (other < slot ? seen.meets(own) : own.meets(seen))) system.join(slot, other);
    };
    for (int32_t k = team.first(); k < system.status->wide; k += Team::size) test(cells.wide[k]);
    const DiscCells::Place place = cells.place_of(own);
    if (place.is_wide) return;
    const double apart = place.extent + norm(own.travel) / 2 + 0.75 * place.circling;
    const double angle = apart < place.from_axis ? std::asin(apart / place.from_axis) : half_turn;
    const int32_t first_sector = DiscCells::sector_at(place.azimuth - angle);
    const int32_t sectors =
        std::min(DiscCells::sector_at(place.azimuth + angle) + 1 - first_sector, int32_t{DiscCells::sectors});
    const int32_t first_ring = DiscCells::ring_at(place.distance - 2.001 * place.extent);
    const int32_t rings = DiscCells::ring_at(place.distance + 2.001 * place.extent) + 1 - first_ring;
    for (int32_t k = team.first(); k < rings * sectors; k += Team::size) {
      for (int32_t other = cells.cell(first_ring + k / sectors, first_sector + k % sectors); other != 0;
           other = cells.next_in_cell[other])
        test(other);
    }
  }
};

}  // namespace mote
