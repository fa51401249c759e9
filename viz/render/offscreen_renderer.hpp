// Pictures with no display. One thread owns the OpenGL context, and others compress the files.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <thread>

#include "viz/render/renderer.hpp"

namespace mote {

class OffscreenRenderer {
 public:
  /// Throws RunError if this machine cannot draw.
  OffscreenRenderer(SceneInfo scene, const ViewConfig& view, PictureSize size);
  OffscreenRenderer(const OffscreenRenderer&) = delete;
  OffscreenRenderer& operator=(const OffscreenRenderer&) = delete;
  /// Finishes the pictures under way, so that a failed run keeps them.
  ~OffscreenRenderer();

  const SceneInfo& scene() const { return scene_; }
  /// The field that render inputs should hold.
  std::string field() const { return view_.color.value_or("type"); }

  /// Returns as soon as the render input is copied. `frame` turns the camera; with no path, the picture is
  /// drawn and read but not saved. This and finish() throw what an earlier picture met.
  void submit(const RenderInput& input, int64_t frame, std::filesystem::path path);
  void finish();

  /// These are for between finish() and the next submit().
  ColorRange& range() { return renderer_->range(); }
  std::string describe() const { return renderer_->describe(); }
  bool used_interop() const { return renderer_->came_by_interop(); }

 private:
  void serve();
  void start(std::function<void()> task);
  void wait_until_idle();
  void save(const std::filesystem::path& path);

  SceneInfo scene_;
  ViewConfig view_;
  PictureSize size_;
  Renderer* renderer_ = nullptr;
  Image image_;
  std::deque<std::future<void>> files_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> task_;
  bool stopping_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace mote
