#include "io/formats/read_structure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/formats/text_trajectory.hpp"
#include "kernels/core/errors.hpp"
#include "sim/base/elements.hpp"
#include "sim/base/names.hpp"
#include "sim/domain/division.hpp"

namespace mote {

namespace fs = std::filesystem;

namespace {

Structure with_element_masses(Structure structure, std::optional<UnitSystem> units) {
  if (!units || !is_atomic(structure.units.value_or(*units)) || !structure.mass.empty()) return structure;
  const bool are_elements = std::ranges::all_of(
      structure.labels, [](const TypeLabel& label) { return element_named(label.name).has_value(); });
  for (TypeLabel& label : structure.labels) {
    if (!label.mass && (are_elements || is_unmistakable_symbol(label.name)))
      label.mass = element_named(label.name).value().mass;
  }
  return structure;
}

Structure read_text_structure(std::istream& input, const std::string& name, const FileFormat& format,
                              int64_t frame, std::optional<UnitSystem> units, WorkShare share) {
  // Looking at the next frame too shows whether this one has more rows than it counts.
  constexpr int64_t all = std::numeric_limits<int64_t>::max();
  return TextTrajectory(input, name, format, frame < 0 || frame > all - 2 ? all : frame + 2, share)
      .read(frame, units);
}

}  // namespace

std::string start_of_text(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return "";
  std::string start(4096, '\0');
  start.resize(TextInput(path).rdbuf()->sgetn(start.data(), std::ssize(start)));
  return lowercase(start);
}

const FileFormat& format_of_input(const fs::path& path) {
  const FileFormat* by_name = format_of(path);
  const std::string start = start_of_text(path);
  const bool is_compressed = same_name(path.extension().string(), ".gz");
  const bool may_be_any_text = by_name == nullptr || !by_name->is("checkpoint");
  for (const FileFormat& format : file_formats()) {
    if (format.recognizes != nullptr && (!format.is_text() || may_be_any_text) &&
        format.recognizes(path, start))
      return format;
  }
  if (start.starts_with("\x89hdf") || (is_compressed && !may_be_any_text))
    throw InputError(fmt::format("cannot read {}: only text can be read while it is compressed; run gunzip",
                                 path.string()));
  if (by_name != nullptr) return *by_name;
  if (std::error_code ignored; !fs::exists(path, ignored)) open_input(path);
  std::vector<std::string> names;
  for (const FileFormat& format : file_formats()) {
    std::vector<std::string> extensions = format.extensions;
    extensions.insert(extensions.end(), format.read_only_extensions.begin(),
                      format.read_only_extensions.end());
    names.push_back(fmt::format("{} ({})", fmt::join(extensions, " "), format.title.value));
  }
  throw InputError(
      fmt::format("cannot tell the format of {} by its contents or its name, which should be one of: {}. "
                  "Text may be compressed with gzip; unpack anything else",
                  path.string(), fmt::join(names, "; ")));
}

Structure read_structure(const fs::path& path, std::optional<int64_t> frame, std::optional<UnitSystem> units,
                         Communicator* ranks, CosmicLengths lengths) {
  const WorkShare share = IdRange{ranks}.share();
  TextInput input(path);
  LineReader lines(input, path.string(), 0, share);
  const FileFormat& format = format_of_input(path);
  if (frame && !format.has_frames())
    throw InputError(fmt::format("{}: {}", path.string(), only_some_have_frames));
  if (ranks != nullptr && !format.can_be_divided)
    refuse_on_ranks("", "a short-range system in a " + format.title.value);
  Structure file = format.text_frames
                       ? read_text_structure(input, path.string(), format, frame.value_or(-1), units, share)
                       : format.read({path, frame.value_or(-1), units, ranks, lines, lengths});
  return format.names_elements ? with_element_masses(std::move(file), units) : std::move(file);
}

}  // namespace mote
