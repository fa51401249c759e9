#include "io/formats/common/particle_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "sim/base/names.hpp"

namespace mote {
namespace {

/// Hands out each column's place once, by its name in any letter case.
class ColumnPlaces {
 public:
  ColumnPlaces(const LineReader& lines, const std::vector<std::string>& names) : lines_(lines) {
    if (names.size() > max_row_values)
      lines.fail(fmt::format("there are more than {} columns", max_row_values));
    for (size_t place = 0; place < names.size(); ++place) {
      if (!names[place].empty() && !left_.emplace(lowercase(names[place]), place).second) {
        lines.fail(fmt::format("the column {} is repeated", shown(names[place])));
      }
    }
  }

  std::optional<size_t> take(const std::string& name) {
    const auto found = left_.extract(name);
    return found.empty() ? std::nullopt : std::optional(found.mapped());
  }

  /// An incomplete vector is left with the unknown columns, unless it is `essential`.
  std::optional<std::array<size_t, 3>> take_vector(const std::string& prefix, bool essential) {
    const size_t found = left_.count(prefix + "x") + left_.count(prefix + "y") + left_.count(prefix + "z");
    if (found == 3) {
      return std::array{take(prefix + "x").value(), take(prefix + "y").value(), take(prefix + "z").value()};
    }
    if (found > 0 && essential) {
      lines_.fail(fmt::format("give all three of the columns {0}x, {0}y and {0}z, or none", prefix));
    }
    return std::nullopt;
  }

  std::vector<size_t> rest() const {
    std::vector<size_t> places;
    places.reserve(left_.size());
    for (const auto& entry : left_) places.push_back(entry.second);
    std::ranges::sort(places);
    return places;
  }

 private:
  const LineReader& lines_;
  std::map<std::string, size_t> left_;
};

}  // namespace

std::vector<std::string> words_in(std::string_view text, std::string_view separators) {
  std::string spaced(text);
  for (const char separator : separators) std::ranges::replace(spaced, separator, ' ');
  std::vector<std::string_view> words;
  split_words(spaced, words);
  return {words.begin(), words.end()};
}

bool next_filled_line(LineReader& lines) {
  while (lines.next()) {
    if (!trim(lines.line()).empty()) return true;
  }
  return false;
}

int64_t read_particle_count(const LineReader& lines) {
  const int64_t count = lines.integer(trim(lines.line()), "the number of particles");
  if (count < 0 || count > max_particles) {
    lines.fail(fmt::format("the number of particles must be from 0 to {}, not {}", max_particles, count));
  }
  return count;
}

int32_t read_image_flag(const LineReader& lines, std::string_view word) {
  constexpr int64_t max_image = 1'000'000'000;
  const int64_t image = lines.integer(word, "an image flag");
  if (image > max_image || image < -max_image) lines.fail("the image flag is out of range");
  return static_cast<int32_t>(image);
}

void for_each_row(LineReader& lines, RowCount count, const std::function<void()>& visit) {
  for (int64_t row = 0; row < count.rows; ++row) {
    if ((row > 0 || !count.is_on_first) && !next_filled_line(lines)) {
      lines.fail(fmt::format("the file ends after {} of the frame's {} particles", row, count.rows));
    }
    visit();
  }
}

void sort_labels(Structure& structure) {
  const std::vector<TypeLabel> before = structure.labels;
  std::vector<int32_t> order(before.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](int32_t index) { return std::tie(before[index].number, before[index].name); });
  std::vector<int32_t> new_index(before.size());
  for (size_t index = 0; index < order.size(); ++index) {
    structure.labels[index] = before[order[index]];
    new_index[order[index]] = static_cast<int32_t>(index);
  }
  for (int32_t& label : structure.label) label = new_index[label];
}

void RankRows::check_ids() const {
  const std::vector<int64_t>& ids = structure_.id;
  const auto id_of = [&](size_t row) { return ids[row]; };
  std::vector<size_t> order(ids.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, id_of);
  const auto twin = std::ranges::adjacent_find(order, {}, id_of);
  if (twin == order.end()) return;
  throw InputError(fmt::format("{}:{}: the id {} is already used on line {}", lines_.name(),
                               id_lines_[twin[1]], ids[*twin], id_lines_[*twin]));
}

ParticleRows::ParticleRows(LineReader& lines, const std::vector<std::string>& names, bool allows_more_values)
    : lines_(lines), width_(names.size()), allows_more_values_(allows_more_values) {
  ColumnPlaces places(lines, names);
  position_ = places.take_vector("", true);
  if (!position_) lines.fail("no columns hold the positions");
  velocity_ = places.take_vector("v", false);
  force_ = places.take_vector("f", false);
  image_ = places.take_vector("i", true);
  id_ = places.take("id");
  type_ = places.take("type");
  name_ = places.take("typelabel");
  element_ = places.take("element");
  atomic_number_ = places.take("atomic_number");
  mass_ = places.take("mass");
  charge_ = places.take("q");
  molecule_ = places.take("mol");
  radius_ = places.take("radius");
  other_places_ = places.rest();
  for (const size_t place : other_places_) {
    frame_.other_fields.emplace_back(names[place], 0);
    const std::string name = lowercase(names[place]);
    if (name != "vx" && name != "vy" && name != "vz") continue;
    frame_.add_doubt(
        {Doubt::Answer::ignore_or_velocities,
         fmt::format("{}:{}: the column {} is ignored, since a velocity needs all of vx, vy and vz",
                     lines.name(), lines.number(), name),
         name});
  }
}

Structure ParticleRows::read(RowCount count, bool weighs_elements) {
  for_each_row(lines_, count, [&] { read_row(); });
  rank_rows_.check_ids();
  std::erase_if(frame_.other_fields, [&](const auto& other) { return other.second.size() != frame_.size(); });
  name_types(weighs_elements && !mass_);
  sort_labels(frame_);
  return std::move(frame_);
}

Vec3d ParticleRows::vector_at(const Places& places, std::string_view what, int power) const {
  Vec3d vector;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string_view word = words_[places.value()[axis]];
    vector[axis] = power == 0 ? lines_.real(word, what) : lines_.real(times_power_of_ten(word, power), what);
  }
  return vector;
}

void ParticleRows::read_row() {
  split_words(lines_.line(), words_);
  if (words_.size() < width_ || (words_.size() > width_ && !allows_more_values_)) {
    lines_.fail(fmt::format("the row has {} values, but needs {}", words_.size(), width_));
  }
  frame_.position.push_back(vector_at(position_, "a coordinate"));
  has_more_values_ |= words_.size() > width_ && parse_real(words_[width_]).has_value();
  if (velocity_)
    speeds_ += norm(frame_.velocity.emplace_back(vector_at(velocity_, "a velocity", velocity_power_)));
  if (force_) frame_.force.push_back(vector_at(force_, "a force"));
  if (image_) {
    Vec3i& image = frame_.image.emplace_back();
    for (int axis = 0; axis < 3; ++axis) image[axis] = read_image_flag(lines_, words_[(*image_)[axis]]);
  }
  read_type();
  read_scalars();
  read_other_fields();
  rank_rows_.keep_if_own();
}

void ParticleRows::read_type() {
  const std::string_view name = name_ ? words_[*name_] : "";
  std::string_view element = element_ ? words_[*element_] : "";
  if (!element_ && atomic_number_) {
    const int64_t number = lines_.integer(words_[*atomic_number_], "the atomic number");
    element = element_numbered(number).value_or(Element{"X"}).symbol;
  }
  const std::string_view spelling = type_ ? words_[*type_] : name_ ? name : element;
  if (spelling.empty()) return;
  const int32_t label = labels_(spelling, lines_);
  frame_.label.push_back(label);
  if (label == std::ssize(aliases_)) {
    if (!is_plain_text(fmt::format("{} {}", name, element))) lines_.fail("a type's name must be in UTF-8");
    aliases_.push_back({std::string(name), std::string(element)});
  }
  const Aliases& known = aliases_[label];
  if ((type_ || name_) && (known.name != name || known.element != element)) {
    const bool is_name = known.name != name;
    lines_.fail(fmt::format("type {} is {} here, but {} on an earlier row", shown(spelling),
                            shown(is_name ? name : element), shown(is_name ? known.name : known.element)));
  }
}

void ParticleRows::read_scalars() {
  const auto append_size = [&](auto& values, auto value, std::string_view what) {
    if (value < 0) lines_.fail(fmt::format("the {} must not be negative", what));
    values.push_back(value);
  };
  if (id_) append_size(frame_.id, lines_.integer(words_[*id_], "the id"), "id");
  if (molecule_) append_size(frame_.molecule, lines_.integer(words_[*molecule_], "the molecule"), "molecule");
  if (mass_) append_size(frame_.mass, lines_.real(words_[*mass_], "the mass"), "mass");
  if (radius_) append_size(frame_.radius, lines_.real(words_[*radius_], "the radius"), "radius");
  if (charge_) frame_.charge.push_back(lines_.real(words_[*charge_], "the charge"));
}

/// A column that is not all numbers comes out short, and is dropped.
void ParticleRows::read_other_fields() {
  for (size_t index = 0; index < other_places_.size(); ++index) {
    const std::string_view word = words_[other_places_[index]];
    std::optional<double> value = parse_real(word);
    if (!value && (same_name(word, "nan") || same_name(word, "-nan"))) value = std::nan("");
    if (value) frame_.other_fields[index].second.push_back(*value);
  }
}

/// CU is copper among other elements, but CA may be a carbon among names like OW, or beside a C.
std::optional<Element> ParticleRows::element_of(const std::string& name, bool all_are_elements) const {
  if (!all_are_elements) return is_unmistakable_symbol(name) ? element_named(name) : std::nullopt;
  const std::optional<Element> element = element_in_any_case(name);
  if (!element || element->symbol == name || is_unmistakable_symbol(element->symbol)) return element;
  const auto is_first_letter = [&](const Aliases& other) { return other.element == name.substr(0, 1); };
  return name.size() == 2 && std::ranges::any_of(aliases_, is_first_letter) ? std::nullopt : element;
}

void ParticleRows::name_types(bool weighs_elements) {
  const bool all_are_elements = std::ranges::all_of(
      aliases_, [](const Aliases& aliases) { return element_in_any_case(aliases.element).has_value(); });
  // LAMMPS calls every type C until it is told their elements.
  const bool are_placeholders = type_ && aliases_.size() > 1 &&
                                std::ranges::count(aliases_, "C", &Aliases::element) == std::ssize(aliases_);
  for (size_t index = 0; index < aliases_.size(); ++index) {
    TypeLabel& label = frame_.labels[index];
    const Aliases& aliases = aliases_[index];
    const std::optional<Element> element = element_of(aliases.element, all_are_elements);
    if (element && weighs_elements && !are_placeholders) label.mass = element->mass;
    const auto shares_element = [&](const Aliases& other) {
      return same_name(other.element, aliases.element);
    };
    if (name_ && !parse_real(aliases.name)) label.name = aliases.name;
    if (name_ || !element) continue;
    if (!type_ || (label.name.empty() && std::ranges::count_if(aliases_, shares_element) == 1)) {
      label.name = element->symbol;
    }
  }
}

Structure share_of_rows(Structure frame, WorkShare share) {
  if (share.ranks == 1) return frame;
  const int32_t first = share.begin(static_cast<int32_t>(frame.size()));
  const int32_t end = share.end(static_cast<int32_t>(frame.size()));
  for (int32_t row = first; row < end && frame.id.empty(); ++row) frame.row.push_back(row);
  frame.for_each_array([&]<class T>(std::vector<T>& values) {
    if (!values.empty()) values = std::vector<T>(values.begin() + first, values.begin() + end);
  });
  return frame;
}

}  // namespace mote
