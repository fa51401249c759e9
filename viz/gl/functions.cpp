#include "viz/gl/functions.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"

namespace mote::gl {

void load_functions(const std::function<AnyFunction(const char*)>& find) {
  const auto load = [&]<class Function>(Function& target, const char* name) {
    target = reinterpret_cast<Function>(find(name));
    if (target == nullptr) throw RunError(fmt::format("this OpenGL driver has no {}", name));
  };
#define MOTE_GL_LOAD(name) load(name, "gl" #name);
  MOTE_GL_FUNCTIONS(MOTE_GL_LOAD)
}

void check(const char* action) {
  const GLenum error = GetError();
  if (error == GL_OUT_OF_MEMORY) throw RunError(fmt::format("OpenGL ran out of memory while {}", action));
  if (error != GL_NO_ERROR)
    throw RunError(fmt::format("OpenGL failed while {}, with error {:#x}", action, error));
}

}  // namespace mote::gl
