#pragma once

#include <deque>
#include <limits>

#include "io/folder/folder_record.hpp"

namespace mote {

/// Numbered pictures, and the movie made of them. They have a record of their own.
class PictureFolder {
 public:
  explicit PictureFolder(std::filesystem::path path)
      : path_(std::move(path)), record_(path_, ".mote-pictures") {}

  std::filesystem::path picture(std::int64_t index) const;
  std::filesystem::path movie() const { return path_ / "movie.mp4"; }
  FolderRecord& record() { return record_; }

  /// Returns the pictures from `first` on, and the movie, whether or not Mote wrote them.
  std::vector<std::filesystem::path> files_from(std::int64_t first) const;
  bool holds_own_files() const { return !record_.files().empty(); }
  /// Throws InputError if one of these pictures, or their movie, would replace someone else's file.
  void check_room(std::int64_t first, std::int64_t end = std::numeric_limits<std::int64_t>::max()) const;
  /// Removes Mote's pictures from this one on, and its movie.
  void remove_from(std::int64_t first);
  /// Makes the folder and then calls remove_from(). Throws InputError.
  void prepare(std::int64_t first);

  /// Returns the path of a picture that is about to be drawn, perhaps by another thread.
  std::filesystem::path begin_picture(std::int64_t index);
  /// Records the checksums of the begun pictures that have now been written.
  void note_finished_pictures();

  /// Has ffmpeg join the pictures. Returns false if it is not installed, and throws RunError if it fails.
  bool make_movie(std::int64_t pictures, double fps);

 private:
  std::filesystem::path path_;
  FolderRecord record_;
  std::deque<std::filesystem::path> begun_;
};

}  // namespace mote
