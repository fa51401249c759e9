#include "app/python/values.hpp"

#include <fmt/format.h>
#include <nanobind/stl/string.h>

#include "io/support/yaml.hpp"
#include "kernels/core/errors.hpp"
#include "kernels/core/shared_gpu.hpp"

namespace mote {
namespace {

std::string text_of_object(nb::handle value) { return nb::str(value).c_str(); }

Document unplaced_document_of(nb::handle value, const std::string& origin, int depth) {
  if (value.is_none()) return {};
  if (nb::isinstance<nb::bool_>(value)) return Document::boolean(nb::cast<bool>(value));
  if (nb::hasattr(value, "tolist")) return document_of(value.attr("tolist")(), origin, depth + 1);
  if (nb::isinstance<nb::int_>(value) || nb::isinstance<nb::float_>(value))
    return {Document::Kind::literal, text_of_object(value)};
  if (nb::isinstance<nb::str>(value)) return Document::text(text_of_object(value));
  if (nb::hasattr(value, "__fspath__")) return Document::text(text_of_object(value.attr("__fspath__")()));
  if (nb::hasattr(value, "items")) {
    Document map = Document::map();
    for (const nb::handle key : value)
      map.add(text_of_object(key), document_of(value[key], origin, depth + 1));
    return map;
  }
  if (!nb::isinstance<nb::list>(value) && !nb::isinstance<nb::tuple>(value))
    throw InputError(fmt::format("{}: a deck cannot hold a {}", origin, nb::inst_name(value).c_str()));
  Document list = Document::list();
  for (const nb::handle item : value) list.items.push_back(document_of(item, origin, depth + 1));
  return list;
}

}  // namespace

Document document_of(nb::handle value, const std::string& origin, int depth) {
  if (depth > max_deck_depth) throw InputError(origin + ": this is nested too deeply, or holds itself");
  Document document = unplaced_document_of(value, origin, depth);
  document.origin = origin;
  return document;
}

std::vector<Vec3d> vectors_of(const HostVectors& array) {
  const auto* const first = reinterpret_cast<const Vec3d*>(array.data());
  return {first, first + array.shape(0)};
}

NumpyArray<double> numpy_of(const Box& box) {
  return numpy_of<double>(std::vector{box.edge(0), box.edge(1), box.edge(2)});
}

nb::object DeviceArray::exported() const {
  const std::array<size_t, 2> shape = {array.rows, array.columns};
  const bool is_gpu = device->info().is_gpu;
  return nb::cast(nb::ndarray<nb::array_api>(
      array.bytes->data(), array.columns == 1 ? 1 : 2, shape.data(), nb::cast(*this, nb::rv_policy::copy),
      nullptr, array.has_integers ? nb::dtype<int64_t>() : nb::dtype<double>(),
      is_gpu ? nb::device::cuda::value : nb::device::cpu::value, is_gpu ? current_gpu() : 0));
}

nb::object DeviceArray::to_numpy() const {
  const auto copied = [&]<class T, class Scalar>(T /*row*/, Scalar /*value*/) {
    std::vector<T> values(array.rows);
    if (device->info().is_gpu) {
      copy_from_gpu(values.data(), array.bytes->data(), array.rows * sizeof(T));
    } else {
      std::copy_n(reinterpret_cast<const T*>(array.bytes->data()), array.rows, values.data());
    }
    return nb::cast(numpy_of<Scalar>(std::move(values)));
  };
  return array.has_integers ? copied(int64_t{}, int64_t{}) : copied(Vec3d{}, 0.0);
}

}  // namespace mote
