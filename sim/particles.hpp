// The particle arrays on the device, and the one table that lists them.
#pragma once

#include <array>
#include <string_view>

#include "kernels/core/buffer.hpp"
#include "kernels/core/triangle.hpp"
#include "kernels/ops/binning.hpp"
#include "kernels/ops/exchange.hpp"
#include "sim/replica_archives.hpp"
#include "sim/system.hpp"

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

/// Every field of the table, on the device or on the host.
class FieldArrays {
 public:
  FieldArrays(Device& device, Memory memory);

  void allocate(Field field, size_t count);
  Buffer<std::byte>& operator[](Field field) { return buffers_[static_cast<size_t>(field)]; }
  const Buffer<std::byte>& operator[](Field field) const { return buffers_[static_cast<size_t>(field)]; }

  template <class T>
  std::span<T> scalars(Field field) const {
    return {reinterpret_cast<T*>((*this)[field].data()), (*this)[field].size() / sizeof(T)};
  }
  template <class T>
  Planes<T> vectors(Field field) const {
    return {scalars<T>(field).data(), scalars<T>(field).size() / 3};
  }

 private:
  std::vector<Buffer<std::byte>> buffers_;
};

/// A raw copy of the moving state. Taking one is all that output costs the step; sorting it by tag is left
/// to the thread that writes it.
class Frame {
 public:
  Frame(Device& device, int32_t particles, bool with_accelerations = false,
        Memory memory = Memory::pinned_host);

  /// Reuses the state's memory.
  void unpack(State& state, int32_t replica = 0) const;

  int64_t step = 0;
  double time = 0;
  std::vector<double> energy;  ///< By tag.

 private:
  friend class Particles;
  FieldArrays fields_;
  std::vector<Box> boxes_;
};

class Particles {
 public:
  /// The replicas must be equally large.
  Particles(Device& device, std::span<const System> replicas);

  int32_t count() const { return per_replica_ * replicas(); }
  int32_t per_replica() const { return per_replica_; }
  int32_t replicas() const { return static_cast<int32_t>(host_boxes_.size()); }
  /// As of the last read_boxes(), which a stage that changes them calls whenever it stops.
  const Box& box(int32_t replica) const { return host_boxes_[replica]; }
  /// The same lattice with the edges that it began with, however far it has been sheared.
  Box unflipped_box(int32_t replica) const;
  std::span<Box> device_boxes() const { return boxes_.span(); }
  void read_boxes() { host_boxes_ = boxes_.download(); }
  /// Gives a box that leans by much more than half an edge the more upright edges of the same lattice.
  void flip_box(int32_t replica);

  /// For each replica and tag. Only a system with links or charges has it.
  const int32_t* index_of_tag() const { return index_of_tag_.data(); }

  ParticleView view() const { return view_of(current_); }

  /// A sort reads the spare arrays and writes the current ones, so this comes first.
  void swap_arrays();
  /// Which of the two sets is current, since recorded launches hold their addresses.
  int array_set() const { return array_set_; }
  ParticleView spare_view() const { return view_of(spare_); }
  void queue_permutation(std::span<const int32_t> source) const;
  /// The same for some replicas, with no swap of the arrays.
  void queue_permutation(std::span<const int32_t> source, ChosenReplicas chosen) const;
  void swap_replicas(const std::vector<ReplicaSwap>& swaps);

  /// As many replicas as the frame has room for, from this one on.
  void capture(Frame& frame, int32_t first_replica = 0) const;
  void persist(const ReplicaArchives& archives);

 private:
  Permute copies(const FieldArrays& from, const FieldArrays& to) const;
  ParticleView view_of(const FieldArrays& arrays) const;
  void queue_tag_search() const;

  Device& device_;
  int32_t per_replica_;
  std::vector<Box> host_boxes_;
  Buffer<Box> boxes_;
  std::vector<Triangle> unflips_;
  Buffer<int32_t> index_of_tag_;
  Buffer<ReplicaSwap> swaps_;
  FieldArrays current_;
  FieldArrays spare_;
  int array_set_ = 0;
};

}  // namespace mote
