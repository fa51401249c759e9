#pragma once

#include <filesystem>
#include <vector>

namespace mote {

/// Numbered pictures, and the movie made of them.
class PictureFolder {
 public:
  explicit PictureFolder(std::filesystem::path path) : path_(std::move(path)) {}

  std::filesystem::path picture(std::int64_t index) const;
  std::filesystem::path movie() const { return path_ / "movie.mp4"; }

  /// The pictures from this one on, whole or not, and the movie.
  std::vector<std::filesystem::path> files_from(std::int64_t first) const;
  /// Makes the folder, and removes those files. Throws InputError.
  void prepare(std::int64_t first) const;

  /// Has ffmpeg join the pictures. Returns false if it is not installed, and throws RunError if it fails.
  bool make_movie(double fps) const;

 private:
  std::filesystem::path path_;
};

}  // namespace mote
