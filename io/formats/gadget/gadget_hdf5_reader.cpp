#include <fmt/format.h>

#include <algorithm>

#include "io/deck/stored_deck.hpp"
#include "io/formats/common/cell.hpp"
#include "io/formats/common/hdf5.hpp"
#include "io/formats/common/stated_units.hpp"
#include "io/formats/gadget/gadget.hpp"
#include "io/formats/gadget/gadget_file.hpp"
#include "kernels/core/errors.hpp"
#include "sim/structure/file_units.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

/// The dialects keep the same facts under different names, and in different groups.
std::optional<double> find_gadget_setting(const h5::Handle& file, std::initializer_list<const char*> names) {
  for (const char* place : {"Units", "Header", "Parameters", "Cosmology"}) {
    if (!h5::exists(file, place)) continue;
    const h5::Handle group = h5::open(file, place);
    for (const char* name : names) {
      if (!h5::has_attribute(group, name)) continue;
      if (!h5::is_text_attribute(group, name)) return h5::real_attribute(group, name, 1).front();
      throw InputError(
          fmt::format("the attribute '{}' of /{} is stored as text, and must be a number", name, place));
    }
  }
  return std::nullopt;
}

std::optional<GadgetUnits> find_gadget_units(const h5::Handle& file) {
  const auto length =
      find_gadget_setting(file, {"UnitLength_in_cm", "UnitLength_In_CGS", "Unit length in cgs (U_L)"});
  const auto mass = find_gadget_setting(file, {"UnitMass_in_g", "UnitMass_In_CGS", "Unit mass in cgs (U_M)"});
  auto velocity = find_gadget_setting(file, {"UnitVelocity_in_cm_per_s", "UnitVelocity_In_CGS"});
  const auto time = find_gadget_setting(file, {"UnitTime_in_s", "Unit time in cgs (U_t)"});
  if (!length && !mass && !velocity && !time) return std::nullopt;
  if (!velocity && length && time) velocity = *length / *time;
  for (const std::optional<double>& unit : {length, mass, velocity}) {
    if (!unit || !std::isfinite(*unit) || *unit <= 0) {
      throw InputError("it gives units, but not a positive one for each of length, mass and velocity");
    }
  }
  return GadgetUnits{*length, *mass, *velocity};
}

int64_t as_gadget_count(double number, const char* name) {
  constexpr double most_exact = 9e15;
  if (!(number >= 0 && number < most_exact) || number != std::floor(number)) {
    throw InputError(fmt::format("its header has the impossible count {} in {}", number, name));
  }
  return static_cast<int64_t>(number);
}

void read_gadget_counts(const h5::Handle& group, GadgetHeader& header) {
  const std::vector<double> counts = h5::real_attribute(group, "NumPart_ThisFile");
  const auto per_type = [&](const char* name) {
    std::vector<double> values;
    if (h5::has_attribute(group, name)) values = h5::real_attribute(group, name);
    values.resize(counts.size());
    return values;
  };
  const std::vector<double> totals = per_type("NumPart_Total");
  const std::vector<double> high_words = per_type("NumPart_Total_HighWord");
  for (size_t type = 0; type < counts.size(); ++type) {
    header.counts.push_back(as_gadget_count(counts[type], "NumPart_ThisFile"));
    header.totals.push_back(
        as_gadget_count(totals[type] + std::ldexp(high_words[type], 32), "NumPart_Total"));
  }
  header.mass_table = per_type("MassTable");
}

std::optional<double> attribute_of_dataset(const h5::Handle& dataset,
                                           std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (h5::has_attribute(dataset, name) && !h5::is_text_attribute(dataset, name))
      return h5::real_attribute(dataset, name, 1).front();
  }
  return std::nullopt;
}

/// Returns the size in cgs from an attribute like units = "Mpc", or zero.
double unit_named_by_dataset(const h5::Handle& dataset, Dimension dimension, GadgetHeader& header) {
  for (const char* name : {"units", "unit", "Units"}) {
    if (!h5::has_attribute(dataset, name) || !h5::is_text_attribute(dataset, name)) continue;
    const std::string text = h5::text_attribute(dataset, name);
    if (const std::optional<double> size = unit_in_file(text, dimension))
      return *size * (dimension == dimensions::mass ? 1000 : 100);
    // By "code" units, yt means the header's.
    if (!text.starts_with("code")) header.unknown_unit = text;
  }
  return 0;
}

/// AREPO, EAGLE and SWIFT each describe their datasets, which counts for more than the header or the custom.
void read_units_of_datasets(const h5::Handle& file, GadgetHeader& header) {
  GadgetUnits units = header.units.value_or(gadget_units_of(UnitSystem::galactic));
  const auto read = [&](const std::string& path, Dimension dimension, double& unit, GadgetPowers& powers) {
    if (!h5::exists(file, path)) return;
    const h5::Handle dataset = h5::open(file, path);
    const std::optional<double> factor =
        attribute_of_dataset(dataset, {"to_cgs", "CGSConversionFactor",
                                       "Conversion factor to CGS (not including cosmological corrections)"});
    const double size = factor ? *factor : unit_named_by_dataset(dataset, dimension, header);
    if (!std::isnormal(size) || size < 0) return;
    if (!is_same_unit(size, unit) || !header.units) unit = size;
    header.units = units;
    if (const auto a =
            attribute_of_dataset(dataset, {"a_scaling", "aexp-scale-exponent", "a-scale exponent"}))
      powers.a = a;
    if (const auto h = attribute_of_dataset(dataset, {"h_scaling", "h-scale-exponent", "h-scale exponent"}))
      powers.h = h;
  };
  for (size_t type = 0; type < header.counts.size(); ++type) {
    const std::string group = fmt::format("PartType{}/", type);
    read(group + "Coordinates", dimensions::length, units.length, header.length_powers);
    for (const char* name : {"Masses", "Mass"})
      read(group + name, dimensions::mass, units.mass, header.mass_powers);
    for (const char* name : {"Velocities", "Velocity"})
      read(group + name, dimensions::velocity, units.velocity, header.velocity_powers);
  }
  if (!header.mass_powers.h) header.mass_powers.h = header.length_powers.h;
}

std::string gadget_dialect_of(const h5::Handle& file, const h5::Handle& group, const GadgetHeader& header) {
  if (header.is_own) return "HDF5 from mote " + h5::text_attribute(h5::open(file, "Mote"), "version");
  if (header.is_swift) return "HDF5 in SWIFT's dialect";
  if (h5::has_attribute(group, "UnitLength_In_CGS")) return "HDF5 in GIZMO's dialect";
  if (h5::has_attribute(group, "UnitLength_in_cm")) return "HDF5 in AREPO's dialect";
  return h5::exists(file, "Parameters") ? "HDF5 in GADGET-4's dialect" : "HDF5 in GADGET-2's dialect";
}

GadgetHeader read_gadget_header_in(const h5::Handle& file) {
  if (!h5::exists(file, "Header")) throw InputError("it has no /Header, so it is not a Gadget snapshot");
  const h5::Handle group = h5::open(file, "Header");
  const auto setting = [&](std::initializer_list<const char*> names) {
    return find_gadget_setting(file, names).value_or(0);
  };
  GadgetHeader header{
      .files = std::max<int64_t>(as_gadget_count(setting({"NumFilesPerSnapshot"}), "NumFilesPerSnapshot"), 1),
      .says_it_is_alone = setting({"NumFilesPerSnapshot"}) == 1,
      .time = setting({"Time"}),
      .redshift = setting({"Redshift"}),
      .omega_matter = find_gadget_setting(file, {"Omega0", "Omega_Matter", "Omega_m"})
                          .value_or(setting({"Omega_cdm"}) + setting({"Omega_b"})),
      .hubble = setting({"HubbleParam", "h"}),
      .omega_lambda = find_gadget_setting(file, {"OmegaLambda", "Omega_Lambda", "Omega_lambda"}),
      .w0 = find_gadget_setting(file, {"w_0"}),
      .wa = find_gadget_setting(file, {"w_a"}),
      .is_swift = find_gadget_setting(file, {"Unit length in cgs (U_L)"}).has_value()};
  header.is_own = h5::exists(file, "Mote") && header.files == 1;
  if (header.is_own &&
      h5::real_attribute(h5::open(file, "Mote"), "layout_version", 1).front() > gadget_layout_version) {
    throw InputError("it was written by a newer version of Mote");
  }
  if (const auto flag = find_gadget_setting(file, {"ComovingIntegrationOn", "Cosmological run"})) {
    header.comoving = *flag != 0;
  }
  if (h5::has_attribute(group, "BoxSize") && !h5::is_text_attribute(group, "BoxSize")) {
    const std::vector<double> edges = h5::real_attribute(group, "BoxSize");
    for (int axis = 0; axis < 3 && !edges.empty(); ++axis) header.box_size[axis] = edges[axis % edges.size()];
  }
  header.units = find_gadget_units(file);
  header.gravitational_constant = setting({"GravityConstantInternal"});
  header.dialect = gadget_dialect_of(file, group, header);
  read_gadget_counts(group, header);
  // SWIFT stores peculiar velocities and no factors of h, and GIZMO divides the units that it states by h.
  if (header.is_swift || find_gadget_setting(file, {"UnitLength_In_CGS"}))
    header.length_powers.h = header.mass_powers.h = 0;
  if (header.is_swift) header.velocity_powers.a = 0;
  if (!header.is_own) read_units_of_datasets(file, header);
  return header;
}

/// Appends the datasets of one PartType group.
class PartTypeReader {
 public:
  PartTypeReader(const h5::Handle& file, size_t type, int64_t count)
      : name_(fmt::format("PartType{}", type)), count_(count) {
    if (!h5::exists(file, name_)) {
      throw InputError(fmt::format("its header promises {} bodies in {}, which is missing", count, name_));
    }
    group_ = h5::open(file, name_);
  }

  /// Returns the first of these datasets that exists, or else the first name.
  const char* pick(std::initializer_list<const char*> names) const {
    const auto* const found = std::ranges::find_if(names, [&](const char* name) { return has(name); });
    return found == names.end() ? *names.begin() : *found;
  }

  std::vector<std::string> datasets() const { return h5::list_datasets(group_); }

  bool has_one_each(const char* name) const {
    return has(name) && h5::checked_size(h5::open(group_, name)) == count_;
  }

  bool has(const char* name) const { return h5::exists(group_, name); }

  template <class T>
  void append(const char* name, std::vector<T>& values, hid_t type = H5T_NATIVE_DOUBLE) const {
    const h5::Handle dataset = open_checked(name, std::is_same_v<T, Vec3d> ? 3 : 1);
    values.resize(values.size() + count_);
    h5::check(H5Dread(dataset.id(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, &values[values.size() - count_]));
  }

  template <class T>
  void append_if_there(const char* name, std::vector<T>& values) const {
    if (has(name)) append(name, values);
  }

  /// An unsigned id past 2^63 comes out negative and is refused later, where HDF5 would quietly clip it.
  void append_ids(std::vector<int64_t>& ids) const {
    const h5::Handle type(H5Dget_type(open_checked("ParticleIDs", 1).id()));
    const bool is_unsigned = H5Tget_class(type.id()) == H5T_INTEGER && H5Tget_sign(type.id()) == H5T_SGN_NONE;
    if (H5Tget_class(type.id()) == H5T_FLOAT) {
      std::vector<double> reals;
      append("ParticleIDs", reals);
      if (!std::ranges::all_of(reals, [](double id) { return id == std::trunc(id); }))
        throw InputError(name_ + "/ParticleIDs must be whole numbers");
    }
    append("ParticleIDs", ids, is_unsigned ? H5T_NATIVE_UINT64 : H5T_NATIVE_INT64);
  }

 private:
  h5::Handle open_checked(const char* name, hsize_t width) const {
    if (!has(name)) throw InputError(fmt::format("it has no {}/{}", name_, name));
    h5::Handle dataset = h5::open(group_, name);
    // HDF5 fills in zeros for the sources that a virtual dataset has lost.
    if (H5Pget_layout(h5::Handle(H5Dget_create_plist(dataset.id())).id()) == H5D_VIRTUAL) {
      throw InputError("it only points into other files; name one of those instead");
    }
    const h5::Shape shape = h5::shape_of(dataset);
    if (h5::checked_size(dataset) != count_ * width || (shape.size() > 1 && shape.front() != count_)) {
      throw InputError(
          fmt::format("{}/{} does not fit the {} bodies that the header promises", name_, name, count_));
    }
    return dataset;
  }

  std::string name_;
  hsize_t count_;
  h5::Handle group_;
};

void append_part_type(const PartTypeReader& group, double table_mass, const std::string& where,
                      StoredBodies& bodies) {
  group.append("Coordinates", bodies.position);
  group.append_if_there(group.pick({"Velocities", "Velocity"}), bodies.velocity);
  group.append_ids(bodies.id);
  const char* masses = group.pick({"Masses", "Mass", "DynamicalMasses"});
  if (table_mass == 0) return group.append(masses, bodies.mass);
  bodies.mass.resize(bodies.size(), table_mass);
  std::vector<double> listed;
  if (group.has_one_each(masses)) group.append(masses, listed);
  constexpr double float_rounding = 1e-6;
  const auto differs = [&](double value) { return !(std::abs(value / table_mass - 1) < float_rounding); };
  if (std::ranges::none_of(listed, differs)) return;
  bodies.add_doubt(
      {Doubt::Answer::ignore,
       fmt::format("{}/{} disagrees with the header's MassTable, whose {:g} would count, as in Gadget; "
                   "set that to 0 to use the dataset",
                   where, masses, table_mass),
       masses});
}

/// A PartType that someone has added by hand has none of Mote's datasets, and gets a type of the usual name.
void append_own_datasets(const PartTypeReader& group, const std::string& usual_name,
                         std::vector<std::string>& names, StoredBodies& bodies) {
  const size_t before = bodies.label.size();
  if (group.has("MoteType")) {
    group.append("MoteType", bodies.label, H5T_NATIVE_INT32);
  } else {
    const auto index = std::find(names.begin(), names.end(), usual_name) - names.begin();
    if (index == std::ssize(names)) names.push_back(usual_name);
    bodies.label.resize(bodies.size(), static_cast<int32_t>(index));
  }
  const auto append_or_zeros = [&](const char* name, std::vector<double>& values) {
    if (!group.has(name) && values.empty()) return;
    values.resize(before);
    group.append_if_there(name, values);
    values.resize(bodies.size());
  };
  append_or_zeros("MoteMass", bodies.exact_mass);
  append_or_zeros("MoteRadius", bodies.radius);
  group.append_if_there("Acceleration", bodies.acceleration);
  group.append_if_there("Energy", bodies.energy);
  for (const std::string& dataset : group.datasets()) {
    if (dataset.starts_with(gadget_field_prefix))
      group.append(dataset.c_str(),
                   entry_for(bodies.other_fields, dataset.substr(gadget_field_prefix.size())));
  }
}

void read_own_gadget_box(const h5::Handle& own, Structure& bodies) {
  const auto vector_in = [&](const char* name, size_t row, size_t rows) {
    const std::vector<double> values = h5::real_attribute(own, name, 3 * rows);
    return Vec3d{values[3 * row], values[3 * row + 1], values[3 * row + 2]};
  };
  adopt_cell(bodies,
             {{vector_in("box_edges", 0, 3), vector_in("box_edges", 1, 3), vector_in("box_edges", 2, 3)},
              vector_in("box_origin", 0, 1),
              vector_in("box_periodic", 0, 1).as<bool>()},
             "/Mote");
}

void read_own_gadget_group(const h5::Handle& own, const std::vector<std::string>& names,
                           StoredBodies& bodies) {
  const std::vector<std::string> deck = h5::read_texts(h5::open(own, "deck"));
  if (deck.size() != 1) throw h5::Error("its deck is not as Mote writes it");
  bodies.step = as_gadget_count(h5::real_attribute(own, "step", 1).front(), "step");
  if (h5::has_attribute(own, "box_edges")) read_own_gadget_box(own, bodies);
  describe_own_structure(bodies, names, deck.front(),
                         h5::has_attribute(own, "note") ? h5::text_attribute(own, "note") : "");
  // These fields are only for viewing, so they are dropped if some bodies lack them.
  if (bodies.acceleration.size() != bodies.size()) bodies.acceleration.clear();
  if (bodies.energy.size() != bodies.size()) bodies.energy.clear();
  std::erase_if(bodies.other_fields, [&](const auto& field) { return field.second.size() != bodies.size(); });
}

template <class Work>
auto with_gadget_hdf5(const fs::path& path, const Work& work) {
  try {
    return work(h5::open_file(path));
  } catch (const h5::Error& error) {
    throw InputError(fmt::format("it is damaged, or is not a Gadget snapshot: {}", error.what()));
  }
}

}  // namespace

bool is_foreign_snapshot(const fs::path& path) {
  try {
    return H5Lexists(h5::open_file(path).id(), "Mote", H5P_DEFAULT) == 0;
  } catch (const h5::Error&) {
    return false;
  }
}

GadgetHeader read_gadget_hdf5_header(const fs::path& path) {
  return with_gadget_hdf5(path, read_gadget_header_in);
}

void append_gadget_hdf5(const fs::path& path, const GadgetHeader& header, StoredBodies& bodies) {
  with_gadget_hdf5(path, [&](const h5::Handle& file) {
    std::vector<std::string> own_names;
    if (header.is_own) own_names = h5::read_texts(h5::open(file, "Mote/type_names"));
    for (size_t type = 0; type < header.counts.size(); ++type) {
      const std::string group = fmt::format("PartType{}", type);
      if (header.counts[type] > 0) {
        const PartTypeReader reader(file, type, header.counts[type]);
        append_part_type(reader, header.mass_table[type], fmt::format("{}: {}", path.string(), group),
                         bodies);
        if (header.is_own) append_own_datasets(reader, name_of_part_type(type), own_names, bodies);
        bodies.label.resize(bodies.size(), static_cast<int32_t>(type));
      } else if (h5::exists(file, group) && h5::exists(file, group + "/Coordinates") &&
                 h5::checked_size(h5::open(file, group + "/Coordinates")) > 0) {
        throw InputError(group + " holds bodies that the header does not count");
      }
    }
    if (header.is_own) read_own_gadget_group(h5::open(file, "Mote"), own_names, bodies);
  });
}

}  // namespace mote
