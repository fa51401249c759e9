// Passes values and arrays between Python and Mote.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "sim/model/system.hpp"
#include "sim/state/shared_array.hpp"
#include "sim/text/document.hpp"

namespace mote {

namespace nb = nanobind;

using HostVectors = nb::ndarray<const double, nb::shape<-1, 3>, nb::c_contig, nb::device::cpu>;
template <class T>
using NumpyArray = nb::ndarray<nb::numpy, T>;

/// Takes mappings, sequences, text, paths and numbers, NumPy's too. Throws InputError.
Document document_of(nb::handle value, const std::string& origin, int depth = 0);

/// The array owns the values, which are its rows if they are vectors.
template <class Scalar, class T>
NumpyArray<Scalar> numpy_of(std::vector<T> values) {
  auto held = std::make_unique<std::vector<T>>(std::move(values));
  const std::array<size_t, 2> shape = {held->size(), std::is_same_v<T, Vec3d> ? 3U : 1U};
  const nb::capsule owner(held.get(), [](void* own) noexcept { delete static_cast<std::vector<T>*>(own); });
  return {held.release()->data(), shape[1] == 1 ? size_t{1} : size_t{2}, shape.data(), owner};
}

std::vector<Vec3d> vectors_of(const HostVectors& array);
/// Its rows are the edges.
NumpyArray<double> numpy_of(const Box& box);

struct DeviceArray {
  std::shared_ptr<Device> device;
  SharedArray array;

  /// Returns an object with DLPack's two methods, which keeps this memory alive.
  nb::object exported() const;
  nb::object to_numpy() const;
};

}  // namespace mote
