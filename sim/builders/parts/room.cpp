#include "sim/builders/parts/room.hpp"

#include "kernels/core/errors.hpp"

namespace mote {

double number_density(const Density& density, std::optional<double> mean_mass) {
  if (!density.by_mass) return density.value;
  if (!mean_mass) {
    throw InputError("a mass density needs the mass of each of this part's types under 'types'");
  }
  return density.value / *mean_mass;
}

Box box_for(const RoomConfig& room, double count, std::optional<double> mean_mass) {
  const Box box{.size = room.box ? *room.box
                                 : Vec3d{1, 1, 1} *
                                       std::cbrt(count / number_density(room.density.value(), mean_mass))};
  if (!std::isnormal(box.volume())) throw InputError("the box's volume is out of range");
  return box;
}

Vec3<Boundary> boundaries_of(const BoxConfig& wanted) {
  Vec3<Boundary> boundary;
  for (const Axis axis : wanted.periodic.value_or(std::vector{Axis::x, Axis::y, Axis::z})) {
    boundary[static_cast<int>(axis)] = Boundary::periodic;
  }
  return boundary;
}

}  // namespace mote
