#include "io/formats/frame_source.hpp"

#include "io/formats/read_structure.hpp"
#include "kernels/core/errors.hpp"

namespace mote {

FrameSource::FrameSource(std::vector<std::filesystem::path> files, CosmicLengths lengths)
    : files_(std::move(files)),
      format_(&format_of_input(files_.at(0))),
      frames_(std::ssize(files_)),
      lengths_(lengths) {
  if (format_->text_frames) {
    input_ = std::make_unique<TextInput>(file());
    text_ = std::make_unique<TextTrajectory>(*input_, file().string(), *format_);
    frames_ = text_->size();
  } else if (format_->count_frames != nullptr) {
    frames_ = format_->count_frames(file());
  }
  if (frames_ == 0) throw InputError(file().string() + " has no frames");
}

void FrameSource::check_whole() const {
  if (text_ && !text_->damage().empty()) text_->read(-1, std::nullopt);
}

Structure FrameSource::read(int64_t frame, std::optional<UnitSystem> units) const {
  if (text_) return text_->read(frame, units);
  const int64_t index = frame_index(file().string(), frame, frames_);
  if (format_->count_frames != nullptr) return read_structure(file(), index, units);
  return read_structure(files_[index], std::nullopt, units, nullptr, lengths_);
}

}  // namespace mote
