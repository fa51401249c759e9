#include "viz/gl/program.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"

namespace mote::gl {
namespace {

void check_build(const std::string& file, GLuint id, GLenum outcome, decltype(GetShaderiv) get,
                 decltype(GetShaderInfoLog) get_log) {
  GLint succeeded = GL_FALSE;
  get(id, outcome, &succeeded);
  if (succeeded != GL_FALSE) return;
  std::string log(2048, '\0');
  GLsizei length = 0;
  get_log(id, static_cast<GLsizei>(log.size()), &length, log.data());
  throw RunError(fmt::format("this OpenGL driver cannot build {}: {}", file, log.substr(0, length)));
}

}  // namespace

Program::Program(const std::string& file, const std::string& definitions) : id_(CreateProgram()) {
  const std::string_view own = shader_files().at(file);
  for (const auto& [stage, name] : {std::pair<GLenum, const char*>{GL_VERTEX_SHADER, "VERTEX"},
                                    {GL_GEOMETRY_SHADER, "GEOMETRY"},
                                    {GL_FRAGMENT_SHADER, "FRAGMENT"}}) {
    const bool is_own = own.find(fmt::format("#ifdef {}", name)) != std::string_view::npos;
    if (stage == GL_GEOMETRY_SHADER && !is_own) continue;
    const std::string source =
        fmt::format("#version 330 core\n#define {}\n{}\n{}\n#line 1\n{}", name, definitions,
                    shader_files().at("common.glsl"),
                    is_own || stage == GL_FRAGMENT_SHADER ? own : shader_files().at("whole_target.glsl"));
    const char* text = source.c_str();
    const GLuint shader = CreateShader(stage);
    ShaderSource(shader, 1, &text, nullptr);
    CompileShader(shader);
    check_build(file, shader, GL_COMPILE_STATUS, GetShaderiv, GetShaderInfoLog);
    AttachShader(id_, shader);
    DeleteShader(shader);
  }
  LinkProgram(id_);
  check_build(file, id_, GL_LINK_STATUS, GetProgramiv, GetProgramInfoLog);
}

Program& Program::use() {
  UseProgram(id_);
  textures_ = 0;
  return *this;
}

Program& Program::set(const char* name, int value) {
  Uniform1i(location(name), value);
  return *this;
}

Program& Program::set(const char* name, double value) {
  Uniform1f(location(name), static_cast<float>(value));
  return *this;
}

Program& Program::set(const char* name, double x, double y) {
  Uniform2f(location(name), static_cast<float>(x), static_cast<float>(y));
  return *this;
}

Program& Program::set(const char* name, Vec3d value) {
  const Vec3f single = value.as<float>();
  Uniform3f(location(name), single.x, single.y, single.z);
  return *this;
}

Program& Program::set(const char* name, const Texture& texture) {
  ActiveTexture(GL_TEXTURE1 + textures_);
  BindTexture(GL_TEXTURE_2D, texture.id());
  // Unit 0 is left for filling textures.
  ActiveTexture(GL_TEXTURE0);
  return set(name, ++textures_);
}

void Program::fill(const Target& target) const {
  target.bind();
  BindVertexArray(no_vertices_.id());
  DrawArrays(GL_TRIANGLES, 0, 3);
}

}  // namespace mote::gl
