#include <fmt/format.h>

#include <map>

#include "io/deck/stored_deck.hpp"
#include "io/formats/common/file_format.hpp"
#include "io/formats/common/hdf5.hpp"
#include "io/formats/common/note_text.hpp"
#include "io/formats/gadget/gadget.hpp"
#include "io/support/output_file.hpp"
#include "io/version.hpp"
#include "sim/base/names.hpp"
#include "sim/structure/type_table.hpp"

namespace mote {
namespace {

/// Readers expect densities and temperatures of PartType0, so no name leads there.
size_t part_type_by_name(const std::string& name, bool is_comoving) {
  // A zoom keeps its heavier dark matter in these.
  for (const size_t type : {2, 3}) {
    if (is_comoving && same_name(name, name_of_part_type(type))) return type;
  }
  static const std::map<std::string, size_t> known = {{"gas", 2},      {"disc", 4}, {"disk", 4},
                                                      {"bulge", 4},    {"star", 4}, {"stars", 4},
                                                      {"boundary", 5}, {"bh", 5},   {"black_hole", 5}};
  const auto found = known.find(lowercase(name));
  return found == known.end() ? 1 : found->second;
}

/// Dividing by the stored unit of mass rounds, so the mass in the deck's units is kept beside it.
bool keeps_exact_masses(const SnapshotsConfig& contents, UnitSystem units) {
  return gadget_mass_unit(units) != 1 && contents.precision == SnapshotPrecision::float64;
}

void set_gadget_number(const h5::Handle& object, const std::string& name, double value) {
  h5::set_attribute(object, name, {}, H5T_NATIVE_DOUBLE, &value);
}

/// A comoving snapshot follows Gadget: its lengths are comoving and over h, its masses are over h, and its
/// velocities are the peculiar ones over the root of the scale factor. Its bodies are inside the box.
struct ComovingFrame {
  CosmologyConfig cosmology;  ///< With the snapshot's redshift.
  double h;                   ///< Reduced units have no factors of it.
  Vec3d box_size;

  double scale_factor() const { return 1 / (1 + cosmology.redshift); }
};

Named<double> header_numbers(double time, const std::optional<ComovingFrame>& frame) {
  if (!frame)
    return {{"Time", time}, {"Redshift", 0},    {"BoxSize", 0},
            {"Omega0", 0},  {"OmegaLambda", 0}, {"HubbleParam", 1}};
  const CosmologyConfig& own = frame->cosmology;
  return {{"Time", frame->scale_factor()},
          {"Redshift", own.redshift},
          {"BoxSize", frame->h * std::max({frame->box_size.x, frame->box_size.y, frame->box_size.z})},
          {"Omega0", own.omega_m},
          // yt takes a file for cosmological only if this is not zero.
          {"OmegaLambda", own.omega_lambda == 0 ? 1e-30 : own.omega_lambda.value()},
          {"HubbleParam", own.h},
          {"w_0", own.w0},
          {"w_a", own.wa},
          {"ComovingIntegrationOn", 1}};
}

void write_gadget_header(const h5::Handle& file, std::span<const GadgetWriter::Family> families,
                         const GadgetUnits& units, double time, const std::optional<ComovingFrame>& frame) {
  const h5::Handle header = h5::create_group(file, "Header");
  constexpr size_t types = GadgetWriter::part_types;
  std::array<uint32_t, types> counts{};
  for (size_t type = 0; type < types; ++type) counts[type] = static_cast<uint32_t>(families[type].id.size());
  h5::set_attribute(header, "NumPart_ThisFile", {types}, H5T_NATIVE_UINT32, counts.data());
  h5::set_attribute(header, "NumPart_Total", {types}, H5T_NATIVE_UINT32, counts.data());
  h5::set_attribute(header, "NumPart_Total_HighWord", {types}, H5T_NATIVE_UINT32,
                    std::array<uint32_t, types>{}.data());
  h5::set_attribute(header, "MassTable", {types}, H5T_NATIVE_DOUBLE, std::array<double, types>{}.data());
  constexpr int32_t files = 1;
  h5::set_attribute(header, "NumFilesPerSnapshot", {}, H5T_NATIVE_INT32, &files);
  for (const auto& [name, value] : header_numbers(time, frame)) set_gadget_number(header, name, value);
  set_gadget_number(header, "Time_GYR", time * units.time() / (1e9 * si::year));
  h5::set_fixed_text_attribute(header, "Code", "Mote");

  const h5::Handle group = h5::create_group(file, "Units");
  set_gadget_number(group, "UnitLength_in_cm", units.length);
  set_gadget_number(group, "UnitMass_in_g", units.mass);
  set_gadget_number(group, "UnitVelocity_in_cm_per_s", units.velocity);
  set_gadget_number(group, "UnitTime_in_s", units.time());
}

/// Gadget's own BoxSize describes only a periodic cube at the origin.
void write_gadget_box(const h5::Handle& own, const Box& box) {
  const std::array<Vec3d, 3> edges = {box.edge(0), box.edge(1), box.edge(2)};
  const Vec3i periodic = Vec3<bool>{box.periodic(0), box.periodic(1), box.periodic(2)}.as<int32_t>();
  h5::set_attribute(own, "box_origin", {3}, H5T_NATIVE_DOUBLE, &box.origin);
  h5::set_attribute(own, "box_edges", {3, 3}, H5T_NATIVE_DOUBLE, edges.data());
  h5::set_attribute(own, "box_periodic", {3}, H5T_NATIVE_INT32, &periodic);
}

/// Writes the datasets of one PartType group.
class PartTypeWriter {
 public:
  PartTypeWriter(h5::Handle group, const GadgetWriter::Family& family, const SnapshotsConfig& contents,
                 const std::optional<ComovingFrame>& frame)
      : group_(std::move(group)), family_(family), contents_(contents), frame_(frame) {}

  void write(const State& state, UnitSystem system, const GadgetUnits& cgs) const {
    const double speed2 = cgs.velocity * cgs.velocity;
    const double mass_unit = gadget_mass_unit(system);
    reals("Coordinates", positions(state), {"Position in U_L [cm]", cgs.length, 1, -1});
    if (contents_.has(SnapshotField::velocity))
      reals("Velocities", of_family(state.velocity), {"Velocity in U_V [cm/s]", cgs.velocity, 0.5},
            Scaling::physical);
    if (contents_.has(SnapshotField::force)) {
      reals("Acceleration", of_family(state.acceleration),
            {"Acceleration in U_V^2 U_L^-1 [cm/s^2]", speed2 / cgs.length, 0, 1}, Scaling::physical);
    }
    if (contents_.has(SnapshotField::energy)) {
      reals("Energy", divided(of_family(state.energy), mass_unit * units_of(system).mv2_to_energy),
            {"Share of the potential energy in U_M U_V^2 [erg]", cgs.mass * speed2, 1, -1},
            Scaling::physical);
    }
    for (const auto& [name, values] : state.fields)
      reals(std::string(gadget_field_prefix) + name, of_family(values), {"In the units of the deck"});
    reals("Masses", divided(family_.mass, mass_unit), {"Mass in U_M [g]", cgs.mass, 0, -1},
          Scaling::physical);
    describe(
        h5::write_dataset(group_, "ParticleIDs", {family_.id.size()}, H5T_NATIVE_UINT64, family_.id.data()),
        {"Identifier"});
    describe(h5::write_dataset(group_, "MoteType", family_.type), {"Index into type_names, from 0"});
    if (keeps_exact_masses(contents_, system) && !frame_)
      reals("MoteMass", family_.mass, {"Mass in SOLAR_MASS [g]", cgs.mass / mass_unit});
    if (!family_.radius.empty())
      reals("MoteRadius", divided(family_.radius, frame_ ? 1 / frame_->h : 1),
            {"Radius in U_L [cm]", cgs.length, 1, -1});
  }

 private:
  /// In a comoving snapshot, these powers of the scale factor and of h make a stored number physical.
  struct Meaning {
    std::string description;
    double in_cgs = 1;
    double of_a = 0, of_h = 0;
  };

  enum class Scaling { stored, physical };

  bool is_single() const { return contents_.precision == SnapshotPrecision::float32; }

  template <class T>
  std::vector<T> of_family(const std::vector<T>& by_tag) const {
    std::vector<T> values;
    values.reserve(family_.tag.size());
    for (const int32_t tag : family_.tag) values.push_back(by_tag.at(tag));
    return values;
  }

  std::vector<Vec3d> positions(const State& state) const {
    std::vector<Vec3d> values = of_family(state.position);
    if (!frame_) return values;
    const Vec3d size = frame_->box_size * frame_->h;
    for (Vec3d& at : values) {
      for (int axis = 0; axis < 3; ++axis) {
        const double stored = at[axis] * frame_->h;
        const double inside = stored - size[axis] * std::floor(stored / size[axis]);
        // Rounding must not put a body on the far face, or just outside the near one.
        at[axis] =
            inside > 0 && (is_single() ? static_cast<float>(inside) : inside) < size[axis] ? inside : 0;
      }
    }
    return values;
  }

  static std::vector<double> divided(std::vector<double> values, double unit) {
    for (double& value : values) value /= unit;
    return values;
  }

  template <class T>
  void reals(const std::string& name, std::vector<T> values, const Meaning& meaning,
             Scaling given = Scaling::stored) const {
    if (frame_ && given == Scaling::physical) {
      const double factor =
          std::pow(frame_->scale_factor(), -meaning.of_a) * std::pow(frame_->h, -meaning.of_h);
      for (T& value : values) value = value * factor;
    }
    h5::Shape shape = {values.size()};
    if (std::is_same_v<T, Vec3d>) shape.push_back(3);
    describe(h5::write_dataset(group_, name, shape, H5T_NATIVE_DOUBLE, values.data(),
                               is_single() ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE),
             meaning);
  }

  /// pynbody takes a dataset's units from the symbols in its description.
  void describe(const h5::Handle& dataset, const Meaning& meaning) const {
    h5::set_fixed_text_attribute(dataset, "VarDescription", meaning.description);
    set_gadget_number(dataset, "CGSConversionFactor", meaning.in_cgs);
    set_gadget_number(dataset, "aexp-scale-exponent", frame_ ? meaning.of_a : 0);
    set_gadget_number(dataset, "h-scale-exponent", frame_ ? meaning.of_h : 0);
  }

  h5::Handle group_;
  const GadgetWriter::Family& family_;
  const SnapshotsConfig& contents_;
  const std::optional<ComovingFrame>& frame_;
};

}  // namespace

GadgetWriter::GadgetWriter(const RunDescription& run, SnapshotsConfig contents)
    : units_(run.units),
      has_box_(run.system.has_box),
      deck_(run.resolved_deck),
      note_(note_text(note_beside_box(run.system))),
      contents_(std::move(contents)) {
  const Config config = config_in_file(deck_);
  const double constant = config.gravitational_constant().value_or(1);
  stored_units_ = gadget_units_of(units_, constant > 0 ? constant : 1);
  declared_types_ = config.types;
  if (run.system.note.is_comoving && !config.cosmology)
    throw InputError(
        "these bodies are comoving, and their file has lost the cosmology that a Gadget header needs");
  cosmology_ = config.cosmology;
  change_system(run.system);
}

void GadgetWriter::change_system(const System& system) {
  type_names_ = system.type_names;
  std::vector<size_t> part_type(type_names_.size());
  std::ranges::transform(type_names_, part_type.begin(), [&](const std::string& name) {
    return part_type_by_name(name, cosmology_.has_value());
  });
  for (const auto& [name, type] : declared_types_) {
    if (type.gadget) part_type[find_type(system, name)] = *type.gadget;
  }
  families_ = {};
  for (int32_t tag = 0; tag < system.size(); ++tag) {
    Family& family = families_.at(part_type[system.type[tag]]);
    family.tag.push_back(tag);
    family.type.push_back(system.type[tag]);
    family.id.push_back(system.id[tag]);
    family.mass.push_back(system.mass[tag]);
    if (!system.radius.empty()) family.radius.push_back(system.radius[tag]);
  }
}

void GadgetWriter::write(const std::filesystem::path& path, const State& state) const {
  std::optional<ComovingFrame> frame;
  Box box = state.box;
  if (cosmology_) {
    frame = {*cosmology_, units_of(units_).si ? cosmology_->h : 1, box.size};
    frame->cosmology.redshift = Background(*cosmology_, units_of(units_)).redshift_at(state.time);
    box = {.size = box.size * frame->h, .boundary = box.boundary};
  }
  const auto fill = [&](const std::filesystem::path& partial) {
    const h5::Handle file = h5::create_file(partial);
    write_gadget_header(file, families_, stored_units_, state.time, frame);
    const h5::Handle own = h5::create_group(file, "Mote");
    h5::set_attribute(own, "layout_version", {}, H5T_NATIVE_INT32, &gadget_layout_version);
    h5::set_attribute(own, "version", version);
    h5::set_attribute(own, "note", note_);
    h5::set_attribute(own, "step", {}, H5T_NATIVE_INT64, &state.step);
    if (has_box_) write_gadget_box(own, box);
    h5::write_dataset(own, "deck", deck_);
    h5::write_dataset(own, "type_names", type_names_);
    for (size_t type = 0; type < part_types; ++type) {
      if (families_[type].id.empty()) continue;
      PartTypeWriter(h5::create_group(file, fmt::format("PartType{}", type)), families_[type], contents_,
                     frame)
          .write(state, units_, stored_units_);
    }
    h5::flush(file);
  };
  h5::writing(path, [&] { replace_file(path, fill); });
}

double gadget_snapshot_bytes(const SnapshotsConfig& contents, const System& system, UnitSystem units) {
  constexpr double metadata = 16e3;
  const double real = contents.precision == SnapshotPrecision::float32 ? sizeof(float) : sizeof(double);
  const int reals = 4 + contents.reals_beside_position() + (keeps_exact_masses(contents, units) ? 1 : 0) +
                    (system.radius.empty() ? 0 : 1);
  return metadata + system.size() * (reals * real + sizeof(int64_t) + sizeof(int32_t));
}

void add_gadget_format(FileFormats& formats) {
  formats.push_back(
      {.name = "gadget",
       .title = "Gadget file",
       .extensions = std::vector<std::string>{".hdf5"},
       .contents = std::vector{FileFormat::radii, FileFormat::box, FileFormat::extra_columns},
       .can_be_divided = false,
       .names_elements = false,
       .is_in_nanometres = false,
       .is_ours =
           [](const std::filesystem::path& path, std::string_view start) {
             return start.starts_with("\x89HDF") && !is_foreign_snapshot(path);
           },
       .read =
           [](const ReadRequest& request) {
             return read_gadget(request.path, request.units, request.lengths).bodies;
           },
       .write_binary = [](const std::filesystem::path& path, const RunDescription& run,
                          const SnapshotsConfig& contents, const State& state,
                          const NextState& /*next*/) { GadgetWriter(run, contents).write(path, state); },
       // Any HDF5 file that no earlier format has recognized is taken for a snapshot.
       .recognizes =
           [](const std::filesystem::path& path, std::string_view /*start*/) {
             return is_gadget_binary(path) || h5::starts_as_hdf5(path);
           },
       .stated_cosmology = cosmology_in_gadget});
}

}  // namespace mote
