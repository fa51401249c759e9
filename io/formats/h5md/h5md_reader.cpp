#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "io/deck/stored_deck.hpp"
#include "io/formats/common/file_format.hpp"
#include "io/formats/common/hdf5.hpp"
#include "io/formats/common/particle_rows.hpp"
#include "io/formats/h5md/h5md.hpp"
#include "io/formats/h5md/h5md_foreign.hpp"
#include "io/formats/h5md/h5md_names.hpp"
#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

bool is_own_h5md(const h5::Handle& file) { return h5::exists(file, "parameters/mote"); }

/// The series may differ by the one frame that a run is writing, or was when it was killed.
hsize_t count_own_frames(const h5::Handle& group) {
  const hsize_t steps = h5::Series(h5::open(group, "position/step")).rows();
  hsize_t frames = steps;
  for (const std::filesystem::path dataset : h5::list_datasets(group)) {
    if (!dataset.has_parent_path()) continue;
    const hsize_t rows = h5::Series(h5::open(group, dataset)).rows();
    if (rows + 1 < steps)
      throw h5::Error(fmt::format("{} has {} frames, but there are {} steps", dataset.string(), rows, steps));
    frames = std::min(frames, rows);
  }
  return frames;
}

std::string creator_of(const h5::Handle& file) {
  std::string text;
  for (const char* name : {"name", "version"}) {
    if (!h5::exists(file, "h5md/creator") || !h5::has_attribute(h5::open(file, "h5md/creator"), name))
      continue;
    text += (text.empty() ? "" : " ") + h5::text_attribute(h5::open(file, "h5md/creator"), name);
  }
  return is_plain_text(text) ? text : "an unknown program";
}

TrajectorySummary inspect_foreign(const h5::Handle& file, const std::string& name) {
  TrajectorySummary summary{creator_of(file), 0, count_foreign_frames(file, name)};
  for (int64_t index = 0; index < summary.frames; ++index) {
    const Structure frame = read_foreign_frame(file, name, index, std::nullopt);
    summary.particles = std::ssize(frame.position);
    summary.last_step = frame.step.value_or(index);
    summary.last_time = frame.time.value_or(0);
    if (index == 0)
      std::tie(summary.first_step, summary.first_time) = std::pair(summary.last_step, summary.last_time);
  }
  return summary;
}

void check_values(const h5::Series& series, const std::string& name, hsize_t frames) {
  h5::checked_size(series.dataset());
  std::vector<double> values(frames > 0 ? series.values_per_row() : 0);
  for (hsize_t frame = 0; frame < frames; ++frame) {
    series.read(frame, H5T_NATIVE_DOUBLE, values.data());
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
      throw h5::Error(fmt::format("{} is not finite in frame {}", name, frame));
    }
  }
}

TrajectorySummary inspect(const std::filesystem::path& path) {
  const h5::Handle file = h5::open_file(path);
  if (!is_own_h5md(file)) return inspect_foreign(file, path.string());
  const h5::Handle group = h5::open(file, "particles/trajectory");
  const hsize_t frames = count_own_frames(group);
  const h5::Series step(h5::open(group, "position/step"));
  const h5::Series time(h5::open(group, "position/time"));
  const h5::Shape shape = h5::shape_of(h5::open(group, "position/value"));
  if (shape.size() != 3 || step.values_per_row() != 1 || time.values_per_row() != 1) {
    throw h5::Error("the positions do not have the shape [frame][particle][axis]");
  }
  for (const std::string name : {"position/time", "position/value", "velocity/value", "image/value",
                                 "force/value", "energy/value", "box/edges/value", "box/offset/value"}) {
    if (h5::exists(group, name)) {
      check_values(h5::Series(h5::open(group, name)), name, frames);
    }
  }
  TrajectorySummary summary{creator_of(file), static_cast<int64_t>(shape[1]), static_cast<int64_t>(frames)};
  if (summary.frames > 0) {
    step.read(0, H5T_NATIVE_INT64, &summary.first_step);
    step.read(frames - 1, H5T_NATIVE_INT64, &summary.last_step);
    time.read(0, H5T_NATIVE_DOUBLE, &summary.first_time);
    time.read(frames - 1, H5T_NATIVE_DOUBLE, &summary.last_time);
  }
  return summary;
}

template <class T>
std::vector<Vec3<T>> read_vectors(const h5::Handle& group, const std::string& name, hsize_t frame,
                                  size_t count, WorkShare share = {}) {
  if (!h5::exists(group, name)) return {};
  const h5::Series series(h5::open(group, name + "/value"));
  if (series.values_per_row() != 3 * count) throw h5::Error(name + " has the wrong shape");
  const h5::Run own = h5::Run::of(share, count);
  if (share.ranks > 1 && h5::shape_of(series.dataset()).at(1) != count)
    throw h5::Error(name + " has the wrong shape");
  std::vector<Vec3<T>> values(own.count);
  series.read(frame, h5::native_type<T>(), values.data(),
              share.ranks > 1 ? std::optional(own) : std::nullopt);
  return values;
}

std::optional<Box> read_box(const h5::Handle& group, const h5::Handle& own, hsize_t frame) {
  const std::vector<Vec3d> edges = read_vectors<double>(group, "box/edges", frame, 3);
  if (edges.empty()) return std::nullopt;
  const std::vector<Vec3d> offset = read_vectors<double>(group, "box/offset", frame, 1);
  const std::vector<double> origin = h5::real_attribute(own, "box_origin", 3);
  const std::vector<std::string> boundary = h5::texts_attribute(h5::open(group, "box"), "boundary", 3);
  Box box{offset.empty() ? Vec3d{origin[0], origin[1], origin[2]} : offset.front(),
          {edges[0].x, edges[1].y, edges[2].z},
          edges[1].x,
          edges[2].x,
          edges[2].y};
  for (int axis = 0; axis < 3; ++axis) {
    if (!(box.size[axis] > 0)) throw h5::Error("the box has no volume");
    box.boundary[axis] = boundary[axis] == "periodic" ? Boundary::periodic : Boundary::open;
  }
  return box;
}

void read_fields_to_show(const h5::Handle& group, hsize_t frame, Structure& part) {
  const auto read_row = [&](const std::string& name, size_t count, auto* values) {
    const h5::Series series(h5::open(group, name));
    if (series.values_per_row() != count) throw h5::Error(name + " has the wrong shape");
    series.read(frame, h5::native_type<std::remove_pointer_t<decltype(values)>>(), values);
  };
  read_row("position/time", 1, &part.time.emplace());
  part.force = read_vectors<double>(group, "force", frame, part.size());
  for (Vec3d& force : part.force) force = force * (1 / h5md_force_factor(part.units.value()));
  for (const std::filesystem::path dataset : h5::list_datasets(group)) {
    const std::string name = dataset.parent_path().string();
    if (dataset.filename() != "value" || name.starts_with("box/") ||
        h5::shape_of(h5::open(group, dataset)).size() != 2)
      continue;
    read_row(dataset, part.size(), part.other_fields.emplace_back(name, part.size()).second.data());
  }
}

/// The part must have its ids, in order. With several ranks, each gets some of the interactions, by key.
void read_connectivity(const h5::Handle& file, Structure& part, WorkShare share) {
  if (!h5::exists(file, "connectivity")) return;
  if (h5::exists(file, other_kinds_path)) {
    for (const std::string& name : h5::read_texts(h5::open(file, other_kinds_path))) {
      const h5::Shape shape = h5::shape_of(h5::open(file, BondPaths(name).members));
      if (shape.size() != 2 || shape[1] < 1 || shape[1] > BondedList::most_members)
        throw h5::Error(BondPaths(name).members + " has the wrong shape");
      entry_for(part.topology.others, name).arity = static_cast<int32_t>(shape[1]);
    }
  }
  for (size_t kind = 0; kind < part.topology.kind_count(); ++kind) {
    const BondPaths paths(part.topology.name_of(kind));
    if (!h5::exists(file, paths.members)) continue;
    BondedList& interactions = *part.topology.kinds()[kind];
    interactions.type_names = h5::read_texts(h5::open(file, paths.type_names));
    interactions.type = h5::read_dataset<int32_t>(h5::open(file, paths.types), share);
    for (int32_t& number : interactions.type) {
      if (number < 1 || number > std::ssize(interactions.type_names))
        throw h5::Error(paths.types + " has an unknown type");
      --number;
    }
    std::vector<int64_t> ids = h5::read_dataset<int64_t>(h5::open(file, paths.members), share);
    if (ids.size() != interactions.size() * interactions.arity)
      throw h5::Error(paths.members + " has the wrong shape");
    if (share.ranks > 1) interactions.keys = std::exchange(ids, {});
    interactions.members.reserve(ids.size());
    for (const int64_t id : ids) {
      const auto found = std::lower_bound(part.id.begin(), part.id.end(), id);
      if (found == part.id.end() || *found != id) throw h5::Error(paths.members + " has an unknown id");
      interactions.members.push_back(static_cast<int32_t>(found - part.id.begin()));
    }
  }
}

Structure read_frame(const std::filesystem::path& path, int64_t wanted, WorkShare share,
                     std::optional<UnitSystem> units) {
  const h5::Handle file = h5::open_file(path);
  if (!is_own_h5md(file)) return share_of_rows(read_foreign_frame(file, path.string(), wanted, units), share);
  const h5::Handle own = h5::open(file, "parameters/mote");
  if (h5::real_attribute(own, "layout_version", 1).front() > h5md_layout_version) {
    throw InputError(path.string() + " was written by a newer version of Mote");
  }
  const h5::Handle group = h5::open(file, "particles/trajectory");
  const auto frames = static_cast<int64_t>(count_own_frames(group));
  const hsize_t frame = frame_index(path.string(), wanted, frames);
  Structure part{.box = read_box(group, own, frame)};
  const h5::Series steps(h5::open(group, "position/step"));
  if (steps.values_per_row() != 1) throw h5::Error("position/step has the wrong shape");
  steps.read(frame, H5T_NATIVE_INT64, &part.step.emplace());
  const size_t count = h5::checked_size(h5::open(group, "id"));
  const auto read_constant = [&]<class T>(std::vector<T>& values, const std::string& name) {
    const h5::Handle dataset = h5::open(group, name);
    if (h5::shape_of(dataset) != h5::Shape{count}) throw h5::Error(name + " is not as Mote writes it");
    values = h5::read_dataset<T>(dataset, share);
  };
  read_constant(part.id, "id");
  read_constant(part.mass, "mass");
  read_constant(part.label, "species");
  for (int32_t& number : part.label) number = std::max(number, 0) - 1;
  if (h5::exists(group, "charge")) read_constant(part.charge, "charge");
  if (h5::exists(group, "molecule")) read_constant(part.molecule, "molecule");
  AtomNames::for_each_array([&](const char* name, auto array) {
    if (!h5::exists(group, name)) return;
    const h5::Handle dataset = h5::open(group, name);
    if (h5::shape_of(dataset) != h5::Shape{count})
      throw h5::Error(std::string(name) + " is not as Mote writes it");
    (part.names.*array).resize(part.id.size());
    h5::read_rows(dataset, h5::Run::of(share, count), type_for_names(name).id(), (part.names.*array).data());
  });
  part.position = read_vectors<double>(group, "position", frame, count, share);
  part.velocity = read_vectors<double>(group, "velocity", frame, count, share);
  if (part.box) part.image = read_vectors<int32_t>(group, "image", frame, count, share);
  const std::vector<std::string> deck = h5::read_texts(h5::open(own, "deck"));
  const auto is_mass = [](double mass) { return mass >= 0 && std::isfinite(mass); };
  if (deck.size() != 1 || (!part.id.empty() && part.id.front() < 0) ||
      !std::ranges::all_of(part.mass, is_mass) ||
      std::ranges::adjacent_find(part.id, std::greater_equal()) != part.id.end()) {
    throw h5::Error("its ids, species, masses or deck are not as Mote writes them");
  }
  if (!h5::exists(group, "velocity")) part.warnings.push_back(path.string() + " holds no velocities");
  const std::vector<std::string> note =
      h5::exists(own, "note") ? h5::read_texts(h5::open(own, "note")) : std::vector<std::string>();
  describe_own_structure(part, h5::read_texts(h5::open(own, "type_names")), deck.front(),
                         note.empty() ? "" : note.front());
  // The snapshots of a group may have none of the bonds that the deck constrains.
  if (note.empty() && !h5::exists(file, "connectivity")) part.note.constraints.reset();
  if (count == 0) throw h5::Error("it has no particles");
  read_connectivity(file, part, share);
  if (share.ranks == 1) read_fields_to_show(group, frame, part);
  return part;
}

/// A run may write to the file between two of HDF5's reads, which then do not fit together. So a failure
/// counts only if the file stays as it was.
template <class Work>
auto reading(const std::filesystem::path& path, const Work& work) {
  constexpr int most_attempts = 50;
  open_input(path);
  const auto stamp = [&] {
    std::error_code ignored;
    return std::pair(std::filesystem::last_write_time(path, ignored),
                     std::filesystem::file_size(path, ignored));
  };
  for (int attempt = 1;; ++attempt) {
    const auto before = stamp();
    try {
      return work();
    } catch (const h5::Error& error) {
      if (stamp() == before) std::this_thread::sleep_for(std::chrono::milliseconds(200));
      if (stamp() != before && attempt < most_attempts) continue;
      throw InputError(
          fmt::format("{} is damaged, or is not an H5MD trajectory: {}", path.string(), error.what()));
    }
  }
}

}  // namespace

bool is_h5md(const std::filesystem::path& path) {
  try {
    return h5::exists(h5::open_file(path), "h5md");
  } catch (const h5::Error&) {
    return false;
  }
}

Structure read_h5md_frame(const ReadRequest& request) {
  return reading(request.path, [&] {
    return read_frame(request.path, request.frame, request.lines.share(), request.units);
  });
}

int64_t count_h5md_frames(const std::filesystem::path& path) {
  return reading(path, [&] {
    const h5::Handle file = h5::open_file(path);
    return is_own_h5md(file) ? static_cast<int64_t>(count_own_frames(h5::open(file, "particles/trajectory")))
                             : count_foreign_frames(file, path.string());
  });
}

TrajectorySummary inspect_h5md(const std::filesystem::path& path) {
  return reading(path, [&] { return inspect(path); });
}

}  // namespace mote
