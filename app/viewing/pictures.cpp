// `mote render` and `output.render`.
#include <fmt/format.h>

#include "app/viewing/opening.hpp"
#include "app/viewing/stored_frames.hpp"
#include "app/viewing/viewing.hpp"
#include "io/folder/picture_folder.hpp"
#include "io/output/run_folder.hpp"
#include "io/support/output_file.hpp"
#include "sim/config/output_plan.hpp"
#include "sim/text/text_input.hpp"
#include "viz/render/offscreen_renderer.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

PictureSize picture_size(const MovieConfig& movie) {
  return {static_cast<int>(movie.size[0]), static_cast<int>(movie.size[1])};
}

void make_movie(PictureFolder& folder, int64_t pictures, double fps, bool quiet) {
  if (pictures < 2) return;
  for (int64_t index = 0; index < pictures; ++index) {
    if (!fs::exists(folder.picture(index)))
      throw RunError(fmt::format("there is no movie, since {} is missing", folder.picture(index).string()));
  }
  const bool made = folder.make_movie(pictures, fps);
  if (!quiet)
    fmt::print(
        stderr, "{}\n",
        made ? "wrote " + folder.movie().string() : "there is no movie, since ffmpeg is not installed");
}

/// The first state fixes the camera, so that a resumed run draws the same pictures.
struct ReplicaRenderer {
  ReplicaRenderer(Replica replica, const Config& config, const MovieConfig& movie)
      : render_inputs(replica),
        offscreen(SceneInfo(view_frame_of(replica.system()), &config, config.view.value_or(ViewConfig{})),
                  config.view.value_or(ViewConfig{}), picture_size(movie)) {
    if (const SceneInfo& scene = offscreen.scene(); scene.styled || scene.has_paths)
      render_inputs.keep_on_host(scene.has_paths);
  }

  void draw(int64_t step, double time, int64_t frame, const fs::path& path) {
    offscreen.submit(render_inputs.take(step, time, offscreen.field()), frame, path);
  }

  ReplicaRenderInputs render_inputs;
  OffscreenRenderer offscreen;
};

class PictureWriter final : public RunPictures {
 public:
  PictureWriter(Replica replica, const Config& config, const fs::path& folder, bool quiet)
      : movie_(movie_of(config).value()),
        drawing_(replica, config, movie_),
        path_(folder / RunFolder::pictures),
        quiet_(quiet) {}

  void begin(const Archive* checkpoint) override {
    if (checkpoint != nullptr && checkpoint->has("pictures/count")) {
      count_ = synced_ = checkpoint->get<int64_t>("pictures/count");
      const std::vector<double>& range = checkpoint->array<double>("pictures/range", 3);
      drawing_.offscreen.range() = {range[0], range[1], range[2] != 0};
    }
    folder_.emplace(path_).prepare(count_);
  }

  void take(int64_t step, double time) override {
    drawing_.draw(step, time, count_, folder_->begin_picture(count_));
    ++count_;
  }

  void save(Archive& checkpoint) override {
    sync();
    const ColorRange& range = drawing_.offscreen.range();
    checkpoint.put("pictures/count", count_);
    checkpoint.put("pictures/range", std::vector{range.low, range.high, range.logarithmic ? 1.0 : 0.0});
  }

  std::optional<std::string> finish(bool with_movie) override {
    sync();
    if (!with_movie) return std::nullopt;
    if (!quiet_) fmt::print(stderr, "drew {} pictures with {}\n", count_, drawing_.offscreen.describe());
    try {
      make_movie(*folder_, count_, movie_.fps, quiet_);
    } catch (const RunError& error) {
      // The movie can be made again from the pictures, so it must not fail a finished run.
      return error.what();
    }
    return std::nullopt;
  }

 private:
  void sync() {
    drawing_.offscreen.finish();
    for (; synced_ < count_; ++synced_) sync_to_disk(folder_->picture(synced_));
    folder_->note_finished_pictures();
    sync_to_disk(path_);
  }

  MovieConfig movie_;
  ReplicaRenderer drawing_;
  fs::path path_;
  std::optional<PictureFolder> folder_;  ///< Its record is read once the earlier results are gone.
  bool quiet_;
  int64_t count_ = 0, synced_ = 0;
};

MovieConfig movie_from(const RenderOptions& options, const Config* config) {
  MovieConfig movie =
      config != nullptr && config->output.render ? config->output.render->movie : MovieConfig{};
  if (std::isnan(options.fps)) throw InputError("--fps: expected a number");
  if (options.fps > 0) movie.fps = options.fps;
  if (options.size.empty()) return movie;
  const size_t mark = options.size.find_first_of("xX");
  movie.size = {parse_integer(options.size.substr(0, mark)).value_or(0),
                mark == std::string::npos ? 0 : parse_integer(options.size.substr(mark + 1)).value_or(0)};
  if (std::min(movie.size[0], movie.size[1]) < smallest_picture ||
      std::max(movie.size[0], movie.size[1]) > largest_picture) {
    throw InputError(fmt::format("--size: expected WIDTHxHEIGHT, each from {} to {}, not {}",
                                 smallest_picture, largest_picture, shown(options.size)));
  }
  return movie;
}

/// The text is one index, or START:STOP:STEP as in Python.
std::vector<int64_t> frames_in(const std::string& text, int64_t available) {
  std::vector<std::optional<int64_t>> parts;
  for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = text.find(':', start);
    const std::string word = text.substr(start, end - start);
    parts.push_back(parse_integer(word));
    if ((!parts.back() && !word.empty()) || parts.size() > 3 ||
        (parts.size() == 3 && parts.back().value_or(1) < 1)) {
      throw InputError("--frames: expected a frame or START:STOP:STEP, with a positive step, not " +
                       shown(text));
    }
  }
  const bool is_single = parts.size() == 1 && parts.front();
  parts.resize(3);
  const auto place = [&](int64_t index) { return index < 0 ? index + available : index; };
  const int64_t first = place(parts[0].value_or(0));
  const int64_t end =
      std::min(is_single ? std::min(first, available) + 1 : place(parts[1].value_or(available)), available);
  std::vector<int64_t> frames;
  for (int64_t frame = std::max<int64_t>(first, 0); frame < end;
       frame += std::min(parts[2].value_or(1), available))
    frames.push_back(frame);
  if (frames.empty())
    throw InputError(
        fmt::format("--frames: {} picks none of the {} frames, which count from 0", shown(text), available));
  return frames;
}

/// Picks a colour range that suits the first, middle and last frames, so that it need never change.
void fix_range(ViewConfig& view, StoredFrames& stored, const std::vector<int64_t>& frames) {
  if (view.range || !view.color || frames.size() < 2) return;
  std::vector<float> values;
  for (const int64_t frame : {frames.front(), frames[frames.size() / 2], frames.back()}) {
    const ViewFrame view_frame = stored.read(frame);
    const RenderInput input = render_input_of(view_frame, *view.color);
    if (input.field == "type" || view_frame.offset_of(input.field) != 0) return;
    values.insert(values.end(), input.columns.back().begin(), input.columns.back().end());
  }
  ColorRange range;
  range.follow(values, 0, view.logarithmic);
  view.range = {range.low, range.high};
  view.logarithmic = range.logarithmic;
}

}  // namespace

std::unique_ptr<RunPictures> make_run_pictures(Replica replica, const Config& config, const fs::path& folder,
                                               bool quiet) {
  return movie_of(config) ? std::make_unique<PictureWriter>(replica, config, folder, quiet) : nullptr;
}

DrawingRate time_drawing(Replica replica, const Config& config, int frames,
                         const std::function<void()>& advance) {
  ReplicaRenderer drawing(replica, config, movie_of(config).value());
  std::chrono::duration<double> spent{};
  // The first picture also compiles the shaders.
  for (int frame = 0; frame <= frames; ++frame) {
    advance();
    const auto started = std::chrono::steady_clock::now();
    drawing.draw(frame, 0, frame, {});
    drawing.offscreen.finish();
    if (frame > 0) spent += std::chrono::steady_clock::now() - started;
  }
  return {frames / spent.count(), drawing.offscreen.describe(), drawing.offscreen.used_interop()};
}

void render_command(const RenderOptions& options) {
  StoredFrames stored(options.view.path);
  const std::vector<int64_t> frames = frames_in(options.frames, stored.size());
  // The first frame fixes the camera whichever are drawn, so that parts of a movie match.
  const ViewFrame first = stored.read(0);
  Opening opening = opening_for(first, stored.config(), options.view);
  const MovieConfig movie = movie_from(options, stored.config());
  PictureFolder folder(options.out);
  folder.check_room(0, std::ssize(frames));
  if (folder.holds_own_files() && !options.overwrite) {
    throw InputError(fmt::format(
        "{} already holds pictures; pass --overwrite to replace them, or choose another --out", options.out));
  }
  fix_range(opening.view, stored, frames);
  OffscreenRenderer offscreen(std::move(opening.scene), opening.view, picture_size(movie));
  if (!options.quiet)
    fmt::print(stderr, "drawing {} of {} frames of {} with {}\n", frames.size(), stored.size(),
               stored.file().string(), offscreen.describe());
  folder.prepare(0);
  auto last_told = std::chrono::steady_clock::now();
  for (int64_t index = 0; index < std::ssize(frames); ++index) {
    const ViewFrame view_frame = stored.read(frames[index]);
    offscreen.submit(render_input_of(view_frame, offscreen.field()), frames[index],
                     folder.begin_picture(index));
    if (options.quiet || std::chrono::steady_clock::now() - last_told < std::chrono::seconds(10)) continue;
    fmt::print(stderr, "frame {} of {}\n", index + 1, frames.size());
    last_told = std::chrono::steady_clock::now();
  }
  offscreen.finish();
  folder.note_finished_pictures();
  if (!options.quiet)
    fmt::print(stderr, "wrote {}{}\n", folder.picture(0).string(),
               frames.size() > 1 ? fmt::format(" and {} more", frames.size() - 1) : "");
  make_movie(folder, std::ssize(frames), movie.fps, options.quiet);
}

}  // namespace mote
