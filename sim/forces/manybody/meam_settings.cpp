#include "sim/forces/manybody/meam_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/core/errors.hpp"

namespace mote {

MeamSettings::MeamSettings(std::span<const MeamParameters::Line> lines, size_t elements) {
  for (const MeamParameters::Line& line : lines) {
    std::vector<size_t> indices = line.indices;
    if (!indices.empty() && std::ranges::max(indices) >= elements)
      throw InputError(fmt::format("{}: this speaks of element {}, and library_elements lists {}",
                                   line.origin, std::ranges::max(indices) + 1, elements));
    if (line.key == "nn2" || line.key == "zbl") std::ranges::sort(indices);
    lines_[{line.key, indices}] = &line;
  }
}

const MeamParameters::Line* MeamSettings::find(const std::string& key, std::vector<size_t> indices,
                                               double number, const std::string& lattice) const {
  const auto at = [&]() -> const MeamParameters::Line* {
    const auto found = lines_.find({key, indices});
    return found == lines_.end() ? nullptr : found->second;
  };
  if (indices.size() < 2) return at();
  std::sort(indices.begin(), indices.begin() + 2);
  const MeamParameters::Line* const own = at();
  std::swap(indices[0], indices[1]);
  const MeamParameters::Line* const swapped = at();
  if (swapped != nullptr && (swapped->number != (own != nullptr ? own->number : number) ||
                             swapped->lattice != (own != nullptr ? own->lattice : lattice))) {
    throw InputError(
        swapped->origin +
        ": LAMMPS passes over this line, since its first index is above its second, and takes another "
        "value. Swap those indices to make it count, or remove it to agree with LAMMPS");
  }
  return own;
}

double MeamSettings::number(const std::string& key, const std::vector<size_t>& indices,
                            double otherwise) const {
  const MeamParameters::Line* const line = find(key, indices, otherwise);
  return line != nullptr ? line->number : otherwise;
}

double MeamSettings::positive(const std::string& key, const std::vector<size_t>& indices,
                              double otherwise) const {
  const double value = number(key, indices, otherwise);
  if (value > 0) return value;
  const MeamParameters::Line* const line = find(key, indices, otherwise);
  throw InputError(
      fmt::format("{}: {} must be above zero", line != nullptr ? line->origin : "the library", key));
}

int MeamSettings::choice(const std::string& key, const std::vector<size_t>& indices, int otherwise,
                         int most) const {
  const double value = number(key, indices, otherwise);
  if (value >= 0 && value <= most && value == std::floor(value)) return static_cast<int>(value);
  throw InputError(
      fmt::format("{}: {} = {:g} is not supported", find(key, indices, otherwise)->origin, key, value));
}

}  // namespace mote
