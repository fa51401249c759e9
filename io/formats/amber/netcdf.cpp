// Trajectories and restart files in AMBER's convention for NetCDF.
#include <fmt/format.h>
#include <netcdf.h>
#include "io/formats/amber/amber_units.hpp"
#include "io/formats/common/cell.hpp"
#include "io/formats/common/file_format.hpp"
#include "io/formats/common/particle_rows.hpp"
#include "io/version.hpp"
#include "sim/builders/parts/builders.hpp"

namespace mote {

namespace {

/// `Error` is what a failure of the library throws.
template <class Error>
class NetcdfFile {
 public:
  /// The library would take a relative name like http://host for an address.
  NetcdfFile(const std::filesystem::path& path, int (*open)(const char*, int, int*), int mode)
      : name_(path.string()) {
    check(open(std::filesystem::absolute(path).lexically_normal().c_str(), mode, &id_));
  }
  NetcdfFile(const NetcdfFile&) = delete;
  NetcdfFile& operator=(const NetcdfFile&) = delete;
  ~NetcdfFile() { nc_close(id_); }

  int id() const { return id_; }
  const std::string& name() const { return name_; }
  [[noreturn]] void fail(const std::string& message) const { throw Error(name_ + ": " + message); }
  void check(int status) const {
    if (status != NC_NOERR) fail(nc_strerror(status));
  }

  /// The length is zero if there is no such dimension.
  size_t length_of(const char* name) const {
    int dimension = 0;
    size_t length = 0;
    if (nc_inq_dimid(id_, name, &dimension) == NC_NOERR) check(nc_inq_dimlen(id_, dimension, &length));
    return length;
  }
  std::optional<int> variable(const char* name) const {
    int found = 0;
    return nc_inq_varid(id_, name, &found) == NC_NOERR ? std::optional(found) : std::nullopt;
  }

 private:
  std::string name_;
  int id_ = -1;
};

using NetcdfInput = NetcdfFile<InputError>;

double netcdf_scale(const NetcdfInput& file, int variable) {
  size_t length = 0;
  double scale = 1;
  if (nc_inq_attlen(file.id(), variable, "scale_factor", &length) == NC_NOERR && length == 1)
    file.check(nc_get_att_double(file.id(), variable, "scale_factor", &scale));
  return scale;
}

/// Returns nothing if the file lacks the variable. A restart file has no dimension for frames.
std::vector<Vec3d> netcdf_vectors(const NetcdfInput& file, const char* name, std::optional<size_t> frame,
                                  std::vector<size_t> shape) {
  const std::optional<int> variable = file.variable(name);
  if (!variable) return {};
  std::vector<Vec3d> values(shape.size() == 2 ? shape[0] : 1);
  std::vector<size_t> start(shape.size());
  if (frame) {
    start.insert(start.begin(), *frame);
    shape.insert(shape.begin(), 1);
  }
  int rank = 0;
  file.check(nc_inq_varndims(file.id(), *variable, &rank));
  if (rank != std::ssize(shape))
    file.fail(fmt::format("{} does not have the shape of AMBER's convention", name));
  file.check(nc_get_vara_double(file.id(), *variable, start.data(), shape.data(), &values.front().x));
  const double scale = netcdf_scale(file, *variable);
  for (Vec3d& value : values) {
    value = value * scale;
    // The library fills what was never written with nearly 1e37.
    if (!(norm2(value) < 1e60)) file.fail(fmt::format("a value of {} is missing, or not finite", name));
  }
  return values;
}

int64_t count_netcdf_frames(const std::filesystem::path& path) {
  const NetcdfInput file(path, nc_open, NC_NOWRITE);
  int dimension = 0;
  return nc_inq_dimid(file.id(), "frame", &dimension) == NC_NOERR
             ? static_cast<int64_t>(file.length_of("frame"))
             : 1;
}

/// The library reads zeros beyond the end of a file that has been cut short.
void check_netcdf_is_whole(const NetcdfInput& file, const std::filesystem::path& path) {
  int variables = 0;
  int format = 0;
  file.check(nc_inq_nvars(file.id(), &variables));
  file.check(nc_inq_format(file.id(), &format));
  double bytes = 0;
  for (int variable = 0; variable < variables; ++variable) {
    nc_type type = 0;
    int rank = 0;
    file.check(nc_inq_var(file.id(), variable, nullptr, &type, &rank, nullptr, nullptr));
    std::vector<int> dimensions(rank);
    file.check(nc_inq_vardimid(file.id(), variable, dimensions.data()));
    size_t length = 0;
    file.check(nc_inq_type(file.id(), type, nullptr, &length));
    auto own = static_cast<double>(length);
    for (const int dimension : dimensions) {
      file.check(nc_inq_dimlen(file.id(), dimension, &length));
      own *= static_cast<double>(length);
    }
    bytes += own;
  }
  if (format != NC_FORMAT_NETCDF4 && bytes > static_cast<double>(std::filesystem::file_size(path)))
    file.fail("the file is cut short");
}

Structure read_netcdf(const ReadRequest& request) {
  const int64_t index = frame_index(request.path.string(), request.frame, count_netcdf_frames(request.path));
  const NetcdfInput file(request.path, nc_open, NC_NOWRITE);
  check_netcdf_is_whole(file, request.path);
  const std::optional<size_t> frame =
      file.length_of("frame") > 0 ? std::optional<size_t>(index) : std::nullopt;
  const size_t atoms = file.length_of("atom");
  if (atoms == 0 || !file.variable("coordinates"))
    file.fail("there are no coordinates, as AMBER's convention has them");
  check_particle_count(static_cast<double>(atoms));
  Structure part{.units = UnitSystem::metal,
                 .position = netcdf_vectors(file, "coordinates", frame, {atoms, 3}),
                 .velocity = netcdf_vectors(file, "velocities", frame, {atoms, 3})};
  const std::vector<Vec3d> lengths = netcdf_vectors(file, "cell_lengths", frame, {3});
  const std::vector<Vec3d> angles = netcdf_vectors(file, "cell_angles", frame, {3});
  if (!lengths.empty())
    CellShape{lengths[0], angles.empty() ? CellShape{}.angles : angles[0]}.give_to(part, file.name());
  int rank = 0;
  if (const std::optional<int> time = file.variable("time");
      time && nc_inq_varndims(file.id(), *time, &rank) == NC_NOERR && rank < 2) {
    const size_t at = frame.value_or(0);
    file.check(nc_get_var1_double(file.id(), *time, &at, &part.time.emplace()));
  }
  return share_of_rows(std::move(part), request.lines.share());
}

class NetcdfAppender final : public FrameAppender {
 public:
  NetcdfAppender(const std::filesystem::path& path, Layout layout)
      : file_(path, layout.goes_on ? nc_open : nc_create, layout.goes_on ? NC_WRITE : NC_64BIT_OFFSET) {
    file_.check(nc_set_fill(file_.id(), NC_NOFILL, nullptr));
    if (!layout.goes_on) define(layout);
  }

  void append(const MolecularFrame& frame) override {
    const std::array<size_t, 3> start = {file_.length_of("frame")};
    const auto put = [&](const char* name, std::array<size_t, 3> shape, const double* values) {
      if (const std::optional<int> variable = file_.variable(name))
        file_.check(nc_put_vara_double(file_.id(), *variable, start.data(), shape.data(), values));
    };
    const std::vector<Vec3d> velocity =
        mapped(frame.velocity, [](Vec3d v) { return v * (1 / amber_times_in_picosecond); });
    const CellShape cell = CellShape::of(frame.box.value_or(Box{}));
    put("time", {1}, &frame.time);
    put("coordinates", {1, frame.position.size(), 3}, &frame.position.front().x);
    if (!velocity.empty()) put("velocities", {1, velocity.size(), 3}, &velocity.front().x);
    put("cell_lengths", {1, 3}, &cell.lengths.x);
    put("cell_angles", {1, 3}, &cell.angles.x);
    file_.check(nc_sync(file_.id()));
  }

  /// The signature is followed by the number of frames.
  int64_t changing_bytes() const override { return 8; }

 private:
  int add_dimension(const char* name, size_t length) const {
    int dimension = 0;
    file_.check(nc_def_dim(file_.id(), name, length, &dimension));
    return dimension;
  }
  void add_text(int variable, const char* name, std::string_view text) const {
    file_.check(nc_put_att_text(file_.id(), variable, name, text.size(), text.data()));
  }
  int add_variable(const char* name, nc_type type, const std::vector<int>& dimensions,
                   std::string_view unit = "") const {
    int variable = 0;
    file_.check(nc_def_var(file_.id(), name, type, static_cast<int>(dimensions.size()), dimensions.data(),
                           &variable));
    if (!unit.empty()) add_text(variable, "units", unit);
    return variable;
  }

  void define(Layout layout) const {
    for (const auto& [name, text] : {std::pair<const char*, std::string_view>{"Conventions", "AMBER"},
                                     {"ConventionVersion", "1.0"},
                                     {"program", "mote"},
                                     {"programVersion", version}})
      add_text(NC_GLOBAL, name, text);
    const int frame = add_dimension("frame", NC_UNLIMITED);
    const int spatial = add_dimension("spatial", 3);
    const int atom = add_dimension("atom", layout.atoms);
    std::vector<std::pair<int, const char*>> labels = {{add_variable("spatial", NC_CHAR, {spatial}), "xyz"}};
    add_variable("time", NC_FLOAT, {frame}, "picosecond");
    add_variable("coordinates", NC_FLOAT, {frame, atom, spatial}, "angstrom");
    if (layout.has_velocities) {
      const int velocities =
          add_variable("velocities", NC_FLOAT, {frame, atom, spatial}, "angstrom/picosecond");
      file_.check(
          nc_put_att_double(file_.id(), velocities, "scale_factor", NC_FLOAT, 1, &amber_times_in_picosecond));
    }
    if (layout.has_box) {
      const int edge = add_dimension("cell_spatial", 3);
      const int angle = add_dimension("cell_angular", 3);
      labels.emplace_back(add_variable("cell_spatial", NC_CHAR, {edge}), "abc");
      labels.emplace_back(add_variable("cell_angular", NC_CHAR, {angle, add_dimension("label", 5)}),
                          "alphabeta gamma");
      add_variable("cell_lengths", NC_DOUBLE, {frame, edge}, "angstrom");
      add_variable("cell_angles", NC_DOUBLE, {frame, angle}, "degree");
    }
    file_.check(nc_enddef(file_.id()));
    for (const auto& [variable, text] : labels) file_.check(nc_put_var_text(file_.id(), variable, text));
    file_.check(nc_sync(file_.id()));
  }

  NetcdfFile<RunError> file_;
};

bool starts_as_netcdf(const std::filesystem::path& path, std::string_view start) {
  const std::string extension = extension_of(path);
  return start.starts_with("cdf\x01") || start.starts_with("cdf\x02") ||
         (start.starts_with("\x89hdf") && (extension == ".nc" || extension == ".ncrst"));
}

}  // namespace

void add_netcdf_format(FileFormats& formats) {
  formats.push_back({.name = "netcdf",
                     .title = "AMBER NetCDF trajectory or restart",
                     .extensions = std::vector<std::string>{".nc", ".ncdf"},
                     .contents = std::vector{FileFormat::box},
                     .can_be_divided = true,
                     .names_elements = false,
                     .is_in_nanometres = false,
                     .is_ours = [](const std::filesystem::path& /*path*/,
                                   std::string_view start) { return start.starts_with("CDF"); },
                     .read = read_netcdf,
                     .count_frames = count_netcdf_frames,
                     .recognizes = starts_as_netcdf,
                     .check_fits = check_units_are_atomic,
                     .read_only_extensions = {".ncrst"},
                     .open_appender = make_appender<NetcdfAppender>,
                     .is_for_molecules = true});
}

}  // namespace mote
