#include "viz/render/shape_buffer.hpp"

namespace mote {
namespace {

template <class T>
void fill_buffer(GLenum target, const std::vector<T>& values) {
  gl::BufferData(target, static_cast<GLsizeiptr>(values.size() * sizeof(T)), values.data(), GL_STREAM_DRAW);
}

/// A vertex is all floats, and `components` says how many each attribute takes.
template <class Vertex>
void load_mesh(const gl::Vertices& buffer, const std::vector<Vertex>& vertices,
               std::initializer_list<int> components, const gl::Name& index_buffer,
               const std::vector<int32_t>& indices) {
  buffer.bind();
  fill_buffer(GL_ARRAY_BUFFER, vertices);
  GLuint location = 0;
  size_t offset = 0;
  for (const int count : components) {
    gl::Vertices::describe(location++, count, GL_FLOAT, sizeof(Vertex), offset);
    offset += count * sizeof(float);
  }
  gl::BindBuffer(GL_ELEMENT_ARRAY_BUFFER, index_buffer.id());
  fill_buffer(GL_ELEMENT_ARRAY_BUFFER, indices);
}

void draw_indexed(const gl::Vertices& buffer, GLenum primitive, size_t indices) {
  buffer.bind();
  gl::DrawElementsBaseVertex(primitive, static_cast<GLsizei>(indices), GL_UNSIGNED_INT, nullptr, 0);
}

}  // namespace

void ShapeBuffer::load(Shapes shapes) {
  shapes_ = std::move(shapes);
  load_mesh(atoms_, shapes_.atoms, {1, 1, 1, 1, 1, 1}, stick_ends_, shapes_.sticks);
  load_mesh(ribbons_, shapes_.ribbons.vertices, {3, 3, 1}, corners_, shapes_.ribbons.triangles);
  gl::check("making room for the molecules");
}

void ShapeBuffer::draw_atoms() const {
  atoms_.bind();
  gl::DrawArrays(GL_POINTS, 0, static_cast<GLsizei>(shapes_.atoms.size()));
}

void ShapeBuffer::draw_sticks() const { draw_indexed(atoms_, GL_LINES, shapes_.sticks.size()); }

void ShapeBuffer::draw_ribbons() const {
  draw_indexed(ribbons_, GL_TRIANGLES, shapes_.ribbons.triangles.size());
}

}  // namespace mote
