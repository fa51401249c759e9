#include "kernels/core/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "kernels/core/errors.hpp"

namespace mote {

SharedLibrary::SharedLibrary(const char* file, const char* package, const char* folder)
    : handle_(dlopen(file, RTLD_NOW)) {
  if (handle_ == nullptr && folder != nullptr)
    handle_ = dlopen(fmt::format("{}/{}", folder, file).c_str(), RTLD_NOW);
  if (handle_ == nullptr)
    throw RunError(fmt::format("cannot load {} ({}); install {}", file, dlerror(), package));
}

void* SharedLibrary::address_of(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) throw RunError(fmt::format("a library is too old: {}", dlerror()));
  return address;
}

}  // namespace mote
