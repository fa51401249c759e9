#include "io/formats/live_frame.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/support/output_file.hpp"
#include "kernels/core/errors.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

constexpr std::string_view live_signature = "mote live frame 3";

std::optional<Box> read_box(std::istream& input) {
  bool present = false;
  Box box;
  input >> present >> box.origin.x >> box.origin.y >> box.origin.z >> box.size.x >> box.size.y >>
      box.size.z >> box.xy >> box.xz >> box.yz;
  for (int axis = 0; axis < 3; ++axis) {
    bool periodic = false;
    input >> periodic;
    box.boundary[axis] = periodic ? Boundary::periodic : Boundary::open;
  }
  return present ? std::optional(box) : std::nullopt;
}

std::vector<std::string> read_names(std::istream& input) {
  size_t count = 0;
  (input >> count).ignore();
  std::vector<std::string> names(std::min<size_t>(count, max_types));
  for (std::string& name : names) std::getline(input, name);
  return names;
}

std::vector<int32_t> read_bond_ends(std::istream& input, size_t file_bytes, size_t particles) {
  size_t count = 0;
  (input >> count).ignore();
  std::vector<int32_t> ends(2 * std::min(count, file_bytes / (2 * sizeof(int32_t))));
  input.read(reinterpret_cast<char*>(ends.data()),
             static_cast<std::streamsize>(ends.size() * sizeof(int32_t)));
  if (std::ranges::any_of(ends, [&](int32_t end) { return static_cast<size_t>(end) >= particles; })) {
    input.setstate(std::ios::failbit);
  }
  return ends;
}

/// Visits the arrays that selections read, in the file's order.
template <class Frame, class Visit>
void for_each_row_label(Frame& view, const Visit& visit) {
  AtomNames::for_each_array([&](const char* /*name*/, auto member) { visit(view.names.*member); });
  visit(view.molecule);
}

}  // namespace

void write_live_frame(const std::filesystem::path& path, const LiveFrame& frame) {
  const ViewFrame& view = frame.view_frame;
  const Box box = view.box.value_or(Box{});
  OutputFile file(partial_path(path));
  file.write(fmt::format("{}\n{} {} {} {} {}\n{} {} {}\n", live_signature, view.step.value_or(0),
                         view.time.value_or(0), frame.steps_per_second, view.size(), view.stride,
                         view.origin.x, view.origin.y, view.origin.z));
  file.write(fmt::format("{:d} {} {} {} {} {} {} {} {} {} {:d} {:d} {:d}\n", view.box.has_value(),
                         box.origin.x, box.origin.y, box.origin.z, box.size.x, box.size.y, box.size.z, box.xy,
                         box.xz, box.yz, box.periodic(0), box.periodic(1), box.periodic(2)));
  for (const std::vector<std::string>& names : {view.type_names, view.column_names()}) {
    file.write(fmt::format("{}\n{}\n", names.size(), fmt::join(names, "\n")));
  }
  for (const auto& [name, values] : view.columns) {
    file.write({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
  }
  file.write(fmt::format("{}\n", view.bonds.size() / 2));
  if (!view.bonds.empty())
    file.write({reinterpret_cast<const char*>(view.bonds.data()), view.bonds.size() * sizeof(int32_t)});
  for_each_row_label(view, [&](const std::vector<int64_t>& labels) {
    const bool is_present = labels.size() == view.size();
    file.write(is_present ? "1" : "0");
    if (is_present)
      file.write({reinterpret_cast<const char*>(labels.data()), labels.size() * sizeof(int64_t)});
  });
  // Closing is what shows a file to other machines. A frame need not outlive a crash, so nothing is synced.
  file.close();
  rename_file(partial_path(path), path);
}

LiveFrame read_live_frame(const std::filesystem::path& path) {
  std::ifstream input = open_input(path);
  const auto file_bytes = static_cast<size_t>(input.seekg(0, std::ios::end).tellg());
  std::string line;
  if (!std::getline(input.seekg(0), line) || line != live_signature) {
    throw InputError(path.string() + " is not a live frame that this version of Mote can read");
  }
  LiveFrame frame;
  ViewFrame& view = frame.view_frame;
  size_t count = 0;
  input >> view.step.emplace() >> view.time.emplace() >> frame.steps_per_second >> count >> view.stride >>
      view.origin.x >> view.origin.y >> view.origin.z;
  view.box = read_box(input);
  view.type_names = read_names(input);
  for (std::string& name : read_names(input)) {
    if (!input || count > file_bytes / sizeof(float)) break;
    std::vector<float>& values = view.columns.emplace_back(std::move(name), count).second;
    input.read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(count * sizeof(float)));
  }
  view.bonds = read_bond_ends(input, file_bytes, count);
  for_each_row_label(view, [&](std::vector<int64_t>& labels) {
    if (input.get() != '1') return;
    labels.resize(std::min(count, file_bytes));
    input.read(reinterpret_cast<char*>(labels.data()),
               static_cast<std::streamsize>(labels.size() * sizeof(int64_t)));
  });
  const auto is_missing = [&](const char* name) { return view.column(name).empty(); };
  if (!input || view.type_names.empty() || std::ranges::any_of(basic_columns, is_missing)) {
    throw InputError(path.string() + " is damaged");
  }
  return frame;
}

}  // namespace mote
