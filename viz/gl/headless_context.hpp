#pragma once

namespace mote {

/// An OpenGL context with no display, through EGL, current on the thread that makes it. It prefers the GPU
/// that CUDA uses, then any other, then Mesa's software renderer. Throws RunError.
class HeadlessContext {
 public:
  HeadlessContext();
  HeadlessContext(const HeadlessContext&) = delete;
  HeadlessContext& operator=(const HeadlessContext&) = delete;
  ~HeadlessContext();

 private:
  bool start(void* display);

  void* display_ = nullptr;
  void* context_ = nullptr;
};

}  // namespace mote
