// OpenGL objects that free themselves. They must not outlive their context, or leave its thread.
#pragma once

#include <optional>
#include <utility>

#include "viz/gl/functions.hpp"
#include "viz/scene/camera.hpp"

namespace mote::gl {

class Name {
 public:
  Name(decltype(GenBuffers) create, decltype(DeleteBuffers) destroy) : destroy_(destroy) { create(1, &id_); }
  Name(Name&& other) noexcept : destroy_(other.destroy_), id_(std::exchange(other.id_, 0)) {}
  Name& operator=(Name&&) = delete;
  ~Name() { destroy_(1, &id_); }

  GLuint id() const { return id_; }

 private:
  decltype(DeleteBuffers) destroy_;
  GLuint id_ = 0;
};

enum class Format { color, floats, halves, one_float, one_word, depth };

class Texture {
 public:
  explicit Texture(Format format) : format_(format) {}

  /// Colour is given as four bytes, and floats as four floats.
  void assign(PictureSize size, const void* values);
  GLuint id() const { return name_.id(); }
  PictureSize size() const { return size_; }

 private:
  Name name_{GenTextures, DeleteTextures};
  Format format_;
  PictureSize size_;
};

/// A texture to draw into, perhaps with a depth buffer.
class Target {
 public:
  explicit Target(Format format, bool with_depth = false);

  /// The contents are lost if the size changes. Returns whether it did.
  bool resize(PictureSize size);
  /// Directs drawing and reading here.
  void bind() const;
  void clear(float value = 0) const;

  const Texture& texture() const { return texture_; }
  const Texture& depth() const { return depth_.value(); }
  PictureSize size() const { return texture_.size(); }

 private:
  Name framebuffer_{GenFramebuffers, DeleteFramebuffers};
  Texture texture_;
  std::optional<Texture> depth_;
};

/// A buffer, and how its contents feed a vertex shader.
struct Vertices {
  Name layout{GenVertexArrays, DeleteVertexArrays};
  Name buffer{GenBuffers, DeleteBuffers};

  void bind() const;
  /// Bytes are scaled to lie between 0 and 1.
  static void describe(GLuint location, int components, GLenum type, size_t stride, size_t offset);
};

/// Turns an OpenGL feature on for a scope.
class Enabled {
 public:
  explicit Enabled(GLenum feature) : feature_(feature) { Enable(feature); }
  Enabled(const Enabled&) = delete;
  Enabled& operator=(const Enabled&) = delete;
  ~Enabled() { Disable(feature_); }

 private:
  GLenum feature_;
};

}  // namespace mote::gl
