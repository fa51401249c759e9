
#include <algorithm>
#include <map>

#include "io/formats/common/file_format.hpp"
#include "io/formats/common/hdf5.hpp"
#include "io/formats/common/note_text.hpp"
#include "io/formats/h5md/h5md.hpp"
#include "io/formats/h5md/h5md_names.hpp"
#include "io/support/output_file.hpp"
#include "io/version.hpp"
#include "sim/base/names.hpp"
#include "sim/model/leader_output.hpp"

namespace mote {
namespace {

static_assert(sizeof(Vec3d) == 3 * sizeof(double) && sizeof(Vec3i) == 3 * sizeof(int32_t));

void set_version(const h5::Handle& object, int32_t major, int32_t minor) {
  const std::array<int32_t, 2> numbers = {major, minor};
  h5::set_attribute(object, "version", {2}, H5T_NATIVE_INT32, numbers.data());
}

/// MDAnalysis rejects a file that names any unit it does not know, so the other systems name none.
bool has_named_units(UnitSystem units) { return units == UnitSystem::metal || units == UnitSystem::real; }

void write_metadata(const h5::Handle& file, const RunDescription& run) {
  const h5::Handle h5md = h5::create_group(file, "h5md");
  set_version(h5md, 1, 1);
  h5::set_fixed_text_attribute(h5::create_group(h5md, "author"), "name", "N/A");
  const h5::Handle creator = h5::create_group(h5md, "creator");
  h5::set_fixed_text_attribute(creator, "name", "mote");
  h5::set_fixed_text_attribute(creator, "version", version);
  if (has_named_units(run.units)) {
    const h5::Handle units = h5::create_group(h5md, "modules/units");
    set_version(units, 1, 0);
    h5::set_fixed_text_attribute(units, "system", "SI");
  }

  const h5::Handle own = h5::create_group(file, "parameters/mote");
  h5::set_attribute(own, "layout_version", {}, H5T_NATIVE_INT32, &h5md_layout_version);
  h5::set_attribute(own, "box_origin", {3}, H5T_NATIVE_DOUBLE, &run.system.state.box.origin);
  h5::write_dataset(own, "deck", run.resolved_deck);
  h5::write_dataset(own, "note", note_text(note_beside_box(run.system)));
  h5::write_dataset(own, "type_names", run.system.type_names);
}

h5::Run rows_of(const System& piece) { return {static_cast<hsize_t>(piece.id_range.first), piece.id.size()}; }

void write_constants(const h5::Handle& group, const System& system) {
  for_each_piece(system, {}, [&](const System& piece, const State& /*state*/) {
    const auto write = [&]<class T>(const std::string& name, const std::vector<T>& values,
                                    hid_t type = H5I_INVALID_HID) {
      if (values.empty()) return;
      if (type == H5I_INVALID_HID) type = h5::native_type<T>();
      if (piece.id_range.first == 0)
        h5::create_dataset(group, name, {static_cast<hsize_t>(system.total())}, type);
      h5::write_rows(h5::open(group, name), rows_of(piece), type, values.data());
    };
    std::vector<int32_t> species = piece.type;
    for (int32_t& number : species) ++number;
    write("id", piece.id);
    write("species", species);
    write("mass", piece.mass);
    write("charge", piece.charge);
    write("molecule", piece.molecule);
    AtomNames::for_each_array(
        [&](const char* name, auto array) { write(name, piece.names.*array, type_for_names(name).id()); });
  });
  const h5::Handle box = h5::create_group(group, "box");
  constexpr int32_t dimension = 3;
  h5::set_attribute(box, "dimension", {}, H5T_NATIVE_INT32, &dimension);
  const auto boundary = [&](int axis) { return system.state.box.periodic(axis) ? "periodic" : "none"; };
  h5::set_fixed_text_attribute(box, "boundary",
                               std::vector<std::string>{boundary(0), boundary(1), boundary(2)});
}

/// The group of particles must exist. The extents of the new datasets are added to `frozen`.
void write_connectivity(const h5::Handle& file, const System& system, std::vector<Extent>& frozen) {
  if (system.topology.empty()) return;
  h5::create_group(file, "connectivity");
  std::vector<std::string> others;
  hobj_ref_t particles = 0;
  h5::check(H5Rcreate(&particles, file.id(), "particles/trajectory", H5R_OBJECT, -1));
  for (size_t kind = 0; kind < system.topology.kind_count(); ++kind) {
    const BondedList& interactions = *system.topology.kinds()[kind];
    if (interactions.total() == 0) continue;
    const BondPaths paths(system.topology.name_of(kind));
    const h5::Handle members = h5::create_dataset(
        file, paths.members, {interactions.total(), static_cast<hsize_t>(interactions.arity)},
        H5T_NATIVE_INT64);
    h5::set_attribute(members, "particles_group", {}, H5T_STD_REF_OBJ, &particles);
    const h5::Handle types = h5::create_dataset(file, paths.types, {interactions.total()}, H5T_NATIVE_INT32);
    for_interactions_of_each_piece(
        system, kind, [&](const System& piece, const BondedList& own, size_t before) {
          std::vector<int64_t> ids(own.members.size());
          std::ranges::transform(own.members, ids.begin(), [&](int32_t tag) { return piece.id[tag]; });
          std::vector<int32_t> numbers = own.type;
          for (int32_t& number : numbers) ++number;
          h5::write_rows(members, {before, own.size()}, H5T_NATIVE_INT64, ids.data());
          h5::write_rows(types, {before, own.size()}, H5T_NATIVE_INT32, numbers.data());
        });
    frozen.push_back(h5::extent_of(members));
    frozen.push_back(h5::extent_of(types));
    h5::write_dataset(file, paths.type_names, interactions.type_names);
    if (kind >= usual_bonded_kinds.size()) others.push_back(system.topology.name_of(kind));
  }
  if (!others.empty()) h5::write_dataset(file, other_kinds_path, others);
}

/// A lengthened run has a new deck, and may have a new note.
void update_own_text(const h5::Handle& file, const char* name, const std::string& text) {
  const h5::Handle own = h5::open(file, "parameters/mote");
  if (h5::exists(own, name)) {
    if (h5::read_texts(h5::open(own, name)) == std::vector{text}) return;
    h5::check(H5Ldelete(own.id(), name, H5P_DEFAULT));
  }
  h5::write_dataset(own, name, text);
}

}  // namespace

struct H5mdWriter::File {
  const System& system;
  UnitSystem units;
  bool is_new;
  h5::Handle handle, group;
  h5::Series step, time, position;
  std::optional<h5::Series> image, velocity, force, energy, edges, offset;
  std::map<std::string, h5::Series> fields;
  hid_t real = H5I_INVALID_HID;
  Rollback rollback;
  size_t unsynced_particles = 0;
  std::vector<Vec3d> vectors;
  std::vector<Vec3i> images;

  File(const std::filesystem::path& path, const RunDescription& run, const SnapshotsConfig& contents,
       const Archive* checkpoint)
      : system(run.system),
        units(run.units),
        is_new(checkpoint == nullptr),
        handle(is_new ? h5::create_file(path) : h5::open_file(path, h5::Access::write)) {
    if (is_new) {
      write_metadata(handle, run);
      group = h5::create_group(handle, "particles/trajectory");
      write_constants(group, system);
      for (const std::string& name : h5::list_datasets(group))
        rollback.frozen.push_back(h5::extent_of(h5::open(group, name)));
      write_connectivity(handle, system, rollback.frozen);
      h5::create_group(group, "position");
    } else {
      update_own_text(handle, "deck", run.resolved_deck);
      update_own_text(handle, "note", note_text(note_beside_box(system)));
      group = h5::open(handle, "particles/trajectory");
      rollback = Rollback::in(*checkpoint, path);
    }
    open_elements(contents);
    h5::flush(handle);
  }

  void open_elements(const SnapshotsConfig& contents) {
    real = contents.precision == SnapshotPrecision::float32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
    const auto count = static_cast<hsize_t>(system.total());
    const std::string time_unit(units_of(units).time_name);
    const bool metal = units == UnitSystem::metal;
    step = series("position/step", {}, H5T_NATIVE_INT64, "");
    time = series("position/time", {}, H5T_NATIVE_DOUBLE, time_unit);
    position = series("position/value", {count, 3}, real, "Angstrom");
    if (system.state.box.any_periodic()) image = element("image", {count, 3}, H5T_NATIVE_INT32, "");
    if (system.has_box) edges = element("box/edges", {3, 3}, H5T_NATIVE_DOUBLE, "Angstrom");
    // A run that is resumed from an earlier version has no offsets to go on from.
    if (system.has_box && (is_new || h5::exists(group, "box/offset")))
      offset = element("box/offset", {3}, H5T_NATIVE_DOUBLE, "Angstrom");
    if (contents.has(SnapshotField::velocity)) {
      velocity = element("velocity", {count, 3}, real, "Angstrom " + time_unit + "-1");
    }
    if (contents.has(SnapshotField::force)) {
      force = element("force", {count, 3}, real, metal ? "kJ mol-1 Angstrom-1" : "kcal mol-1 Angstrom-1");
    }
    if (contents.has(SnapshotField::energy)) {
      energy = element("energy", {count}, real, metal ? "eV" : "kcal mol-1");
    }
  }

  h5::Series series(const std::string& path, const h5::Shape& row, hid_t type,
                    const std::string& unit) const {
    if (h5::exists(group, path)) return h5::Series(h5::open(group, path));
    h5::Series made(group, path, row, type);
    if (has_named_units(units) && !unit.empty()) h5::set_attribute(made.dataset(), "unit", unit);
    return made;
  }

  h5::Series element(const std::string& name, const h5::Shape& row, hid_t type,
                     const std::string& unit) const {
    if (!h5::exists(group, name)) {
      const h5::Handle element = h5::create_group(group, name);
      h5::link(step.dataset(), element, "step");
      h5::link(time.dataset(), element, "time");
    }
    return series(name + "/value", row, type, unit);
  }

  void write_piece(const System& piece, const State& state) {
    const size_t count = piece.size();
    const auto write = [&](h5::Series& target, hid_t type, const void* values) {
      if (piece.id_range.first == 0) target.add_row();
      target.write(type, values, rows_of(piece));
      if (piece.id_range.first + piece.size() == piece.total()) freeze_new_chunks(target);
    };
    if (image) {
      images.resize(count);
      vectors.resize(count);
      for (size_t i = 0; i < count; ++i) {
        images[i] = state.box.image_of(state.position[i]);
        vectors[i] = state.position[i] - state.box.shift(images[i]);
      }
      write(*image, H5T_NATIVE_INT32, images.data());
    }
    write(position, H5T_NATIVE_DOUBLE, image ? vectors.data() : state.position.data());
    if (velocity) write(*velocity, H5T_NATIVE_DOUBLE, state.velocity.data());
    if (force) {
      vectors.resize(count);
      const double unit = units_of(units).mv2_to_energy * h5md_force_factor(units);
      for (size_t i = 0; i < count; ++i) vectors[i] = state.acceleration[i] * (piece.mass[i] * unit);
      write(*force, H5T_NATIVE_DOUBLE, vectors.data());
    }
    if (energy) write(*energy, H5T_NATIVE_DOUBLE, state.energy.data());
    for (const auto& [name, values] : state.fields) {
      if (!fields.contains(name))
        fields.emplace(name, element(name, {static_cast<hsize_t>(piece.total())}, real, ""));
      write(fields.at(name), H5T_NATIVE_DOUBLE, values.data());
    }
  }

  void freeze_new_chunks(const h5::Series& target) {
    for (const Extent chunk : target.new_chunks()) {
      rollback.frozen.push_back(chunk);
      // A chunk fills from its start, which so holds at least a float for each of this row's particles.
      if (&target == &position)
        rollback.witness = {chunk.offset, std::min<int64_t>(system.total(), 1024) * 4};
    }
  }

  void append(const State& state) {
    for_each_piece(system, state, [&](const System& piece, const State& own) { write_piece(piece, own); });
    if (offset) offset->append(H5T_NATIVE_DOUBLE, &state.box.origin);
    const std::array<Vec3d, 3> rows = {state.box.edge(0), state.box.edge(1), state.box.edge(2)};
    if (edges) edges->append(H5T_NATIVE_DOUBLE, rows.data());
    step.append(H5T_NATIVE_INT64, &state.step);
    time.append(H5T_NATIVE_DOUBLE, &state.time);
    h5::flush(handle);
  }
};

H5mdWriter::H5mdWriter(std::filesystem::path path, const RunDescription& run, const SnapshotsConfig& contents,
                       const Archive* checkpoint)
    : path_(std::move(path)) {
  h5::writing(path_, [&] { file_ = std::make_unique<File>(path_, run, contents, checkpoint); });
}

void H5mdWriter::save(Archive& checkpoint) const { file_->rollback.save(checkpoint, path_); }

H5mdWriter::~H5mdWriter() = default;

h5::Handle type_for_names(std::string_view array) {
  if (array == "residue_number" || array == "resid") return h5::Handle(H5Tcopy(H5T_NATIVE_INT64));
  h5::Handle text(H5Tcopy(H5T_C_S1));
  h5::check(H5Tset_size(text.id(), sizeof(int64_t)));
  h5::check(H5Tset_strpad(text.id(), H5T_STR_NULLPAD));
  return text;
}

void H5mdWriter::append(const State& state) {
  h5::writing(path_, [&] { file_->append(state); });
  // Syncing as the file grows, on the writer's own thread, leaves little for a checkpoint to wait for.
  constexpr size_t particles_between_syncs = 1 << 20;
  file_->unsynced_particles += file_->system.total();
  if (file_->unsynced_particles < particles_between_syncs) return;
  sync_to_disk(path_);
  file_->unsynced_particles = 0;
}

void H5mdWriter::close() {
  h5::writing(path_, [&] { h5::flush(file_->handle); });
  file_.reset();
}

static void write_h5md_file(const std::filesystem::path& path, const RunDescription& run,
                            const SnapshotsConfig& contents, const State& first, const NextState& next) {
  replace_file(path, [&](const std::filesystem::path& partial) {
    H5mdWriter writer(partial, run, contents);
    for (const State* state = &first; state != nullptr; state = next()) writer.append(*state);
    writer.close();
  });
}

void add_h5md_format(FileFormats& formats) {
  formats.push_back(
      {.name = "h5md",
       .title = "H5MD trajectory",
       .extensions = std::vector<std::string>{".h5md"},
       .contents = std::vector{FileFormat::bonds, FileFormat::charges, FileFormat::molecules,
                               FileFormat::residues, FileFormat::box, FileFormat::extra_columns},
       .can_be_divided = true,
       .names_elements = true,
       .is_in_nanometres = false,
       .is_ours = [](const std::filesystem::path& /*path*/,
                     std::string_view start) { return start.starts_with("\x89HDF"); },
       .read = read_h5md_frame,
       .write_binary = write_h5md_file,
       .count_frames = count_h5md_frames,
       .recognizes =
           [](const std::filesystem::path& path, std::string_view /*start*/) {
             return h5::starts_as_hdf5(path) &&
                    (same_name(path.extension().string(), ".h5md") || is_h5md(path));
           }});
}

}  // namespace mote
