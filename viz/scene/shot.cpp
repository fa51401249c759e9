#include "viz/scene/shot.hpp"

#include "sim/names.hpp"

namespace mote {
namespace {

Shot choosing(std::vector<std::string> fields, std::string_view wanted) {
  Shot shot{.fields = std::move(fields), .field = "type"};
  for (const std::string& name : shot.fields) {
    if (same_name(name, wanted)) shot.field = name;
  }
  return shot;
}

std::string column_name(const Shot& shot, size_t index) {
  return index < basic_columns.size() ? basic_columns.at(index) : shot.field;
}

}  // namespace

Shot shot_of(const Glimpse& glimpse, std::string_view field) {
  Shot shot = choosing(glimpse.column_names(), field);
  shot.glimpse = &glimpse;
  for (size_t index = 0; index < shot_columns; ++index)
    shot.columns.at(index) = glimpse.column(column_name(shot, index));
  return shot;
}

Shot ReplicaShots::take(int64_t step, double time, std::string_view field) {
  constexpr int32_t sample_size = 8192;
  Shot shot = choosing(ColumnReader::names(), field);
  const size_t count = replica_.count();
  columns_.reserve(shot_columns * count);
  for (size_t index = 0; index < shot_columns; ++index) {
    const std::span<float> column = columns_.span().subspan(index * count, count);
    reader_.queue(column_name(shot, index), column);
    shot.columns.at(index) = column;
  }
  // Fetching the sample also waits for the columns.
  sample_ = reader_.glimpse(step, time, {&shot.field, 1}, sample_size);
  shot.glimpse = &sample_;
  shot.on_gpu = replica_.device().info().is_gpu;
  return shot;
}

}  // namespace mote
