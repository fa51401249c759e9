#include "viz/gl/headless_context.hpp"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <algorithm>
#include <array>
#include <vector>

#include "kernels/core/errors.hpp"
#include "kernels/core/shared_library.hpp"
#include "viz/gl/functions.hpp"

namespace mote {
namespace {

struct Egl {
  SharedLibrary library{"libEGL.so.1", "libegl1"};
  MOTE_IMPORT(eglBindAPI);
  MOTE_IMPORT(eglCreateContext);
  MOTE_IMPORT(eglDestroyContext);
  MOTE_IMPORT(eglGetProcAddress);
  MOTE_IMPORT(eglInitialize);
  MOTE_IMPORT(eglMakeCurrent);
  MOTE_IMPORT(eglReleaseThread);

  /// Returns null if no driver has the extension.
  template <class Pointer>
  Pointer extension(const char* name) const {
    return reinterpret_cast<Pointer>(eglGetProcAddress(name));
  }
};

const Egl& egl() {
  static const Egl functions;
  return functions;
}

std::vector<EGLDeviceEXT> devices_best_first() {
  const auto list = egl().extension<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT");
  const auto attribute = egl().extension<PFNEGLQUERYDEVICEATTRIBEXTPROC>("eglQueryDeviceAttribEXT");
  const auto text = egl().extension<PFNEGLQUERYDEVICESTRINGEXTPROC>("eglQueryDeviceStringEXT");
  std::vector<EGLDeviceEXT> devices(64);
  EGLint count = 0;
  if (list == nullptr || attribute == nullptr || text == nullptr) return {};
  list(static_cast<EGLint>(devices.size()), devices.data(), &count);
  devices.resize(count);
  const auto rank = [&](EGLDeviceEXT device) {
    const char* listed = text(device, EGL_EXTENSIONS);
    const std::string_view extensions = listed != nullptr ? listed : "";
    if (extensions.find("EGL_MESA_device_software") != std::string_view::npos) return 2;
    EGLAttrib ordinal = -1;
    if (extensions.find("EGL_NV_device_cuda") == std::string_view::npos) return 1;
    // A card that CUDA_VISIBLE_DEVICES hides may be another job's, so it is the last resort.
    return attribute(device, EGL_CUDA_DEVICE_NV, &ordinal) == EGL_FALSE ? 3 : ordinal == 0 ? 0 : 1;
  };
  std::ranges::stable_sort(devices, [&](auto a, auto b) { return rank(a) < rank(b); });
  return devices;
}

}  // namespace

HeadlessContext::HeadlessContext() {
  if (const auto open = egl().extension<PFNEGLGETPLATFORMDISPLAYEXTPROC>("eglGetPlatformDisplayEXT")) {
    for (EGLDeviceEXT device : devices_best_first()) {
      if (start(open(EGL_PLATFORM_DEVICE_EXT, device, nullptr))) return;
    }
    if (start(open(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr))) return;
  }
  throw RunError("no EGL driver offers OpenGL 3.3; with no GPU, install libegl-mesa0 and libgl1-mesa-dri");
}

bool HeadlessContext::start(void* display) {
  constexpr std::array<EGLint, 7> wanted = {EGL_CONTEXT_MAJOR_VERSION,
                                            3,
                                            EGL_CONTEXT_MINOR_VERSION,
                                            3,
                                            EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                            EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                            EGL_NONE};
  if (display == EGL_NO_DISPLAY || egl().eglInitialize(display, nullptr, nullptr) == EGL_FALSE) return false;
  egl().eglBindAPI(EGL_OPENGL_API);
  display_ = display;
  context_ = egl().eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wanted.data());
  if (context_ == EGL_NO_CONTEXT) return false;
  if (egl().eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_FALSE) {
    egl().eglDestroyContext(display, context_);
    return false;
  }
  gl::load_functions(egl().eglGetProcAddress);
  return true;
}

// The display stays initialised, since every context of the process shares it.
HeadlessContext::~HeadlessContext() {
  egl().eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  egl().eglDestroyContext(display_, context_);
  egl().eglReleaseThread();
}

}  // namespace mote
