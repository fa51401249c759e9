// GROMACS's compressed trajectories, with positions to a thousandth of a nanometre.
#include <fmt/format.h>
#include "io/formats/common/binary_words.hpp"
#include "io/formats/common/cell.hpp"
#include "io/formats/common/file_format.hpp"
#include "io/formats/common/particle_rows.hpp"
#include "io/formats/gromacs/xtc_packing.hpp"
#include "io/formats/topology/topology_builder.hpp"

namespace mote {

namespace {

constexpr auto xtc_order = std::endian::big;
constexpr int32_t xtc_signature = 1995;
/// A frame with no more atoms than this holds plain floats.
constexpr int32_t most_unpacked_atoms = 9;
constexpr int64_t xtc_header_bytes = 56, xtc_packing_bytes = 36;

/// Returns where each whole frame starts. A run may be partway through one more.
std::vector<int64_t> find_xtc_frames(BinaryInput& file) {
  std::vector<int64_t> starts;
  for (int64_t start = 0; start + xtc_header_bytes <= file.size();) {
    file.seek(start);
    if (file.value<int32_t>() != xtc_signature)
      file.fail(fmt::format("frame {} does not start as one of an XTC file", starts.size()));
    int64_t bytes = file.value<int32_t>();
    int64_t end = start + xtc_header_bytes + 12 * bytes;
    if (bytes > most_unpacked_atoms) {
      end = start + xtc_header_bytes + xtc_packing_bytes;
      if (end > file.size()) break;
      file.seek(end - 4);
      bytes = file.value<int32_t>();
      end += (bytes + 3) / 4 * 4;
    }
    if (bytes < 1) file.fail(fmt::format("frame {} is damaged", starts.size()));
    if (end <= file.size()) starts.push_back(start);
    start = end;
  }
  return starts;
}

int64_t count_xtc_frames(const std::filesystem::path& path) {
  BinaryInput file(path, xtc_order);
  return std::ssize(find_xtc_frames(file));
}

std::vector<Vec3d> read_xtc_vectors(BinaryInput& file, int64_t count) {
  const std::vector<float> values = file.values<float>(3 * count);
  return mapped(indices_below(count), [&](size_t k) {
    return Vec3d{values[3 * k], values[3 * k + 1], values[3 * k + 2]} * nanometre;
  });
}

std::vector<Vec3d> read_packed_xtc(BinaryInput& file, int32_t atoms) {
  const auto precision = file.value<float>();
  if (!(precision > 0)) file.fail("a frame's precision is damaged");
  const std::vector<int32_t> v = file.values<int32_t>(8);
  const XtcPositions packed{{v[0], v[1], v[2]}, {v[3], v[4], v[5]}, v[6], file.bytes(v[7])};
  return mapped(at_place([&] { return file.name(); }, [&] { return packed.unpack(atoms); }),
                [&](Vec3i point) { return point.as<double>() * (nanometre / precision); });
}

Structure read_xtc(const ReadRequest& request) {
  BinaryInput file(request.path, xtc_order);
  const std::vector<int64_t> starts = find_xtc_frames(file);
  file.seek(starts[frame_index(file.name(), request.frame, std::ssize(starts))] + 4);
  const auto atoms = file.value<int32_t>();
  Structure frame{.units = UnitSystem::metal, .step = file.value<int32_t>(), .time = file.value<float>()};
  const std::vector<Vec3d> edges = read_xtc_vectors(file, 3);
  if (file.value<int32_t>() != atoms) file.fail("a frame gives two counts of atoms");
  frame.position = atoms > most_unpacked_atoms ? read_packed_xtc(file, atoms) : read_xtc_vectors(file, atoms);
  if (edges != std::vector<Vec3d>(3)) adopt_cell(frame, {{edges[0], edges[1], edges[2]}}, file.name());
  return share_of_rows(std::move(frame), request.lines.share());
}

class XtcAppender final : public FrameAppender {
 public:
  XtcAppender(const std::filesystem::path& path, Layout layout)
      : file_(path, layout.goes_on ? OutputFile::Mode::append : OutputFile::Mode::replace) {}

  void append(const MolecularFrame& frame) override {
    bytes_.clear();
    const auto atoms = static_cast<int32_t>(frame.position.size());
    put(xtc_signature, atoms, static_cast<int32_t>(frame.step), static_cast<float>(frame.time));
    for (int axis = 0; axis < 3; ++axis) put_vector(frame.box ? frame.box->edge(axis) : Vec3d{});
    put(atoms);
    if (atoms > most_unpacked_atoms) {
      put_packed(frame.position);
    } else {
      for (const Vec3d position : frame.position) put_vector(position);
    }
    file_.write(bytes_);
    file_.flush();
  }

  int64_t changing_bytes() const override { return 0; }

 private:
  void put(auto... values) { (append_word<xtc_order>(bytes_, values), ...); }
  void put_vector(Vec3d vector) {
    for (int axis = 0; axis < 3; ++axis) put(static_cast<float>(vector[axis] / nanometre));
  }

  void put_packed(const std::vector<Vec3d>& positions) {
    constexpr float precision = 1000;
    const XtcPositions packed = XtcPositions::pack(mapped(positions, [&](Vec3d position) {
      const Vec3d at = position * (precision / nanometre);
      if (!(norm(at) < 1e9)) throw RunError("a particle is too far away for an XTC file");
      return Vec3d{std::round(at.x), std::round(at.y), std::round(at.z)}.as<int32_t>();
    }));
    if (packed.bytes.size() > INT32_MAX) throw RunError("the frame is too large for an XTC file");
    put(precision, packed.low.x, packed.low.y, packed.low.z, packed.high.x, packed.high.y, packed.high.z,
        packed.small_bits, static_cast<int32_t>(packed.bytes.size()));
    bytes_ += packed.bytes;
    bytes_.resize((bytes_.size() + 3) / 4 * 4);
  }

  OutputFile file_;
  std::string bytes_;
};

}  // namespace

void add_xtc_format(FileFormats& formats) {
  formats.push_back({.name = "xtc",
                     .title = "GROMACS XTC trajectory",
                     .extensions = std::vector<std::string>{".xtc"},
                     .contents = std::vector{FileFormat::box},
                     .can_be_divided = true,
                     .names_elements = false,
                     .is_in_nanometres = true,
                     .is_ours = [](const std::filesystem::path& /*path*/,
                                   std::string_view start) { return start.find("\x07\xcb") == 2; },
                     .read = read_xtc,
                     .count_frames = count_xtc_frames,
                     .check_fits = check_units_are_atomic,
                     .open_appender = make_appender<XtcAppender>,
                     .is_for_molecules = true});
}

}  // namespace mote
