#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <thread>

#include "app/options/commands.hpp"
#include "app/viewing/viewing.hpp"
#include "io/folder/snapshot_series.hpp"
#include "io/formats/checkpoint/checkpoint_file.hpp"
#include "io/formats/checkpoint/copy_archives.hpp"
#include "io/formats/frame_source.hpp"
#include "io/formats/gadget/gadget.hpp"
#include "io/formats/h5md/h5md.hpp"
#include "io/formats/read_structure.hpp"
#include "io/job/messages.hpp"
#include "io/job/run_identity.hpp"
#include "io/output/run_folder.hpp"
#include "io/output/sweep_folder.hpp"
#include "io/version.hpp"
#include "kernels/core/errors.hpp"
#include "sim/run/replica_progress.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

std::set<std::string> rewritten_by_runs() {
  std::set<std::string> names(RunFolder::trajectories.begin(), RunFolder::trajectories.end());
  names.insert(RunFolder::checkpoint);
  return names;
}

void describe_build() {
  const GpuStatus gpu = probe_gpu();
  const char* prefix = gpu.state == GpuStatus::State::ready    ? ""
                       : gpu.state == GpuStatus::State::absent ? "none: "
                                                               : "unusable: ";
  fmt::print(
      "mote {}\ncompiler     {}\nGPU support  {}\nGPU          {}{}\nCPU          {} threads\nviewer       "
      "{}\nMPI          {}\n",
      version, __VERSION__, gpu_support(), prefix, gpu.detail, make_cpu_device()->info().processors,
      viewer_support(), mpi_support());
}

void describe_trajectory(const fs::path& path) {
  const TrajectorySummary file = inspect_h5md(path);
  fmt::print("{}: H5MD trajectory from {}\nparticles   {}\nframes      {}\n", path.string(), file.creator,
             file.particles, file.frames);
  if (file.frames == 0) return;
  fmt::print("steps       {} to {}\ntime        {:g} to {:g}\n", file.first_step, file.last_step,
             file.first_time, file.last_time);
}

void describe_molecules(const Structure& file) {
  std::set<int64_t> molecules(file.molecule.begin(), file.molecule.end());
  molecules.erase(0);
  if (!molecules.empty()) fmt::print("molecules   {}\n", molecules.size());
  if (!file.charge.empty())
    fmt::print("net charge  {:.6f}\n", std::accumulate(file.charge.begin(), file.charge.end(), 0.0));
  for (size_t kind = 0; kind < file.topology.kind_count(); ++kind) {
    const BondedList& interactions = *file.topology.kinds()[kind];
    if (interactions.size() > 0)
      fmt::print("{:<12}{}\n", file.topology.name_of(kind) + "s", interactions.size());
  }
}

void describe_structure(const fs::path& path, std::string_view kind, const Structure& file) {
  print_warnings(file.warnings);
  Vec3d sum;
  std::vector<int64_t> counts(file.labels.size());
  for (const int32_t label : file.label) ++counts[label];
  for (size_t i = 0; i < file.size(); ++i) {
    sum += file.position[i] + (file.box && !file.image.empty() ? file.box->shift(file.image[i]) : Vec3d{});
  }
  const Vec3d mean = sum * (1 / static_cast<double>(std::max<size_t>(file.size(), 1)));
  fmt::print("{}: {}\nparticles   {}\n", path.string(), kind, file.size());
  for (size_t index = 0; index < counts.size(); ++index) {
    const TypeLabel& label = file.labels[index];
    if (counts[index] == 0) continue;
    fmt::print("type        {}: {}{}\n", label.name.empty() ? std::to_string(label.number) : label.name,
               counts[index], label.mass ? fmt::format(", mass {:g}", *label.mass) : "");
  }
  fmt::print("box         {}\nmean        {:.8g} {:.8g} {:.8g}\nvelocities  {}\n",
             file.box ? describe_box(*file.box) : "none", mean.x, mean.y, mean.z,
             file.velocity.empty() ? "no" : "yes");
  describe_molecules(file);
  std::vector<std::string> fields;
  if (!file.force.empty()) fields.emplace_back("force");
  for (const auto& field : file.other_fields) fields.push_back(field.first);
  if (!fields.empty()) fmt::print("fields      {}\n", fmt::join(fields, " "));
}

/// Describes the first frame, and reads them all, so that damage to any is found.
void describe_frames(const fs::path& path, bool may_end_in_a_cut_frame) {
  const FrameSource source({path});
  if (!may_end_in_a_cut_frame) source.check_whole();
  const Structure first = source.read(0);
  Structure last;
  for (int64_t frame = 1; frame < source.size(); ++frame) last = source.read(frame);
  describe_structure(path, source.format().title.value, first);
  fmt::print("frames      {}\n", source.size());
  if (first.step && last.step) fmt::print("steps       {} to {}\n", *first.step, *last.step);
  if (first.time && last.time) fmt::print("time        {:g} to {:g}\n", *first.time, *last.time);
}

void describe_snapshot(const fs::path& path) {
  const GadgetSnapshot snapshot = read_gadget(path);
  const Structure& bodies = snapshot.bodies;
  describe_structure(path, "Gadget snapshot, " + snapshot.dialect, bodies);
  if (snapshot.files > 1) fmt::print("files       {}\n", snapshot.files);
  const Units& units = units_of(bodies.units.value());
  fmt::print(
      "units       {}\n",
      units.si ? fmt::format("{}, {}, {}", units.length_name, units.mass_name, units.time_name) : "reduced");
  fmt::print("mass        {:.10g}\n", std::accumulate(bodies.mass.begin(), bodies.mass.end(), 0.0));
  if (bodies.step) fmt::print("step        {}\n", *bodies.step);
  if (bodies.time) fmt::print("time        {:g}\n", *bodies.time);
}

/// Reads every snapshot, so that damage to any is found.
void describe_snapshots(const fs::path& folder) {
  const SnapshotSeries series(folder);
  const std::vector<fs::path> files = series.files();
  if (files.empty()) return;
  const auto outline_of = [](const fs::path& file) {
    const Structure bodies = read_gadget(file).bodies;
    return std::tuple(bodies.size(), bodies.step.value_or(0), bodies.time.value_or(0));
  };
  const auto first = outline_of(files.front());
  auto last = first;
  for (size_t index = 1; index < files.size(); ++index) last = outline_of(files[index]);
  const auto [first_count, first_step, first_time] = first;
  const auto [last_count, last_step, last_time] = last;
  fmt::print(
      "{} to {}: Gadget snapshots\nparticles   {}{}\nframes      {}\nsteps       {} to {}\ntime        {:g} "
      "to {:g}\n",
      files.front().string(), files.back().filename().string(), first_count,
      last_count == first_count ? "" : fmt::format(" to {}", last_count), files.size(), first_step, last_step,
      first_time, last_time);
  if (const int64_t gap = series.first_missing(); gap < std::ssize(files)) {
    fmt::print(stderr, "warning: {} is missing\n", series.file(gap).string());
  }
}

void describe_checkpoint(const fs::path& path) {
  Archive checkpoint = read_checkpoint(path);
  const RunIdentity identity = RunIdentity::in(checkpoint);
  const SavedProgress position = SavedProgress::in(checkpoint);
  const bool has_copies = holds_copies(checkpoint);
  if (has_copies) checkpoint = first_sound_copy(checkpoint);
  const size_t particles = checkpoint.get<std::vector<int64_t>>("system/id").size();
  fmt::print("{}: checkpoint from {}, {} precision\nparticles   {}{}\nstep        {}, in stage {}\n",
             path.string(), identity.platform, identity.precision, particles,
             has_copies ? " in each copy" : "", position.step, position.stage);
}

void describe_sweep(const fs::path& path) {
  const SweepResults results = collect_results(path);
  fmt::print("{}", results.table);
  fmt::print(stderr, "{}\n", results.outline());
}

bool is_folder_of_copy(const fs::path& folder) {
  return !fs::exists(folder / RunFolder::log) &&
         fs::exists(folder / ".." / RunFolder::rows_of_copies(RunFolder::log));
}

enum class RunState { ended, going, killed };

/// The folder may be that of one copy, whose run is in the folder above.
RunState state_of_run(fs::path folder) {
  std::error_code ignored;
  if (!fs::exists(folder / RunFolder::resolved_deck, ignored)) return RunState::ended;
  if (is_folder_of_copy(folder)) folder /= "..";
  if (fs::exists(folder / RunFolder::summary, ignored)) return RunState::ended;
  return FolderLock::is_held(folder) ? RunState::going : RunState::killed;
}

/// A file that a run is writing may be caught between two of its writes, and is no worse for that.
void describe_output(const fs::path& path, RunState state) {
  for (int tries = 3;; --tries) {
    try {
      if (path.filename() == RunFolder::checkpoint) return describe_checkpoint(path);
      if (path.filename() == RunFolder::trajectory) return describe_trajectory(path);
      return describe_frames(path, state != RunState::ended);
    } catch (const InputError& error) {
      if (state == RunState::ended) throw;
      if (state == RunState::killed)
        throw InputError(fmt::format("{}\nThe run was killed; mote run --resume repairs what a kill has cut",
                                     error.what()));
      if (tries == 1)
        return fmt::print("{}: being written, and not readable at this moment\n", path.string());
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

/// Three formats have more to say of themselves than their particles do.
void describe_file(const fs::path& path) {
  const FileFormat& format = format_of_input(path);
  if (format.is("gadget")) return describe_snapshot(path);
  if (format.is("h5md")) return describe_trajectory(path);
  if (format.is("checkpoint")) return describe_checkpoint(path);
  if (format.has_frames()) return describe_frames(path, false);
  describe_structure(path, format.title.value, read_structure(path));
}

void describe_folder(const fs::path& path) {
  if (fs::exists(path / manifest_name)) return describe_sweep(path);
  if (!fs::exists(path / RunFolder::resolved_deck)) {
    if (FolderLock::is_held(path)) return fmt::print("{}: a run is starting here\n", path.string());
    throw InputError(path.string() + " is not the folder of a run");
  }
  const RunState state = state_of_run(path);
  for (const std::string& name : rewritten_by_runs()) {
    std::error_code missing;
    const bool is_empty_text = format_of(name)->text_frames && fs::is_empty(path / name, missing);
    if (fs::exists(path / name) && !is_empty_text) describe_output(path / name, state);
  }
  describe_snapshots(path);
  if (state != RunState::ended || is_folder_of_copy(path)) {
    fmt::print("{} has no summary: {}\n", path.string(),
               is_folder_of_copy(path) ? "it is one copy, of the run in the folder above"
               : state == RunState::going
                   ? "the run is still going"
                   : "the run was killed, or is still going where its lock cannot be seen");
    return;
  }
  std::ifstream summary = open_input(path / RunFolder::summary);
  fmt::print("{}", read_rest(summary));
}

}  // namespace

void info_command(const fs::path& path) {
  std::error_code ignored;
  if (path.empty()) {
    describe_build();
  } else if (fs::is_directory(path, ignored)) {
    describe_folder(path);
  } else if (rewritten_by_runs().contains(path.filename().string()) && fs::exists(path, ignored)) {
    describe_output(path, state_of_run(fs::absolute(path).parent_path()));
  } else if (is_named_as_deck(path)) {
    check_command({path.string()});
  } else {
    describe_file(path);
  }
}

}  // namespace mote
