#pragma once

#include "viz/gl/cuda_transfer.hpp"
#include "viz/gl/objects.hpp"
#include "viz/scene/render_input.hpp"

namespace mote {

/// A render input's columns, where OpenGL can draw them.
class ParticleBuffer {
 public:
  void load(const RenderInput& input);
  void draw() const;
  /// Copies the bonds, unless they are the ones already loaded.
  void load_bonds(const std::shared_ptr<const std::vector<int32_t>>& bonds);
  /// Draws each bond as a line.
  void draw_bonds() const;

  size_t count() const { return count_; }
  bool came_by_interop() const { return by_interop_; }

 private:
  gl::Vertices vertices_;
  size_t count_ = 0;
  gl::Name bond_ends_{gl::GenBuffers, gl::DeleteBuffers};
  std::shared_ptr<const std::vector<int32_t>> bonds_;
  std::unique_ptr<CudaTransfer> transfer_;
  std::vector<float> staged_;
  bool by_interop_ = false;
};

}  // namespace mote
