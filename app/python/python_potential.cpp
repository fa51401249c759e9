#include "app/python/python_potential.hpp"

#include <fmt/format.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "kernels/core/errors.hpp"
#include "kernels/core/shared_gpu.hpp"

namespace mote {
namespace {

using AnyDoubles = nb::ndarray<const double, nb::c_contig>;

OutsideForces::Array checked_array(const AnyDoubles& array, const char* name, size_t rows, size_t columns,
                                   const Device& device) {
  const bool has_columns = columns == 1 ? array.ndim() == 1 : array.ndim() == 2 && array.shape(1) == columns;
  if (!has_columns || array.shape(0) != rows)
    throw InputError(
        fmt::format("the potential's {} must have the shape ({},{})", name, rows, columns == 1 ? "" : " 3"));
  const bool is_on_host = array.device_type() == nb::device::cpu::value;
  if (!is_on_host && (!device.info().is_gpu || array.device_id() != current_gpu()))
    throw InputError(fmt::format("the potential's {} are on another device than the simulation", name));
  return {array.data(), array.size(), is_on_host};
}

}  // namespace

OutsideForces PythonPotential::evaluate(const Neighborhood& neighborhood) {
  const nb::gil_scoped_acquire lock;
  const System& system = *neighborhood.system;
  const Box& box = neighborhood.box;
  if (!particles_.is_valid()) {
    particles_ =
        nb::make_tuple(numpy_of<int64_t>(std::vector<int64_t>(system.type.begin(), system.type.end())),
                       system.type_names, std::array{box.periodic(0), box.periodic(1), box.periodic(2)});
  }
  const auto shared = [&](const SharedArray& array) { return DeviceArray{device_, array}; };
  const nb::object result =
      function_(shared(neighborhood.positions), shared(neighborhood.centers), shared(neighborhood.neighbors),
                shared(neighborhood.vectors), numpy_of(box), *particles_);
  const auto arrays = std::make_shared<std::pair<AnyDoubles, AnyDoubles>>(nb::cast<AnyDoubles>(result[0]),
                                                                          nb::cast<AnyDoubles>(result[1]));
  OutsideForces forces{.energies = checked_array(arrays->first, "energies", system.size(), 1, *device_),
                       .has_gradients = result[2].is_none(),
                       .owner = arrays};
  if (forces.has_gradients) {
    forces.gradients = checked_array(arrays->second, "gradients", neighborhood.vectors.rows, 3, *device_);
  } else {
    forces.forces = checked_array(arrays->second, "forces", system.size(), 3, *device_);
    forces.virial = nb::cast<std::array<double, 6>>(result[2]);
  }
  if (device_->info().is_gpu) wait_for_whole_gpu();
  return forces;
}

}  // namespace mote
