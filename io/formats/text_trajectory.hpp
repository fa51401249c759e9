// Files of one text frame after another: XYZ, LAMMPS dumps and .gro.
#pragma once

#include <limits>

#include "io/formats/common/file_format.hpp"

namespace mote {

/// Finds the frames once, and then reads any of them. Throws InputError.
class TextTrajectory {
 public:
  /// `name` is how errors refer to the input, which must outlive this. Looks no further than `most_frames`.
  TextTrajectory(std::istream& input, std::string name, const FileFormat& format,
                 int64_t most_frames = std::numeric_limits<int64_t>::max(), WorkShare share = {});

  /// Counts the frames before any damage, of which there is at least one.
  int64_t size() const { return std::ssize(starts_); }
  /// Says what is wrong after the whole frames, if anything, as in a file that is still being written.
  const std::string& damage() const { return damage_; }
  /// A negative frame counts from the end, which a damaged file does not have.
  Structure read(int64_t frame, std::optional<UnitSystem> units) const;

 private:
  struct Start {
    std::streampos offset;
    int64_t lines_before = 0;
  };

  Structure read_at(Start start, std::optional<UnitSystem> units) const;

  std::istream& input_;
  std::string name_;
  const TextFrames& format_;
  WorkShare share_;
  std::vector<Start> starts_;
  std::optional<UnitSystem> units_;  ///< A dump gives them only in its first frame.
  std::string damage_;
};

/// Writes a run's state piece by piece, with forces if it has accelerations. The system must have passed
/// check_format_fits().
void write_text_state(OutputFile& file, const FileFormat& format, const System& system, const State& state,
                      UnitSystem units, const SnapshotsConfig& contents);

}  // namespace mote
