#include <fmt/core.h>

#include <algorithm>

#include "io/formats/h5md.hpp"
#include "io/formats/hdf5.hpp"
#include "io/text_input.hpp"
#include "kernels/core/errors.hpp"

namespace mote {
namespace {

void check_values(const h5::Series& series, const std::string& name, hsize_t frames, uintmax_t file_bytes) {
  if (series.rows() != frames) {
    throw h5::Error(fmt::format("{} has {} frames, but there are {} steps", name, series.rows(), frames));
  }
  // Refuses a claimed size before allocating for it. No compression reaches this ratio on coordinates.
  constexpr double max_compression = 64;
  if (static_cast<double>(series.values_per_row()) * static_cast<double>(frames) >
      max_compression * static_cast<double>(file_bytes)) {
    throw h5::Error(fmt::format("{} claims more values than the file can hold", name));
  }
  std::vector<double> values(frames > 0 ? series.values_per_row() : 0);
  for (hsize_t frame = 0; frame < frames; ++frame) {
    series.read(frame, H5T_NATIVE_DOUBLE, values.data());
    if (!std::all_of(values.begin(), values.end(), [](double value) { return std::isfinite(value); })) {
      throw h5::Error(fmt::format("{} is not finite in frame {}", name, frame));
    }
  }
}

TrajectorySummary inspect(const std::filesystem::path& path) {
  const h5::Handle file = h5::open_file(path);
  const h5::Handle creator = h5::open(file, "h5md/creator");
  const h5::Handle group = h5::open(file, "particles/trajectory");
  const h5::Series step(h5::open(group, "position/step"));
  const h5::Series time(h5::open(group, "position/time"));
  const h5::Shape shape = h5::shape_of(h5::open(group, "position/value"));
  if (shape.size() != 3 || step.values_per_row() != 1 || time.values_per_row() != 1) {
    throw h5::Error("the positions do not have the shape [frame][particle][axis]");
  }
  for (const std::string name :
       {"position/time", "position/value", "velocity/value", "image/value", "box/edges/value"}) {
    if (h5::exists(group, name)) {
      check_values(h5::Series(h5::open(group, name)), name, step.rows(), std::filesystem::file_size(path));
    }
  }
  TrajectorySummary summary{
      h5::text_attribute(creator, "name") + " " + h5::text_attribute(creator, "version"),
      static_cast<int64_t>(shape[1]), static_cast<int64_t>(step.rows())};
  if (summary.frames > 0) {
    step.read(0, H5T_NATIVE_INT64, &summary.first_step);
    step.read(step.rows() - 1, H5T_NATIVE_INT64, &summary.last_step);
    time.read(0, H5T_NATIVE_DOUBLE, &summary.first_time);
    time.read(step.rows() - 1, H5T_NATIVE_DOUBLE, &summary.last_time);
  }
  return summary;
}

}  // namespace

TrajectorySummary inspect_h5md(const std::filesystem::path& path) {
  open_input(path);
  try {
    return inspect(path);
  } catch (const h5::Error& error) {
    throw InputError(
        fmt::format("{} is damaged, or is not an H5MD trajectory: {}", path.string(), error.what()));
  }
}

}  // namespace mote
