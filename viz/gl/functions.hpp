// The OpenGL 3.3 functions that Mote calls. Each thread has its own, since a window and a movie may be
// drawn at once by different drivers.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

#include <functional>

// clang-format off
#define MOTE_GL_FUNCTIONS(each) \
  each(ActiveTexture) each(AttachShader) each(BindBuffer) each(BindFramebuffer) each(BindTexture) \
  each(BindVertexArray) each(BlendFunc) each(BlitFramebuffer) each(BufferData) each(BufferSubData) \
  each(CheckFramebufferStatus) each(ClearBufferfv) each(CompileShader) each(CreateProgram) \
  each(CreateShader) each(DeleteBuffers) each(DeleteFramebuffers) each(DeleteProgram) each(DeleteShader) \
  each(DeleteTextures) each(DeleteVertexArrays) each(Disable) each(DrawArrays) \
  each(DrawElementsBaseVertex) each(Enable) each(EnableVertexAttribArray) each(FramebufferTexture2D) \
  each(GenBuffers) each(GenFramebuffers) each(GenTextures) each(GenVertexArrays) each(GetError) \
  each(GetIntegerv) each(GetProgramInfoLog) each(GetProgramiv) each(GetShaderInfoLog) each(GetShaderiv) \
  each(GetString) each(GetUniformLocation) each(LinkProgram) each(ReadPixels) \
  each(Scissor) each(ShaderSource) each(TexImage2D) each(TexParameteri) each(Uniform1f) each(Uniform1i) \
  each(Uniform2f) each(Uniform3f) each(UseProgram) each(VertexAttribPointer) each(Viewport) each(Finish)
// clang-format on

namespace mote::gl {

#define MOTE_GL_DECLARE(name) inline thread_local decltype(&::gl##name) name = nullptr;  // NOLINT
MOTE_GL_FUNCTIONS(MOTE_GL_DECLARE)

using AnyFunction = void (*)();

/// Loads the functions of the context that is current on this thread.
void load_functions(const std::function<AnyFunction(const char*)>& find);

/// Throws RunError if any call has failed since the last check.
void check(const char* action);

}  // namespace mote::gl
