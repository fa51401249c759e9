#include <fmt/format.h>

#include "app/options/commands.hpp"
#include "io/formats/common/file_format.hpp"
#include "io/formats/conversion.hpp"
#include "io/job/trajectory_atoms.hpp"
#include "io/output/run_folder.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

void check_conversion_target(const fs::path& target, const std::vector<fs::path>& inputs, bool overwrite) {
  writable_format(target);
  for (const fs::path& input : inputs) {
    if (is_same_file(input, target)) throw InputError(target.string() + " is the input; choose another name");
  }
  std::error_code ignored;
  if (fs::is_directory(target, ignored)) throw InputError(target.string() + " is a folder");
  if (fs::exists(fs::symlink_status(target, ignored)) && !overwrite) {
    throw InputError(target.string() + " already exists; pass --overwrite to replace it");
  }
  if (target.has_parent_path() && !fs::is_directory(target.parent_path(), ignored)) {
    throw InputError(fmt::format("cannot write {}: there is no folder {}", target.string(),
                                 target.parent_path().string()));
  }
}

}  // namespace

void convert_command(const ConvertOptions& options) {
  std::error_code ignored;
  const std::vector<fs::path> inputs = fs::is_directory(options.input, ignored)
                                           ? frame_files_in(options.input)
                                           : std::vector<fs::path>{options.input};
  check_conversion_target(options.output, inputs, options.overwrite);
  const FrameSource source(inputs);
  if (!options.frame) source.check_whole();
  const bool takes_all = !options.frame && writable_format(options.output).has_frames();
  Conversion conversion{options.frame.value_or(takes_all ? 0 : -1), takes_all ? source.size() : 1,
                        options.units};
  const std::optional<TrajectoryAtoms> atoms = TrajectoryAtoms::of(source.file());
  if (atoms) conversion.label = [&](Structure& frame) { atoms->label(frame); };
  print_warnings(convert_frames(source, options.output, conversion));
  const bool took_last = !options.frame && !takes_all && source.size() > 1;
  fmt::print(stderr, "wrote {} to {}\n",
             took_last ? fmt::format("the last of {} frames", source.size())
                       : fmt::format("{} frame{}", conversion.frames, conversion.frames == 1 ? "" : "s"),
             options.output);
}

}  // namespace mote
