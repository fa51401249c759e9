#include "io/formats/h5md/h5md_foreign.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <numeric>
#include <set>

#include "io/formats/common/cell.hpp"
#include "io/formats/common/stated_units.hpp"
#include "kernels/core/errors.hpp"
#include "sim/structure/file_units.hpp"
#include "sim/structure/type_table.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

/// A dataset that holds for every frame, or a group with a value for each of its steps.
class H5mdElement {
 public:
  H5mdElement(const h5::Handle& parent, const std::string& name)
      : name_(name), node_(h5::open(parent, name)) {
    is_series_ = H5Iget_type(node_.id()) == H5I_GROUP;
    values_ = h5::open(node_, is_series_ ? "value" : ".");
    shape_ = h5::shape_of(values_);
    if (!is_series_) return;
    if (shape_.empty()) throw h5::Error(name + " has no time axis");
    rows_ = static_cast<int64_t>(shape_.front());
    shape_.erase(shape_.begin());
    // A file that is still being written may have a value whose step is yet to come.
    for (const char* clock : {"step", "time"}) {
      const h5::Shape length = h5::exists(node_, clock) ? h5::shape_of(h5::open(node_, clock)) : h5::Shape{};
      if (!length.empty()) rows_ = std::min<int64_t>(rows_, length.front());
    }
  }

  const std::string& name() const { return name_; }
  int64_t rows() const { return rows_; }
  /// The shape leaves out the time axis.
  const h5::Shape& shape() const { return shape_; }
  const h5::Handle& values() const { return values_; }
  std::string unit() const { return unit_of(values_); }
  std::string time_unit() const { return unit_of(h5::open(node_, "time")); }

  /// Returns the step or the time of a row. A scalar dataset gives the interval between rows.
  std::optional<double> clock(const char* which, int64_t row) const {
    if (!is_series_ || !h5::exists(node_, which)) return std::nullopt;
    const h5::Handle dataset = h5::open(node_, which);
    if (h5::shape_of(dataset).empty()) {
      const double first =
          h5::has_attribute(dataset, "offset") ? h5::real_attribute(dataset, "offset", 1).front() : 0;
      return first + static_cast<double>(row) * h5::read_dataset<double>(dataset).at(0);
    }
    const h5::Series series(h5::open(node_, which));
    if (series.values_per_row() != 1) throw h5::Error(fmt::format("{}/{} has the wrong shape", name_, which));
    double value = 0;
    series.read(row, H5T_NATIVE_DOUBLE, &value);
    return value;
  }

  /// Finds the row for a frame of the positions, since each element may have an interval of its own.
  std::optional<int64_t> row_for(int64_t frame, std::optional<double> step) const {
    if (!is_series_) return 0;
    if (frame < rows_ && (!step || clock("step", frame).value_or(*step) == *step)) return frame;
    if (!step || !h5::exists(node_, "step")) return std::nullopt;
    int64_t low = 0;
    for (int64_t high = rows_; low < high;) {
      const int64_t middle = std::midpoint(low, high);
      if (clock("step", middle) < step) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low < rows_ && clock("step", low) == step ? std::optional(low) : std::nullopt;
  }

  template <class T>
  std::vector<T> read(int64_t row) const {
    const size_t all = h5::checked_size(values_);
    if (!is_series_) return h5::read_dataset<T>(values_);
    const h5::Series series(h5::open(node_, "value"));
    std::vector<T> read_values(std::min(series.values_per_row(), all));
    if (!read_values.empty()) series.read(row, h5::native_type<T>(), read_values.data());
    return read_values;
  }

 private:
  static std::string unit_of(const h5::Handle& dataset) {
    return h5::has_attribute(dataset, "unit") ? h5::text_attribute(dataset, "unit") : "";
  }

  std::string name_;
  h5::Handle node_, values_;
  bool is_series_ = false;
  int64_t rows_ = 1;
  h5::Shape shape_;
};

/// Returns the group whose particles are read.
h5::Handle foreign_particles_in(const h5::Handle& file, const std::string& name) {
  if (!h5::exists(file, "h5md")) throw h5::Error("it has no /h5md");
  std::vector<std::string> groups;
  if (h5::exists(file, "particles")) groups = h5::list_members(h5::open(file, "particles"));
  std::erase_if(groups, [&](const std::string& group) {
    return !h5::exists(file, "particles/" + group + "/position");
  });
  if (groups.empty()) throw InputError(name + " holds no positions");
  if (groups.size() == 1) return h5::open(file, "particles/" + groups.front());
  if (std::ranges::count(groups, "all") > 0) return h5::open(file, "particles/all");
  throw InputError(
      fmt::format("{} has the groups of particles {}, which may or may not overlap; Mote needs a single "
                  "one, or one named 'all'",
                  name, shown(fmt::format("{}", fmt::join(groups, ", ")))));
}

class ForeignFrameReader {
 public:
  ForeignFrameReader(const h5::Handle& file, const std::string& name, int64_t frame)
      : file_(file),
        name_(name),
        group_(foreign_particles_in(file, name)),
        position_(group_, "position"),
        frame_(frame_index(name, frame, position_.rows())),
        step_(position_.clock("step", frame_)) {
    const h5::Shape& shape = position_.shape();
    if (shape.size() != 2 || shape[1] != 3) fail("its positions do not have three dimensions");
    count_ = shape[0];
    if (count_ == 0) fail("it has no particles");
  }

  Structure read(std::optional<UnitSystem> units) {
    UnitSizes& stated = part_.file_units.stated;
    part_.position = vectors(position_, frame_);
    stated.length = size_of_unit(position_, dimensions::length, Doubt::Answer::units);
    read_identities();
    if (const auto [mass, row] = lasting("mass"); mass) {
      part_.mass = numbers(*mass, row, 1);
      if (std::ranges::min(part_.mass) < 0) fail("a mass is negative");
      stated.mass = size_of_unit(*mass, dimensions::mass, Doubt::Answer::units);
    }
    if (const auto [charge, row] = lasting("charge"); charge) read_charges(*charge, row);
    read_velocities();
    read_box();
    if (h5::exists(file_, "connectivity") && !h5::list_datasets(h5::open(file_, "connectivity")).empty()) {
      part_.add_doubt({Doubt::Answer::ignore, name_ + ": its connectivity is not read, since it has no types",
                       "connectivity"});
    }
    name_what_is_not_read();
    convert_stated_units(part_, units);
    if (step_ && std::abs(*step_) < 0x1p62) part_.step = static_cast<int64_t>(*step_);
    read_time();
    return std::move(part_);
  }

 private:
  using Found = std::pair<std::optional<H5mdElement>, int64_t>;

  [[noreturn]] void fail(std::string_view reason) const {
    throw InputError(fmt::format("cannot read {}: {}", name_, reason));
  }

  /// Returns the element and its row, if it has one for this frame.
  Found at_this_step(const std::string& name) const {
    if (!h5::exists(group_, name)) return {};
    H5mdElement element(group_, name);
    const std::optional<int64_t> row = element.row_for(frame_, step_);
    return row ? Found(std::move(element), *row) : Found();
  }

  /// Also accepts an element that never changes, since those are often stored less often than positions.
  Found lasting(const std::string& name) const {
    if (Found found = at_this_step(name); found.first || !h5::exists(group_, name)) return found;
    H5mdElement element(group_, name);
    if (element.rows() == 0 || element.read<double>(0) != element.read<double>(element.rows() - 1))
      fail(fmt::format("its {} changes, and is not stored for frame {}; pick another frame", name, frame_));
    return {std::move(element), 0};
  }

  std::vector<double> numbers(const H5mdElement& element, int64_t row, size_t width) const {
    std::vector<double> values = element.read<double>(row);
    if (values.size() != count_ * width) throw h5::Error(element.name() + " has the wrong shape");
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
      fail(fmt::format("its {} is not finite in frame {}", element.name(), frame_));
    return values;
  }

  std::vector<int64_t> whole_numbers(const H5mdElement& element, int64_t row, size_t width) const {
    const auto is_whole = [](double value) { return value == std::trunc(value); };
    if (!std::ranges::all_of(numbers(element, row, width), is_whole))
      fail(fmt::format("its {} must be whole numbers", element.name()));
    return element.read<int64_t>(row);
  }

  std::vector<Vec3d> vectors(const H5mdElement& element, int64_t row) const {
    const std::vector<double> values = numbers(element, row, 3);
    std::vector<Vec3d> triples(count_);
    for (size_t i = 0; i < count_; ++i) triples[i] = {values[3 * i], values[3 * i + 1], values[3 * i + 2]};
    return triples;
  }

  std::optional<double> size_of_unit(const H5mdElement& element, Dimension dimension, Doubt::Answer answer) {
    const std::string unit = element.unit();
    if (unit.empty()) return std::nullopt;
    const std::optional<double> size = unit_in_file(unit, dimension);
    if (!size)
      part_.add_doubt({answer, fmt::format("{}: the unit {} of its {} is not known", name_, shown(unit),
                                           element.name())});
    return size;
  }

  void read_identities() {
    if (const auto [id, row] = lasting("id"); id) {
      part_.id = whole_numbers(*id, row, 1);
      if (std::ranges::min(part_.id) < 0) fail("an id is negative, which stands for an absent particle");
      if (std::set(part_.id.begin(), part_.id.end()).size() != count_) fail("an id is used twice");
    }
    const auto [species, row] = lasting("species");
    if (!species) return;
    const std::vector<int64_t> codes = whole_numbers(*species, row, 1);
    std::map<int64_t, int32_t> label_of;
    for (const int64_t code : codes) label_of.emplace(code, 0);
    if (label_of.size() > max_types) fail(fmt::format("it has more than {} species", max_types));
    const std::map<int64_t, std::string> names = h5::enumerated_names(species->values());
    // Types count from 1, and to shift the numbers would give each type the coefficients of another.
    const bool are_numbers = label_of.begin()->first >= 1 && label_of.rbegin()->first <= max_types;
    for (auto& [code, label] : label_of) {
      label = static_cast<int32_t>(part_.labels.size());
      part_.labels.push_back(parse_type_label(names.contains(code) ? names.at(code)
                                              : are_numbers        ? std::to_string(code)
                                                                   : fmt::format("species{}", code)));
    }
    for (const int64_t code : codes) part_.label.push_back(label_of[code]);
  }

  void read_charges(const H5mdElement& charge, int64_t row) {
    const std::string unit = charge.unit();
    if (const std::optional<double> size = charge_unit_in_file(unit)) {
      part_.charge = numbers(charge, row, 1);
      for (double& value : part_.charge) value *= *size;
    } else {
      part_.add_doubt(
          {Doubt::Answer::ignore,
           fmt::format("{}: its charges are not read, since their unit {} is not known", name_, shown(unit)),
           "charge"});
    }
  }

  void read_velocities() {
    UnitSizes& stated = part_.file_units.stated;
    if (const auto [velocity, row] = at_this_step("velocity"); velocity) {
      part_.velocity = vectors(*velocity, row);
      stated.velocity = size_of_unit(*velocity, dimensions::velocity, Doubt::Answer::velocity_unit);
      if (stated.length && velocity->unit().empty())
        part_.add_doubt(
            {Doubt::Answer::velocity_unit, name_ + ": its positions have a unit, but its velocities do not"});
      return;
    }
    for (const char* name : {"velocity", "velocities", "momentum", "momenta"}) {
      if (!h5::exists(group_, name)) continue;
      part_.add_doubt({Doubt::Answer::ignore_or_velocities,
                       fmt::format("{}: its '{}' gives no velocities for frame {}", name_, name, frame_),
                       name});
    }
  }

  void read_box() {
    if (!h5::exists(group_, "box")) return;
    const h5::Handle box = h5::open(group_, "box");
    GeneralCell cell;
    if (h5::has_attribute(box, "boundary")) {
      const std::vector<std::string> boundary = h5::texts_attribute(box, "boundary", 3);
      cell.periodic = {boundary[0] == "periodic", boundary[1] == "periodic", boundary[2] == "periodic"};
    }
    const auto [edges, row] = lasting("box/edges");
    const std::vector<double> values = edges ? edges->read<double>(row) : std::vector<double>(3);
    if (values.size() != 3 && values.size() != 9) throw h5::Error("box/edges has the wrong shape");
    if (!edges || std::ranges::count(values, 0.0) == std::ssize(values)) {
      part_.note.periodic = cell.periodic == Vec3<bool>{} ? std::nullopt : cell.periodic;
      return;
    }
    const std::optional<double> unit = size_of_unit(*edges, dimensions::length, Doubt::Answer::nothing);
    const double factor = unit ? *unit / part_.file_units.stated.length.value_or(*unit) : 1;
    for (size_t k = 0; k < values.size(); ++k)
      cell.edges.at(values.size() == 3 ? k : k / 3)[static_cast<int>(k % 3)] = values[k] * factor;
    if (const auto [offset, at] = lasting("box/offset"); offset) {
      const std::vector<double> origin = offset->read<double>(at);
      if (origin.size() != 3) throw h5::Error("box/offset has the wrong shape");
      cell.origin = Vec3d{origin[0], origin[1], origin[2]} * factor;
    }
    if (const auto [image, at] = lasting("image"); image) read_images(*image, at, cell);
    adopt_cell(part_, cell, name_);
  }

  /// Along an axis that is not periodic, an image is only a placeholder.
  void read_images(const H5mdElement& image, int64_t row, const GeneralCell& cell) {
    const std::vector<int64_t> flags = whole_numbers(image, row, 3);
    part_.image.resize(count_);
    for (size_t k = 0; k < flags.size(); ++k) {
      const auto axis = static_cast<int>(k % 3);
      if (cell.periodic && !(*cell.periodic)[axis]) continue;
      constexpr int64_t max_image = 1'000'000'000;
      if (flags[k] > max_image || flags[k] < -max_image) fail("an image is out of range");
      part_.image[k / 3][axis] = static_cast<int32_t>(flags[k]);
    }
  }

  void name_what_is_not_read() {
    static const std::set<std::string> known = {"position", "image", "velocity", "id",
                                                "species",  "mass",  "charge",   "box"};
    std::vector<std::string> others = h5::list_members(group_);
    std::erase_if(others, [&](const std::string& name) { return known.contains(name); });
    if (!others.empty())
      part_.warnings.push_back(fmt::format("{}: these elements are not read: {}", name_,
                                           shown(fmt::format("{}", fmt::join(others, ", ")))));
  }

  void read_time() {
    part_.time = position_.clock("time", frame_);
    if (!part_.time || !part_.units) return;
    const std::optional<double> unit = unit_in_file(position_.time_unit(), dimensions::time);
    if (unit) *part_.time *= *unit / units_of(*part_.units).si.value().time;
  }

  const h5::Handle& file_;
  const std::string& name_;
  h5::Handle group_;
  H5mdElement position_;
  int64_t frame_;
  std::optional<double> step_;
  size_t count_ = 0;
  Structure part_;
};

}  // namespace

int64_t count_foreign_frames(const h5::Handle& file, const std::string& name) {
  return H5mdElement(foreign_particles_in(file, name), "position").rows();
}

Structure read_foreign_frame(const h5::Handle& file, const std::string& name, int64_t frame,
                             std::optional<UnitSystem> units) {
  return ForeignFrameReader(file, name, frame).read(units);
}

}  // namespace mote
