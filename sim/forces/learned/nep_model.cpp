#include "sim/forces/learned/nep_model.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"
#include "sim/forces/manybody/screened_nuclei.hpp"

namespace mote {
namespace {

/// Models whose cutoffs go by element were fitted with these radii, by atomic number.
constexpr std::array nep_radii{
    0.426667, 0.613333, 1.6,     1.25333, 1.02667, 1.0,     0.946667, 0.84,    0.853333, 0.893333, 1.86667,
    1.66667,  1.50667,  1.38667, 1.46667, 1.36,    1.32,    1.28,     2.34667, 2.05333,  1.77333,  1.62667,
    1.61333,  1.46667,  1.42667, 1.38667, 1.33333, 1.32,    1.34667,  1.45333, 1.49333,  1.45333,  1.53333,
    1.46667,  1.52,     1.56,    2.52,    2.22667, 1.96,    1.85333,  1.76,    1.65333,  1.53333,  1.50667,
    1.50667,  1.44,     1.53333, 1.64,    1.70667, 1.68,    1.68,     1.64,    1.76,     1.74667,  2.78667,
    2.34667,  2.16,     1.96,    2.10667, 2.09333, 2.08,    2.06667,  2.01333, 2.02667,  2.01333,  2.0,
    1.98667,  1.98667,  1.97333, 2.04,    1.94667, 1.82667, 1.74667,  1.64,    1.57333,  1.54667,  1.48,
    1.49333,  1.50667,  1.76,    1.73333, 1.73333, 1.81333, 1.74667,  1.84,    1.89333,  2.68,     2.41333,
    2.22667,  2.10667,  2.02667, 2.04,    2.05333, 2.06667};

}  // namespace

NepModel::NepModel(const NepFile& file, ElementMap map, double energy_unit)
    : file_(file), map_(std::move(map)), energy_unit_(energy_unit) {
  cutoff_ = std::max(std::ranges::max(cutoffs(file.radial)), std::ranges::max(cutoffs(file.angular)));
  for (const NepRepulsion<double>& repulsion : repulsions()) cutoff_ = std::max(cutoff_, repulsion.outer);
  if (cutoff_ == 0) throw InputError("no type is one of the model's elements");
}

template <class Visit>
void NepModel::for_each_pair(const Visit& visit) const {
  for (size_t center = 0; center < map_.used.size(); ++center) {
    for (size_t other = 0; other < map_.used.size(); ++other)
      visit(center * map_.count() + other, map_.used[center], map_.used[other]);
  }
}

double NepModel::within_radii(double cutoff, double factor, size_t first, size_t second) const {
  if (factor == 0) return cutoff;
  const auto radius = [&](size_t element) {
    if (number_of(element) > std::ssize(nep_radii))
      throw InputError(fmt::format("NEP has no radius for {}", file_.elements[element]));
    return nep_radii.at(number_of(element) - 1);
  };
  return std::min(cutoff, factor * (radius(first) + radius(second)));
}

std::vector<double> NepModel::cutoffs(const NepFile::Basis& basis) const {
  std::vector<double> all(pairs());
  for_each_pair([&](size_t pair, size_t center, size_t other) {
    all[pair] =
        within_radii((basis.cutoffs[center] + basis.cutoffs[other]) / 2, basis.radius_factor, center, other);
  });
  return all;
}

std::vector<std::array<double, nep_group>> NepModel::series(const NepFile::Basis& basis) const {
  const size_t elements = file_.elements.size();
  std::vector<std::array<double, nep_group>> all(pairs() * groups_of(basis) * basis.terms);
  for_each_pair([&](size_t pair, size_t center, size_t other) {
    for (size_t function = 0; function < static_cast<size_t>(basis.functions); ++function) {
      std::array<double, nep_group>* const own = &all[function / nep_group * basis.terms * pairs() + pair];
      for (int term = 0; term < basis.terms; ++term) {
        // The file's terms are (T + 1) / 2, and the kernels' are Chebyshev's T alone.
        const double half =
            basis.coefficients[((function * basis.terms + term) * elements + center) * elements + other] / 2;
        own[term * pairs()].at(function % nep_group) += half;
        own[0].at(function % nep_group) += half;
      }
    }
  });
  return all;
}

std::vector<NepRepulsion<double>> NepModel::repulsions() const {
  std::vector<NepRepulsion<double>> all(pairs());
  if (!file_.repulsion) return all;
  const NepFile::Repulsion& given = *file_.repulsion;
  for_each_pair([&](size_t pair, size_t center, size_t other) {
    const double outer = within_radii(given.outer, given.radius_factor, center, other);
    all[pair] = {given.radius_factor > 0 ? given.inner_share * outer : given.inner, outer};
    ZblConstants constants{.length = 1 / 2.134563};
    if (!given.by_pair.empty()) {
      // The two radii come first, and then each term's strength and decay.
      const auto [low, high] = std::minmax(center, other);
      const double* const own =
          &given.by_pair[10 * (low * file_.elements.size() - low * (low + 1) / 2 + high)];
      all[pair] = {own[0], own[1]};
      for (size_t k = 0; k < 4; ++k) {
        constants.strengths.at(k) = own[2 + 2 * k];
        constants.decays.at(k) = own[3 + 2 * k];
      }
    }
    all[pair].nuclei = constants.between(number_of(center), number_of(other), energy_unit_);
  });
  return all;
}

std::vector<NepQuad<double>> NepModel::weights() const {
  const size_t quads = padded_quads() + 1;
  const size_t descriptors = file_.descriptors();
  const size_t neurons = file_.neurons;
  std::vector<NepQuad<double>> all(map_.count() * neurons * quads);
  for (size_t element = 0; element < map_.used.size(); ++element) {
    const NepFile::Network& network = network_of(map_.used[element]);
    for (size_t neuron = 0; neuron < neurons; ++neuron) {
      NepQuad<double>* const own = &all[neuron * quads * map_.count() + element];
      for (size_t row = 0; row < descriptors; ++row)
        own[row / 4 * map_.count()].of.at(row % 4) =
            network.weights[neuron * descriptors + row] * file_.scales[row];
      own[(quads - 1) * map_.count()] = {{network.biases[neuron], network.outputs[neuron] * energy_unit_}};
    }
  }
  return all;
}

std::vector<double> NepModel::energy_offsets() const {
  std::vector<double> all(map_.count());
  for (size_t element = 0; element < map_.used.size(); ++element)
    all[element] = -(file_.bias + network_of(map_.used[element]).bias) * energy_unit_;
  return all;
}

}  // namespace mote
