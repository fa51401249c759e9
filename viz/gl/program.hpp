#pragma once

#include <map>
#include <string>

#include "viz/gl/objects.hpp"

namespace mote {

/// The files of viz/shaders, by name.
const std::map<std::string, std::string_view>& shader_files();

namespace gl {

/// One file of viz/shaders, after common.glsl, compiled with VERTEX, GEOMETRY or FRAGMENT defined. A file
/// with no vertex stage of its own covers the whole target.
class Program {
 public:
  explicit Program(const std::string& file, const std::string& definitions = "");
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() { DeleteProgram(id_); }

  /// This call must come before the uniforms are set.
  Program& use();
  Program& set(const char* name, int value);
  Program& set(const char* name, double value);
  Program& set(const char* name, double x, double y);
  Program& set(const char* name, Vec3d value);
  Program& set(const char* name, const Texture& texture);

  /// Runs the fragment stage on every pixel.
  void fill(const Target& target) const;

 private:
  GLint location(const char* name) const { return GetUniformLocation(id_, name); }

  GLuint id_;
  Name no_vertices_{GenVertexArrays, DeleteVertexArrays};
  int textures_ = 0;
};

}  // namespace gl
}  // namespace mote
