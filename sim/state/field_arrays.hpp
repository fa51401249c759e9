#pragma once

#include <algorithm>
#include <vector>
#include "kernels/core/buffer.hpp"
#include "kernels/particles/particle_view.hpp"

namespace mote {

/// A row of the field table, with its layout in memory.
struct FieldLayout : Field {
  size_t index;
  bool is_real;  ///< Its words are double, or else int32_t.
  int components;

  size_t word_bytes() const { return is_real ? sizeof(double) : sizeof(int32_t); }
  size_t bytes_per_particle() const { return components * word_bytes(); }
};

inline const std::vector<FieldLayout>& field_layouts() {
  static const std::vector<FieldLayout> layouts = [] {
    std::vector<FieldLayout> rows;
    ParticleView::for_each_field([&]<class Array>(Array ParticleView::* /*array*/, Field field) {
      constexpr bool is_vector = requires(Array array) { array.stride; };
      constexpr bool is_real =
          std::is_same_v<Array, Vec3Array<double>> || std::is_same_v<Array, std::span<double>>;
      static_assert(is_real || std::is_same_v<Array, Vec3Array<int32_t>> ||
                    std::is_same_v<Array, std::span<int32_t>>);
      rows.push_back({field, rows.size(), is_real, is_vector ? 3 : 1});
    });
    return rows;
  }();
  return layouts;
}

/// Memory for every field of the table, on the device or on the host.
class FieldArrays {
 public:
  FieldArrays(Device& device, Memory memory) {
    while (buffers_.size() < field_layouts().size()) buffers_.emplace_back(device, 0, memory);
  }

  void allocate(const FieldLayout& field, size_t count) {
    (*this)[field].reserve(count * field.bytes_per_particle());
  }
  Buffer<std::byte>& operator[](const FieldLayout& field) { return buffers_[field.index]; }
  const Buffer<std::byte>& operator[](const FieldLayout& field) const { return buffers_[field.index]; }

  template <class T>
  std::span<T> words(size_t index) const {
    return {reinterpret_cast<T*>(buffers_[index].data()), buffers_[index].size() / sizeof(T)};
  }

  /// Points the view's arrays at the first `count` particles. A field with no memory is left empty.
  void point(ParticleView& view, size_t count) const {
    size_t index = 0;
    ParticleView::for_each_field(
        [&](auto array, Field /*field*/) { this->point_at(view.*array, index++, count); });
  }

 private:
  template <class T>
  void point_at(std::span<T>& array, size_t index, size_t count) const {
    array = words<T>(index).first(std::min(count, words<T>(index).size()));
  }
  template <class T>
  void point_at(Vec3Array<T>& array, size_t index, size_t /*count*/) const {
    array = {words<T>(index).data(), words<T>(index).size() / 3};
  }

  std::vector<Buffer<std::byte>> buffers_;
};

}  // namespace mote
