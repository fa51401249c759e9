// DCD trajectories, as NAMD and OpenMM write them.
#include <fmt/format.h>
#include "io/formats/common/binary_words.hpp"
#include "io/formats/common/cell.hpp"
#include "io/formats/common/file_format.hpp"
#include "io/formats/common/note_text.hpp"
#include "io/formats/common/particle_rows.hpp"
#include "sim/base/rotation.hpp"

namespace mote {

namespace {

constexpr auto dcd_order = std::endian::little;
constexpr double akma_time_in_picoseconds = 0.04888821;

/// A Fortran record has its length at each end.
void append_dcd_record(std::string& bytes, const std::string& record) {
  append_word<dcd_order>(bytes, static_cast<int32_t>(record.size()));
  bytes += record;
  append_word<dcd_order>(bytes, static_cast<int32_t>(record.size()));
}

struct DcdHeader {
  /// These are places among its twenty integers.
  enum Place {
    frames = 0,
    first_step = 1,
    interval = 2,
    last_step = 3,
    fixed_atoms = 8,
    time_step = 9,
    has_cell = 10,
    has_fourth_dimension = 11,
    charmm_version = 19
  };

  static DcdHeader read(BinaryInput& file) {
    if (file.value<int32_t>() != 84 || file.bytes(4) != "CORD")
      file.fail("this is not a little-endian DCD file with 32-bit records");
    DcdHeader header{file.values<int32_t>(20)};
    if (header.values[fixed_atoms] != 0 || header.values[has_fourth_dimension] != 0)
      file.fail("fixed atoms and a fourth dimension are not supported");
    // X-PLOR's form has no cell, and uses its place for half of the time step.
    if (header.values[charmm_version] == 0) header.values[has_cell] = header.values[time_step] = 0;
    const int32_t title_bytes = file.values<int32_t>(2)[1];
    header.title = file.bytes(title_bytes);
    header.atoms = file.values<int32_t>(4)[2];
    if (header.atoms < 1) file.fail("the file has no atoms");
    header.bytes = file.place();
    return header;
  }

  int64_t frame_bytes() const { return 3 * (8 + 4 * int64_t{atoms}) + (values[has_cell] != 0 ? 56 : 0); }

  std::vector<int32_t> values = std::vector<int32_t>(20);
  std::string title;
  int32_t atoms = 0;
  int64_t bytes = 0;
};

int64_t count_dcd_frames(const std::filesystem::path& path) {
  BinaryInput file(path, dcd_order);
  const DcdHeader header = DcdHeader::read(file);
  return (file.size() - header.bytes) / header.frame_bytes();
}

CellShape read_dcd_cell(BinaryInput& file) {
  if (file.value<int32_t>() != 48) file.fail("a frame's cell is damaged");
  const std::vector<double> v = file.values<double>(6);
  file.value<int32_t>();
  CellShape cell{{v[0], v[2], v[5]}, {v[4], v[3], v[1]}};
  // Programs write either the angles or their cosines.
  if (std::max({std::abs(v[1]), std::abs(v[3]), std::abs(v[4])}) <= 1) {
    for (int axis = 0; axis < 3; ++axis) cell.angles[axis] = 90 - degrees_of(std::asin(cell.angles[axis]));
  } else if (std::min({v[1], v[3], v[4]}) < 30) {
    file.fail("a cell that is given by CHARMM's shape matrix is not supported");
  }
  return cell;
}

Structure read_dcd(const ReadRequest& request) {
  BinaryInput file(request.path, dcd_order);
  const DcdHeader header = DcdHeader::read(file);
  const int64_t index = frame_index(file.name(), request.frame, count_dcd_frames(request.path));
  file.seek(header.bytes + header.frame_bytes() * index);
  const CellShape cell = header.values[DcdHeader::has_cell] != 0 ? read_dcd_cell(file) : CellShape{};
  Structure frame{.units = UnitSystem::metal, .position = std::vector<Vec3d>(header.atoms)};
  for (int axis = 0; axis < 3; ++axis) {
    if (file.value<int32_t>() != 4 * int64_t{header.atoms}) file.fail("a frame is damaged");
    const std::vector<float> values = file.values<float>(header.atoms);
    file.value<int32_t>();
    for (size_t atom = 0; atom < values.size(); ++atom) frame.position[atom][axis] = values[atom];
  }
  cell.give_to(frame, file.name());
  frame.step = header.values[DcdHeader::first_step] + index * header.values[DcdHeader::interval];
  if (const auto dt = std::bit_cast<float>(header.values[DcdHeader::time_step]); std::isnormal(dt))
    frame.time = static_cast<double>(*frame.step) * dt * akma_time_in_picoseconds;
  return share_of_rows(std::move(frame), request.lines.share());
}

/// The format has one interval for all frames, which here is the longest between any two. The title keeps the
/// last frame's time, so that a run which resumes finds the same.
class DcdAppender final : public FrameAppender {
 public:
  DcdAppender(const std::filesystem::path& path, Layout layout) : path_(path) {
    if (layout.goes_on) {
      BinaryInput file(path, dcd_order);
      header_ = DcdHeader::read(file);
      last_time_ = parse_real(value_in_note(header_.title, "time")).value_or(0);
      last_step_ = parse_integer(value_in_note(header_.title, "step")).value_or(0);
      return;
    }
    header_.atoms = layout.atoms;
    header_.values[DcdHeader::interval] = 1;
    header_.values[DcdHeader::has_cell] = layout.has_box ? 1 : 0;
    header_.values[DcdHeader::charmm_version] = 24;
    write_header(OutputFile::Mode::replace);
  }

  void append(const MolecularFrame& frame) override {
    std::string bytes;
    if (frame.box) {
      const auto [lengths, angles] = CellShape::of(*frame.box);
      const auto cosine = [](double degrees) { return std::sin(radians_of(90 - degrees)); };
      std::string record;
      for (const double value :
           {lengths.x, cosine(angles.z), lengths.y, cosine(angles.y), cosine(angles.x), lengths.z})
        append_word<dcd_order>(record, value);
      append_dcd_record(bytes, record);
    }
    for (int axis = 0; axis < 3; ++axis) {
      std::string record;
      for (const Vec3d position : frame.position)
        append_word<dcd_order>(record, static_cast<float>(position[axis]));
      append_dcd_record(bytes, record);
    }
    OutputFile file(path_, OutputFile::Mode::append);
    file.write(bytes);
    file.close();
    count(frame);
    write_header(OutputFile::Mode::overwrite_start);
  }

  int64_t changing_bytes() const override { return 276; }

 private:
  void count(const MolecularFrame& frame) {
    std::vector<int32_t>& values = header_.values;
    const auto narrow = [](int64_t steps) {
      return static_cast<int32_t>(std::clamp<int64_t>(steps, 0, INT32_MAX));
    };
    const double interval = (frame.time - last_time_) / akma_time_in_picoseconds;
    if (values[DcdHeader::frames]++ == 0) {
      values[DcdHeader::first_step] = narrow(frame.step);
    } else if (interval >
               1.001 * std::bit_cast<float>(values[DcdHeader::time_step]) * values[DcdHeader::interval]) {
      values[DcdHeader::interval] = std::max(1, narrow(frame.step - last_step_));
      values[DcdHeader::time_step] =
          std::bit_cast<int32_t>(static_cast<float>(interval / values[DcdHeader::interval]));
    }
    values[DcdHeader::last_step] = narrow(last_step_ = frame.step);
    last_time_ = frame.time;
  }

  void write_header(OutputFile::Mode mode) const {
    std::array<std::string, 3> records = {"CORD"};
    for (const int32_t value : header_.values) append_word<dcd_order>(records[0], value);
    append_word<dcd_order>(records[1], int32_t{2});
    records[1] += fmt::format("{:<80}{:<80}", "REMARKS From mote",
                              fmt::format("REMARKS step = {}, time = {} ps", last_step_, last_time_));
    append_word<dcd_order>(records[2], header_.atoms);
    std::string bytes;
    for (const std::string& record : records) append_dcd_record(bytes, record);
    OutputFile file(path_, mode);
    file.write(bytes);
    file.close();
  }

  std::filesystem::path path_;
  DcdHeader header_;
  int64_t last_step_ = 0;
  double last_time_ = 0;
};

}  // namespace

void add_dcd_format(FileFormats& formats) {
  formats.push_back({.name = "dcd",
                     .title = "DCD trajectory",
                     .extensions = std::vector<std::string>{".dcd"},
                     .contents = std::vector{FileFormat::box},
                     .can_be_divided = true,
                     .names_elements = false,
                     .is_in_nanometres = false,
                     .is_ours = [](const std::filesystem::path& /*path*/,
                                   std::string_view start) { return start.find("CORD") == 4; },
                     .read = read_dcd,
                     .count_frames = count_dcd_frames,
                     .check_fits = check_units_are_atomic,
                     .open_appender = make_appender<DcdAppender>,
                     .is_for_molecules = true});
}

}  // namespace mote
