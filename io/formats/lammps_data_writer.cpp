#include <fmt/format.h>

#include <algorithm>

#include "io/formats/lammps_data.hpp"
#include "io/version.hpp"
#include "kernels/core/errors.hpp"

namespace mote {
namespace {

std::vector<std::optional<double>> masses_by_type(const System& system) {
  std::vector<std::optional<double>> masses(system.type_names.size());
  for (int32_t i = 0; i < system.size(); ++i) {
    std::optional<double>& mass = masses[system.type[i]];
    if (mass.value_or(system.mass[i]) != system.mass[i]) {
      throw InputError(
          fmt::format("a LAMMPS data file has one mass for each type, but those of type {} differ; "
                      "use .csv or .h5md",
                      system.type_names[system.type[i]]));
    }
    mass = system.mass[i];
  }
  return masses;
}

/// LAMMPS wants every atom inside the bounds of an axis that is not periodic.
Box enclosing(const State& state) {
  Vec3d low;
  Vec3d high{1, 1, 1};
  for (const Vec3d position : state.position) {
    const Vec3d at = state.box.fractional(position);
    for (int axis = 0; axis < 3; ++axis) {
      if (state.box.periodic(axis)) continue;
      const double margin = 1e-6 * (1 + std::abs(at[axis]));
      low[axis] = std::min(low[axis], at[axis] - margin);
      high[axis] = std::max(high[axis], at[axis] + margin);
    }
  }
  Box box = state.box;
  box.origin += box.along_edges(low);
  box.stretch(high - low);
  return box;
}

/// Labels are all or none, and each must be one word that starts like a name.
bool can_label(const System& system) {
  return std::all_of(system.type_names.begin(), system.type_names.end(), [](const std::string& name) {
    return name.find_first_of("0123456789*") != 0 && name.find_first_of(" #") == std::string::npos &&
           !parse_real(name);
  });
}

}  // namespace

void check_lammps_data_fits(const System& system) {
  masses_by_type(system);
  if (system.id.front() < 1) throw InputError("a LAMMPS data file needs ids from 1; use .csv or .h5md");
}

void write_lammps_data(OutputFile& file, const System& system, const State& state) {
  const std::vector<std::optional<double>> masses = masses_by_type(system);
  const Box box = enclosing(state);
  file.write(fmt::format("LAMMPS data file from mote {}, step {}\n\n{} atoms\n{} atom types\n\n", version,
                         state.step, system.size(), masses.size()));
  for (int axis = 0; axis < 3; ++axis) {
    file.write(fmt::format("{1} {2} {0}lo {0}hi\n", "xyz"[axis], box.origin[axis],
                           box.origin[axis] + box.size[axis]));
  }
  if (box.tilted()) file.write(fmt::format("{} {} {} xy xz yz\n", box.xy, box.xz, box.yz));
  if (can_label(system)) {
    file.write("\nAtom Type Labels\n\n");
    for (size_t type = 0; type < masses.size(); ++type) {
      file.write(fmt::format("{} {}\n", type + 1, system.type_names[type]));
    }
  }
  file.write("\nMasses\n\n");
  for (size_t type = 0; type < masses.size(); ++type) {
    file.write(fmt::format("{} {}\n", type + 1, masses[type].value_or(1)));
  }
  file.write("\nAtoms # atomic\n\n");
  for (int32_t i = 0; i < system.size(); ++i) {
    const Vec3i image = box.image_of(state.position[i]);
    const Vec3d r = state.position[i] - box.shift(image);
    file.write(fmt::format("{} {} {} {} {} {} {} {}\n", system.id[i], system.type[i] + 1, r.x, r.y, r.z,
                           image.x, image.y, image.z));
  }
  file.write("\nVelocities\n\n");
  for (int32_t i = 0; i < system.size(); ++i) {
    const Vec3d v = state.velocity[i];
    file.write(fmt::format("{} {} {} {}\n", system.id[i], v.x, v.y, v.z));
  }
}

}  // namespace mote
