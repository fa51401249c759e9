#include "viz/render/offscreen_renderer.hpp"

#include <omp.h>

#include "viz/gl/headless_context.hpp"

namespace mote {

OffscreenRenderer::OffscreenRenderer(SceneInfo scene, const ViewConfig& view, PictureSize size)
    : scene_(std::move(scene)), view_(scene_.completed(view)), size_(size), task_([] {}), thread_([this] {
        serve();
      }) {
  try {
    wait_until_idle();
  } catch (...) {
    thread_.join();
    throw;
  }
}

OffscreenRenderer::~OffscreenRenderer() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void OffscreenRenderer::serve() {
  try {
    const HeadlessContext context;
    Renderer renderer;
    renderer_ = &renderer;
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, [&] { return stopping_ || task_; }), task_) {
      lock.unlock();
      task_();
      lock.lock();
      task_ = nullptr;
      changed_.notify_all();
    }
  } catch (...) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
    changed_.notify_all();
  }
}

void OffscreenRenderer::wait_until_idle() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || !task_; });
  if (failure_) std::rethrow_exception(failure_);
}

void OffscreenRenderer::start(std::function<void()> task) {
  wait_until_idle();
  const std::lock_guard lock(mutex_);
  task_ = std::move(task);
  changed_.notify_all();
}

void OffscreenRenderer::submit(const RenderInput& input, int64_t frame, std::filesystem::path path) {
  start([&] { renderer_->load(input, scene_, view_); });
  start([this, frame, path = std::move(path)] {
    ViewConfig view = view_;
    view.camera.azimuth += view.camera.spin * static_cast<double>(frame);
    renderer_->draw(scene_, view, size_);
    renderer_->read(image_);
    if (!path.empty()) save(path);
  });
}

void OffscreenRenderer::save(const std::filesystem::path& path) {
  const size_t most_at_once = std::min(omp_get_num_procs(), 16);
  for (; files_.size() >= most_at_once; files_.pop_front()) files_.front().get();
  files_.push_back(
      std::async(std::launch::async, [path, image = std::exchange(image_, {})] { write_png(path, image); }));
}

void OffscreenRenderer::finish() {
  start([this] {
    for (; !files_.empty(); files_.pop_front()) files_.front().get();
  });
  wait_until_idle();
}

}  // namespace mote
