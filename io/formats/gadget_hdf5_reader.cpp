#include <fmt/format.h>

#include <algorithm>

#include "io/formats/gadget.hpp"
#include "io/formats/gadget_file.hpp"
#include "io/formats/hdf5.hpp"
#include "kernels/core/errors.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

/// The dialects keep the same facts under different names, and in different groups.
std::optional<double> find_gadget_setting(const h5::Handle& file, std::initializer_list<const char*> names) {
  for (const char* place : {"Units", "Header", "Parameters", "Cosmology"}) {
    if (!h5::exists(file, place)) continue;
    const h5::Handle group = h5::open(file, place);
    for (const char* name : names) {
      if (h5::has_attribute(group, name)) return h5::real_attribute(group, name, 1).front();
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

std::string gadget_dialect_of(const h5::Handle& file, const h5::Handle& group, const GadgetHeader& header) {
  if (header.is_own) return "HDF5 from mote " + h5::text_attribute(h5::open(file, "Mote"), "version");
  if (header.is_swift) return "HDF5 in SWIFT's dialect";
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
      .time = setting({"Time"}),
      .redshift = setting({"Redshift"}),
      .omega_matter = setting({"Omega0", "Omega_Matter", "Omega_m"}),
      .hubble = setting({"HubbleParam"}),
      .is_swift = find_gadget_setting(file, {"Unit length in cgs (U_L)"}).has_value()};
  header.is_own = h5::exists(file, "Mote") && header.files == 1;
  if (header.is_own &&
      h5::real_attribute(h5::open(file, "Mote"), "layout_version", 1).front() > gadget_layout_version) {
    throw InputError("it was written by a newer version of Mote");
  }
  if (const auto flag = find_gadget_setting(file, {"ComovingIntegrationOn", "Cosmological run"})) {
    header.comoving = *flag != 0;
  }
  header.units = find_gadget_units(file);
  header.dialect = gadget_dialect_of(file, group, header);
  read_gadget_counts(group, header);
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

  /// The first of these that is there, or else the first.
  const char* pick(std::initializer_list<const char*> names) const {
    const auto* const found =
        std::find_if(names.begin(), names.end(), [&](const char* name) { return has(name); });
    return found == names.end() ? *names.begin() : *found;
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

void append_part_type(const h5::Handle& file, const GadgetHeader& header, size_t type, StoredBodies& bodies) {
  const PartTypeReader group(file, type, header.counts[type]);
  group.append("Coordinates", bodies.position);
  group.append_if_there(group.pick({"Velocities", "Velocity"}), bodies.velocity);
  group.append_ids(bodies.id);
  if (header.mass_table[type] == 0) {
    group.append(group.pick({"Masses", "Mass", "DynamicalMasses"}), bodies.mass);
  } else {
    bodies.mass.resize(bodies.size(), header.mass_table[type]);
  }
  if (!header.is_own) return bodies.label.resize(bodies.size(), static_cast<int32_t>(type));
  group.append("MoteType", bodies.label, H5T_NATIVE_INT32);
  group.append_if_there("MoteMass", bodies.exact_mass);
  group.append_if_there("MoteRadius", bodies.radius);
  group.append_if_there("Acceleration", bodies.acceleration);
  group.append_if_there("Energy", bodies.energy);
}

void read_own_gadget_group(const h5::Handle& own, Structure& bodies) {
  const std::vector<std::string> deck = h5::read_texts(h5::open(own, "deck"));
  if (deck.size() != 1) throw h5::Error("its deck is not as Mote writes it");
  describe_own_structure(bodies, h5::read_texts(h5::open(own, "type_names")), deck.front());
  bodies.step = as_gadget_count(h5::real_attribute(own, "step", 1).front(), "step");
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
    for (size_t type = 0; type < header.counts.size(); ++type) {
      const std::string group = fmt::format("PartType{}", type);
      if (header.counts[type] > 0) {
        append_part_type(file, header, type, bodies);
      } else if (h5::exists(file, group) && h5::exists(file, group + "/Coordinates") &&
                 h5::checked_size(h5::open(file, group + "/Coordinates")) > 0) {
        throw InputError(group + " holds bodies that the header does not count");
      }
    }
    if (header.is_own) read_own_gadget_group(h5::open(file, "Mote"), bodies);
  });
}

}  // namespace mote
