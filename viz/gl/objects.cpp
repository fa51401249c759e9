#include "viz/gl/objects.hpp"

#include <fmt/format.h>

#include <array>

#include "kernels/core/errors.hpp"

namespace mote::gl {

void Texture::assign(PictureSize size, const void* values) {
  struct Layout {
    GLint stored;
    GLenum channels, type;
    GLint filter;
  };
  constexpr std::array<Layout, 6> layouts = {
      {{GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, GL_LINEAR},
       {GL_RGBA32F, GL_RGBA, GL_FLOAT, GL_LINEAR},
       {GL_RGBA16F, GL_RGBA, GL_FLOAT, GL_NEAREST},
       {GL_R32F, GL_RED, GL_FLOAT, GL_NEAREST},
       {GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, GL_NEAREST},
       {GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, GL_FLOAT, GL_NEAREST}}};
  const Layout layout = layouts.at(static_cast<size_t>(format_));
  GLint largest = 0;
  GetIntegerv(GL_MAX_TEXTURE_SIZE, &largest);
  if (std::max(size.width, size.height) > largest) {
    throw RunError(fmt::format(
        "this OpenGL driver draws at most {} pixels a side, and antialiasing doubles them", largest));
  }
  size_ = size;
  BindTexture(GL_TEXTURE_2D, id());
  TexImage2D(GL_TEXTURE_2D, 0, layout.stored, size.width, size.height, 0, layout.channels, layout.type,
             values);
  for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
    TexParameteri(GL_TEXTURE_2D, filter, layout.filter);
  for (const GLenum wrap : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
    TexParameteri(GL_TEXTURE_2D, wrap, GL_CLAMP_TO_EDGE);
}

Target::Target(Format format, bool with_depth) : texture_(format) {
  if (with_depth) depth_.emplace(Format::depth);
}

bool Target::resize(PictureSize size) {
  if (size == texture_.size()) return false;
  texture_.assign(size, nullptr);
  bind();
  FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture_.id(), 0);
  if (depth_) {
    depth_->assign(size, nullptr);
    FramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, depth_->id(), 0);
  }
  check("making room for the picture");
  if (CheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
    throw RunError("this OpenGL driver cannot draw into floating-point textures");
  }
  return true;
}

void Target::bind() const {
  BindFramebuffer(GL_FRAMEBUFFER, framebuffer_.id());
  Viewport(0, 0, size().width, size().height);
}

// Where there is a depth buffer, it says which pixels hold anything.
void Target::clear(float value) const {
  const std::array<float, 4> values = {value, value, value, value};
  bind();
  ClearBufferfv(depth_ ? GL_DEPTH : GL_COLOR, 0, values.data());
}

void Vertices::bind() const {
  BindVertexArray(layout.id());
  BindBuffer(GL_ARRAY_BUFFER, buffer.id());
}

void Vertices::describe(GLuint location, int components, GLenum type, size_t stride, size_t offset) {
  EnableVertexAttribArray(location);
  VertexAttribPointer(location, components, type, type == GL_FLOAT ? GL_FALSE : GL_TRUE,
                      static_cast<GLsizei>(stride),
                      reinterpret_cast<const void*>(offset));  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace mote::gl
