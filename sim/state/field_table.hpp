// The one table that lists a particle's arrays.
#pragma once

#include <array>
#include <string_view>

#include "kernels/core/buffer.hpp"
#include "kernels/math/vec3.hpp"

namespace mote {

enum class Field { position, velocity, acceleration, image, mass, type, tag };

struct FieldInfo {
  std::string_view name;
  bool is_real;  ///< double, or else int32_t
  int components;
  /// Follows its particle through a sort. The others are recomputed after one, and after resuming.
  bool travels;

  size_t bytes_per_particle() const { return components * (is_real ? sizeof(double) : sizeof(int32_t)); }
};

/// In the order of Field. Allocation, sorting, frames and checkpoints all work from this table.
constexpr std::array<FieldInfo, 7> field_table = {{{"position", true, 3, true},
                                                   {"velocity", true, 3, true},
                                                   {"acceleration", true, 3, false},
                                                   {"image", false, 3, true},
                                                   {"mass", true, 1, true},
                                                   {"type", false, 1, true},
                                                   {"tag", false, 1, true}}};

template <class Visit>
void for_each_field(Visit visit) {
  for (size_t index = 0; index < field_table.size(); ++index) {
    visit(static_cast<Field>(index), field_table[index]);
  }
}

/// Every field of the table, on the device or on the host.
class FieldArrays {
 public:
  FieldArrays(Device& device, Memory memory) {
    while (buffers_.size() < field_table.size()) buffers_.emplace_back(device, 0, memory);
  }

  void allocate(Field field, size_t count) {
    (*this)[field].reserve(count * field_table[static_cast<size_t>(field)].bytes_per_particle());
  }
  Buffer<std::byte>& operator[](Field field) { return buffers_[static_cast<size_t>(field)]; }
  const Buffer<std::byte>& operator[](Field field) const { return buffers_[static_cast<size_t>(field)]; }

  template <class T>
  std::span<T> scalars(Field field) const {
    return {reinterpret_cast<T*>((*this)[field].data()), (*this)[field].size() / sizeof(T)};
  }
  template <class T>
  Vec3Array<T> vectors(Field field) const {
    return {scalars<T>(field).data(), scalars<T>(field).size() / 3};
  }

 private:
  std::vector<Buffer<std::byte>> buffers_;
};

}  // namespace mote
