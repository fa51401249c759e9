#include "viz/render/particle_buffer.hpp"

namespace mote {

void ParticleBuffer::load(const RenderInput& input) {
  vertices_.bind();
  const size_t count = input.columns.front().size();
  const auto bytes = static_cast<GLsizeiptr>(count * sizeof(float));
  if (std::exchange(count_, count) != count) {
    transfer_.reset();
    gl::BufferData(GL_ARRAY_BUFFER, bytes * GLsizeiptr{render_input_columns}, nullptr, GL_DYNAMIC_DRAW);
    gl::check("making room for the particles");
    for (GLuint index = 0; index < render_input_columns; ++index)
      gl::Vertices::describe(index, 1, GL_FLOAT, 0, index * bytes);
  }
  if (input.on_gpu && !transfer_) transfer_ = make_cuda_transfer(vertices_.buffer.id());
  by_interop_ = input.on_gpu && transfer_->is_direct();
  if (by_interop_)
    return transfer_->copy_to_buffer({input.columns.front().data(), render_input_columns * count});
  GLintptr offset = 0;
  for (std::span<const float> column : input.columns) {
    if (input.on_gpu) {
      staged_.resize(count);
      transfer_->copy_to_host(column, staged_.data());
      column = staged_;
    }
    gl::BufferSubData(GL_ARRAY_BUFFER, offset, bytes, column.data());
    offset += bytes;
  }
}

void ParticleBuffer::draw() const {
  vertices_.bind();
  gl::DrawArrays(GL_POINTS, 0, static_cast<GLsizei>(count_));
}

void ParticleBuffer::load_bonds(const std::shared_ptr<const std::vector<int32_t>>& bonds) {
  if (std::exchange(bonds_, bonds) == bonds) return;
  vertices_.bind();
  gl::BindBuffer(GL_ELEMENT_ARRAY_BUFFER, bond_ends_.id());
  gl::BufferData(GL_ELEMENT_ARRAY_BUFFER, static_cast<GLsizeiptr>(bonds->size() * sizeof(int32_t)),
                 bonds->data(), GL_STATIC_DRAW);
  gl::check("making room for the bonds");
}

void ParticleBuffer::draw_bonds() const {
  vertices_.bind();
  gl::DrawElementsBaseVertex(GL_LINES, static_cast<GLsizei>(bonds_->size()), GL_UNSIGNED_INT, nullptr, 0);
}

}  // namespace mote
