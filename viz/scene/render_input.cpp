#include "viz/scene/render_input.hpp"

#include <algorithm>
#include <limits>

#include "sim/base/names.hpp"

namespace mote {
namespace {

RenderInput choosing(std::vector<std::string> fields, std::string_view wanted) {
  RenderInput input{.fields = std::move(fields), .field = "type"};
  for (const std::string& name : input.fields) {
    if (same_name(name, wanted)) input.field = name;
  }
  return input;
}

std::string column_name(const RenderInput& input, size_t index) {
  return index < basic_columns.size() ? basic_columns.at(index) : input.field;
}

}  // namespace

RenderInput render_input_of(const ViewFrame& view_frame, std::string_view field) {
  RenderInput input = choosing(view_frame.column_names(), field);
  input.view_frame = &view_frame;
  for (size_t index = 0; index < render_input_columns; ++index)
    input.columns.at(index) = view_frame.column(column_name(input, index));
  return input;
}

RenderInput ReplicaRenderInputs::take(int64_t step, double time, std::string_view field) {
  constexpr int32_t sample_size = 8192;
  RenderInput input = choosing(ColumnReader::names(), field);
  if (!host_columns_.empty()) {
    std::vector<std::string> names = host_columns_;
    if (std::ranges::count(names, input.field) == 0) names.push_back(input.field);
    sample_ = reader_.view_frame(step, time, names, std::numeric_limits<int32_t>::max());
    input.view_frame = &sample_;
    input.columns = render_input_of(sample_, input.field).columns;
    return input;
  }
  const size_t count = replica_.count();
  columns_.reserve(render_input_columns * count);
  for (size_t index = 0; index < render_input_columns; ++index) {
    const std::span<float> column = columns_.span().subspan(index * count, count);
    reader_.queue(column_name(input, index), column);
    input.columns.at(index) = column;
  }
  // Fetching the sample also waits for the columns.
  sample_ = reader_.view_frame(step, time, {&input.field, 1}, sample_size);
  input.view_frame = &sample_;
  input.on_gpu = replica_.device().info().is_gpu;
  return input;
}

}  // namespace mote
