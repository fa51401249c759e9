#pragma once

#include "viz/gl/objects.hpp"
#include "viz/scene/shapes.hpp"

namespace mote {

/// A styled system's shapes, where OpenGL can draw them.
class ShapeBuffer {
 public:
  void load(Shapes shapes);
  const Shapes& shapes() const { return shapes_; }

  /// These draw points, lines and triangles.
  void draw_atoms() const;
  void draw_sticks() const;
  void draw_ribbons() const;

 private:
  Shapes shapes_;
  gl::Vertices atoms_, ribbons_;
  gl::Name stick_ends_{gl::GenBuffers, gl::DeleteBuffers};
  gl::Name corners_{gl::GenBuffers, gl::DeleteBuffers};
};

}  // namespace mote
