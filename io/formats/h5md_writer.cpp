#include <fmt/core.h>

#include "io/formats/h5md.hpp"
#include "io/formats/hdf5.hpp"
#include "io/version.hpp"
#include "kernels/core/errors.hpp"

namespace mote {
namespace {

static_assert(sizeof(Vec3d) == 3 * sizeof(double) && sizeof(Vec3i) == 3 * sizeof(int32_t));

template <class Work>
void writing(const std::filesystem::path& path, const Work& work) {
  try {
    work();
  } catch (const h5::Error& error) {
    throw RunError(fmt::format("cannot write {}: {}", path.string(), error.what()));
  }
}

void set_version(const h5::Handle& object, int32_t major, int32_t minor) {
  const std::array<int32_t, 2> numbers = {major, minor};
  h5::set_attribute(object, "version", {2}, H5T_NATIVE_INT32, numbers.data());
}

/// MDAnalysis rejects a file that names any unit it does not know, so the other systems name none.
bool has_named_units(UnitSystem units) { return units == UnitSystem::metal || units == UnitSystem::real; }

void write_metadata(const h5::Handle& file, const RunDescription& run) {
  const h5::Handle h5md = h5::create_group(file, "h5md");
  set_version(h5md, 1, 1);
  h5::set_attribute(h5::create_group(h5md, "author"), "name", "N/A");
  const h5::Handle creator = h5::create_group(h5md, "creator");
  h5::set_attribute(creator, "name", "mote");
  h5::set_attribute(creator, "version", version);
  if (has_named_units(run.units)) set_version(h5::create_group(h5md, "modules/units"), 1, 0);

  const h5::Handle own = h5::create_group(file, "parameters/mote");
  h5::set_attribute(own, "layout_version", {}, H5T_NATIVE_INT32, &h5md_layout_version);
  h5::set_attribute(own, "box_origin", {3}, H5T_NATIVE_DOUBLE, &run.system.state.box.origin);
  h5::write_dataset(own, "deck", run.resolved_deck);
  h5::write_dataset(own, "type_names", run.system.type_names);
}

}  // namespace

struct H5mdWriter::File {
  h5::Handle handle;
  h5::Series step, time, position, velocity, image, edges;
  bool has_box = false;
  bool has_images = false;

  File(const std::filesystem::path& path, const RunDescription& run)
      : handle(h5::create_file(path)),
        has_box(run.system.has_box),
        has_images(run.system.state.box.any_periodic()) {
    write_metadata(handle, run);
    const h5::Handle group = h5::create_group(handle, "particles/trajectory");
    const System& system = run.system;
    std::vector<int32_t> species = system.type;
    for (int32_t& number : species) ++number;
    h5::write_dataset(group, "id", system.id);
    h5::write_dataset(group, "species", species);
    h5::write_dataset(group, "mass", system.mass);

    const h5::Handle box = h5::create_group(group, "box");
    constexpr int32_t dimension = 3;
    h5::set_attribute(box, "dimension", {}, H5T_NATIVE_INT32, &dimension);
    const auto boundary = [&](int axis) { return system.state.box.periodic(axis) ? "periodic" : "none"; };
    h5::set_attribute(box, "boundary", std::vector<std::string>{boundary(0), boundary(1), boundary(2)});

    const h5::Shape vectors = {static_cast<hsize_t>(system.size()), 3};
    const h5::Handle first = h5::create_group(group, "position");
    step = h5::Series(first, "step", {}, H5T_NATIVE_INT64);
    time = h5::Series(first, "time", {}, H5T_NATIVE_DOUBLE);
    position = h5::Series(first, "value", vectors, H5T_NATIVE_DOUBLE);
    velocity = element(group, "velocity", vectors, H5T_NATIVE_DOUBLE);
    if (has_images) image = element(group, "image", vectors, H5T_NATIVE_INT32);
    if (has_box) edges = element(box, "edges", {3, 3}, H5T_NATIVE_DOUBLE);
    if (has_named_units(run.units)) name_units(std::string(units_of(run.units).time_name));
    h5::flush(handle);
  }

  h5::Series element(const h5::Handle& parent, const std::string& name, const h5::Shape& row,
                     hid_t type) const {
    const h5::Handle group = h5::create_group(parent, name);
    h5::link(step.dataset(), group, "step");
    h5::link(time.dataset(), group, "time");
    return {group, "value", row, type};
  }

  void name_units(const std::string& time_unit) const {
    h5::set_attribute(time.dataset(), "unit", time_unit);
    h5::set_attribute(position.dataset(), "unit", "Angstrom");
    h5::set_attribute(velocity.dataset(), "unit", "Angstrom " + time_unit + "-1");
    if (has_box) h5::set_attribute(edges.dataset(), "unit", "Angstrom");
  }

  void append(const State& state) {
    if (has_images) {
      std::vector<Vec3i> images(state.position.size());
      std::vector<Vec3d> wrapped(state.position.size());
      for (size_t i = 0; i < wrapped.size(); ++i) {
        images[i] = state.box.image_of(state.position[i]);
        wrapped[i] = state.position[i] - state.box.shift(images[i]);
      }
      position.append(H5T_NATIVE_DOUBLE, wrapped.data());
      image.append(H5T_NATIVE_INT32, images.data());
    } else {
      position.append(H5T_NATIVE_DOUBLE, state.position.data());
    }
    velocity.append(H5T_NATIVE_DOUBLE, state.velocity.data());
    const std::array<Vec3d, 3> rows = {state.box.edge(0), state.box.edge(1), state.box.edge(2)};
    if (has_box) edges.append(H5T_NATIVE_DOUBLE, rows.data());
    step.append(H5T_NATIVE_INT64, &state.step);
    time.append(H5T_NATIVE_DOUBLE, &state.time);
    h5::flush(handle);
  }
};

H5mdWriter::H5mdWriter(std::filesystem::path path, const RunDescription& run) : path_(std::move(path)) {
  writing(path_, [&] { file_ = std::make_unique<File>(path_, run); });
}

H5mdWriter::~H5mdWriter() = default;

void H5mdWriter::append(const State& state) {
  writing(path_, [&] { file_->append(state); });
}

void H5mdWriter::close() {
  writing(path_, [&] { h5::flush(file_->handle); });
  file_.reset();
}

}  // namespace mote
