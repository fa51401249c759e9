#pragma once

#include <memory>

#include "io/formats/text_trajectory.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

/// The frames of a file in any format, or of a series with one in each file. Throws InputError.
class FrameSource {
 public:
  explicit FrameSource(std::vector<std::filesystem::path> files,
                       CosmicLengths lengths = CosmicLengths::physical);

  /// There is at least one frame.
  int64_t size() const { return frames_; }
  const FileFormat& format() const { return *format_; }
  /// For a series, this is its first file.
  const std::filesystem::path& file() const { return files_.front(); }
  /// Throws if a text file has anything but whole frames.
  void check_whole() const;
  /// A negative frame counts from the end. `units` are as for read_structure().
  Structure read(int64_t frame, std::optional<UnitSystem> units = std::nullopt) const;

 private:
  std::vector<std::filesystem::path> files_;
  const FileFormat* format_;
  int64_t frames_;
  CosmicLengths lengths_;
  std::unique_ptr<TextInput> input_;  ///< These two are set for text frames.
  std::unique_ptr<TextTrajectory> text_;
};

}  // namespace mote
