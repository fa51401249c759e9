#include "sim/forces/manybody/meam_model.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"
#include "sim/forces/manybody/screened_nuclei.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

struct MeamLattice {
  std::string_view name;
  double neighbors;
  double nearest2;  ///< The square of their distance over the lattice constant, or zero for a compound's
                    ///< lattice.
  /// These are the squares of the partial densities of degrees 1 to 3, if each neighbour gives one.
  std::array<double, 3> shape;
  double second_neighbors, ratio2;  ///< The second is the square of their distance over the first's.
  int screens;                      ///< So many atoms screen each,
  double ellipse;                   ///< and lie on this ellipse.
};

namespace {

const MeamLattice& meam_lattice(const std::string& name, const std::string& origin) {
  static constexpr std::array<MeamLattice, 10> lattices = {
      {{"fcc", 12, 0.5, {}, 6, 2, 4, 1},
       {"bcc", 8, 0.75, {}, 6, 4.0 / 3, 4, 2},
       {"hcp", 12, 1, {0, 0, 1.0 / 3}, 6, 2, 4, 1},
       {"sc", 6, 1, {}, 12, 2, 2, 1},
       {"dim", 1, 1, {1, 2.0 / 3, 0.4}, 0, 1, 0, 0},
       {"dia", 4, 3.0 / 16, {0, 0, 32.0 / 9}, 12, 8.0 / 3, 1, 0.5},
       {"dia3", 4, 3.0 / 16, {0, 0, 32.0 / 9}, 12, 11.0 / 3, 4, 1},
       {"b1", 6, 0, {}, 12, 2, 2, 1},
       {"b2", 8, 0, {}, 6, 4.0 / 3, 4, 2},
       {"l12", 12, 0, {}, 6, 2, 4, 1}}};
  const auto* const found = std::ranges::find(lattices, name, &MeamLattice::name);
  if (found == lattices.end())
    throw InputError(
        fmt::format("{}: the reference structure {} is not supported. Mote has fcc, bcc, hcp, sc, dim, "
                    "dia, dia3, b1, b2 and l12",
                    origin, shown(name)));
  return *found;
}

MeamForm meam_form(const MeamLibrary::Entry& entry) {
  if (entry.form == 0 || entry.form == 4) return MeamForm::root;
  if (entry.form == 1) return MeamForm::exponential;
  if (entry.form == 3) return MeamForm::logistic;
  if (entry.form == -5) return MeamForm::signed_root;
  throw InputError(entry.origin + ": ibar must be 0, 1, 3, 4 or -5");
}

}  // namespace

MeamModel::MeamModel(std::span<const MeamLibrary::Entry* const> listed, const MeamSettings& settings,
                     std::span<const size_t> used)
    : count_(used.size()),
      cutoff_(settings.positive("rc", {}, 4)),
      taper_(settings.positive("delr", {}, 0.1)),
      mixing_(static_cast<MeamMixing>(settings.choice("ialloy", {}, 0, 2))),
      rose_form_(settings.choice("erose_form", {}, 0, 2)),
      pairs_(square(count_)) {
  settings.choice("mixture_ref_t", {}, 0, 0);
  for (size_t index = 0; index < square(count_) * count_; ++index) {
    const std::vector indices{used[index / count_ / count_], used[index / count_ % count_],
                              used[index % count_]};
    const double least = settings.number("cmin", indices, 2);
    const double most = settings.number("cmax", indices, 2.8);
    if (!(least < most && most < 100))
      throw InputError(fmt::format("Cmax({0},{1},{2}) must be above Cmin({0},{1},{2}), and below 100",
                                   std::min(indices[0], indices[1]) + 1, std::max(indices[0], indices[1]) + 1,
                                   indices[2] + 1));
    screens_.push_back({least, 1 / (most - least)});
  }
  for (const size_t index : used) add_element(*listed[index], settings, index);
  for (size_t first = 0; first < count_; ++first) {
    set_background(first, settings.choice("bkgd_dyn", {}, 0, 1) == 0, listed[used[first]]->form > 0);
    for (size_t second = 0; second < count_; ++second) {
      if (used[first] < used[second]) add_alloy(settings, first, second, used);
    }
  }
  for (const Pair& pair : pairs_) {
    if (!std::isfinite(pair_energy(pair, pair.distance) + pair_energy(pair, cutoff_)))
      throw InputError(
          fmt::format("these parameters give {} and {} no finite pair energy in the structure {}",
                      listed[used[pair.first]]->name, listed[used[pair.second]]->name, pair.lattice->name));
  }
}

void MeamModel::add_element(const MeamLibrary::Entry& entry, const MeamSettings& settings, size_t index) {
  const MeamLattice& own = meam_lattice(entry.lattice, entry.origin);
  if (own.nearest2 == 0) throw InputError(entry.origin + ": an element's lattice cannot be a compound's");
  if (own.neighbors != entry.neighbors)
    throw InputError(fmt::format("{}: z must be {:g} for {}", entry.origin, own.neighbors, own.name));
  if (entry.weights[0] != 1) throw InputError(entry.origin + ": t0 must be 1");
  const std::vector twice{index, index};
  const MeamParameters::Line* const other = settings.find("lattce", twice);
  const Pair pair{.first = elements_.size(),
                  .second = elements_.size(),
                  .lattice = other != nullptr ? &meam_lattice(other->lattice, other->origin) : &own,
                  .cohesion = settings.number("ec", twice, entry.cohesion),
                  .alpha = settings.number("alpha", twice, entry.alpha),
                  .distance = settings.positive("re", twice, entry.constant * std::sqrt(own.nearest2))};
  if (pair.lattice->nearest2 == 0)
    throw InputError(other->origin + ": an element's lattice cannot be a compound's");
  add_pair(pair, settings, twice);
  const double augmented = entry.weights[1] + settings.choice("augt1", {}, 1, 1) * 0.6 * entry.weights[3];
  elements_.push_back({.density = settings.positive("rho0", {index}, entry.density),
                       .per_distance = 1 / pair.distance,
                       .decays = entry.decays,
                       .weights = {augmented, entry.weights[2], entry.weights[3]},
                       .embedding = entry.scale * pair.cohesion,
                       .smoothing = settings.positive("gsmooth_factor", {}, 99),
                       .form = meam_form(entry),
                       .is_linear_below_zero = settings.choice("emb_lin_neg", {}, 0, 1) == 1});
  atomic_numbers_.push_back(entry.atomic_number);
}

void MeamModel::add_alloy(const MeamSettings& settings, size_t first, size_t second,
                          std::span<const size_t> used) {
  const std::vector indices{used[first], used[second]};
  const MeamParameters::Line* const line = settings.find("lattce", indices, 0, "fcc");
  const MeamLattice& lattice =
      line != nullptr ? meam_lattice(line->lattice, line->origin) : meam_lattice("fcc", "");
  const auto mixed = [&](const char* key, double Pair::*member, double share = 0.5, double less = 0) {
    const double given = settings.number(key, indices, 0);
    return given != 0
               ? given
               : std::lerp(pair_of(first, first).*member, pair_of(second, second).*member, share) - less;
  };
  if (settings.number("re", indices, 0) != 0) settings.positive("re", indices, 1);
  add_pair({.first = first,
            .second = second,
            .lattice = &lattice,
            .cohesion = mixed("ec", &Pair::cohesion, lattice.name == "l12" ? 0.25 : 0.5,
                              settings.number("delta", indices, 0)),
            .alpha = mixed("alpha", &Pair::alpha),
            .distance = mixed("re", &Pair::distance)},
           settings, indices);
}

void MeamModel::add_pair(Pair pair, const MeamSettings& settings, const std::vector<size_t>& indices) {
  pair.attraction = settings.number("attrac", indices, 0);
  pair.repulsion = settings.number("repuls", indices, 0);
  pair.has_second_neighbors = settings.choice("nn2", indices, 0, 1) == 1;
  pair.has_zbl = settings.choice("zbl", indices, 1, 1) == 1;
  pairs_[pair.first * count_ + pair.second] = pairs_[pair.second * count_ + pair.first] = pair;
}

/// The background is the density in the element's own structure at rest.
void MeamModel::set_background(size_t element, bool is_fixed, bool scales) {
  MeamElement<double>& own = elements_[element];
  const Pair& pair = pair_of(element, element);
  const MeamLattice& lattice = *pair.lattice;
  double background = own.density * lattice.neighbors;
  if (is_fixed && pair.has_second_neighbors)
    background += second_neighbors(pair, element, element) *
                  own.partial_density(0, pair.distance * std::sqrt(lattice.ratio2)).value;
  double gamma = 0;
  for (size_t l = 0; l < 3; ++l) gamma += own.weights.at(l) * lattice.shape.at(l) / square(lattice.neighbors);
  own.per_background = 1 / (background * (is_fixed && scales ? own.angular_factor(gamma).value : 1));
}

double MeamModel::widest_ellipse() const {
  return std::ranges::max(
      mapped(screens_, [](const MeamScreen<double>& own) { return own.least + 1 / own.per_width; }));
}

double MeamModel::reach() const {
  const double most = std::max(widest_ellipse(), 2.0);
  return cutoff_ * most / (2 * std::sqrt(most - 1));
}

double MeamModel::screening(size_t ends, size_t third, double ellipse) const {
  return screens_[(ends * count_ + ends) * count_ + third](ellipse).value;
}

/// Counts a centre's second neighbours, which are of its own element, each times its screening.
double MeamModel::second_neighbors(const Pair& pair, size_t center, size_t other) const {
  const MeamLattice& lattice = *pair.lattice;
  const double by_other = screening(center, other, lattice.ellipse);
  const bool has_own_screens = lattice.name == "l12" && center == pair.first;
  return lattice.second_neighbors * (has_own_screens
                                         ? square(by_other * screening(center, center, lattice.ellipse))
                                         : std::pow(by_other, lattice.screens));
}

double MeamModel::rose_energy(const Pair& pair, double r) const {
  const double stretch = pair.alpha * (r / pair.distance - 1);
  double cubic = stretch >= 0 ? pair.attraction : pair.repulsion;
  if (rose_form_ == 0) cubic *= pair.distance / r;
  if (rose_form_ == 1) cubic = pair.repulsion / r - pair.attraction;
  return -pair.cohesion * (1 + stretch + cubic * stretch * square(stretch)) * std::exp(-stretch);
}

/// Returns an atom's embedding energy in the pair's structure, or NaN if it has next to no density.
double MeamModel::embedding_energy(const Pair& pair, bool of_first, double r) const {
  const size_t center = of_first ? pair.first : pair.second;
  const size_t other = of_first ? pair.second : pair.first;
  const MeamElement<double>& own = elements_[center];
  const MeamElement<double>& around = elements_[other];
  const auto from_own = [&](int l) { return own.partial_density(l, r).value; };
  const auto from_other = [&](int l) { return around.partial_density(l, r).value; };
  const MeamLattice& lattice = *pair.lattice;
  // In L12, eight of the first element's twelve neighbours are its own.
  const double alike = lattice.name == "l12" && of_first ? 8 : 0;
  const double nearest = alike * from_own(0) + (lattice.neighbors - alike) * from_other(0);
  std::array<double, 3> squares{};
  for (int l = 1; l <= 3; ++l) squares.at(l - 1) = lattice.shape.at(l - 1) * square(from_other(l));
  if (alike > 0) squares[1] = 8.0 / 3 * square(from_own(2) - from_other(2));
  const double weighted_squares =
      8 * from_own(0) * square(own.weights[1]) + 4 * from_other(0) * square(around.weights[1]);
  if (alike > 0 && mixing_ == MeamMixing::by_squares && weighted_squares > 0)
    squares[1] = 8.0 / 3 * square(own.weights[1] * from_own(2) - around.weights[1] * from_other(2)) *
                 nearest / weighted_squares;

  double density = nearest;
  if (pair.has_second_neighbors)
    density +=
        second_neighbors(pair, center, other) * own.partial_density(0, r * std::sqrt(lattice.ratio2)).value;
  if (density <= 1e-14) return NAN;
  const double own_share = mixing_ == MeamMixing::none ? 1 : alike > 0 ? alike * from_own(0) / nearest : 0;
  double gamma = 0;
  for (size_t l = 0; l < 3; ++l)
    gamma += std::lerp(around.weights.at(l), own.weights.at(l), own_share) * squares.at(l) / square(density);
  return own.embedding_at(density * own.angular_factor(gamma).value * own.per_background).value;
}

/// This would be the pair energy if the second neighbours had none.
double MeamModel::first_neighbor_energy(const Pair& pair, double r) const {
  std::array embeddings{embedding_energy(pair, true, r), embedding_energy(pair, false, r)};
  if (r == 0 || (std::isnan(embeddings[0]) && std::isnan(embeddings[1]))) return 0;
  for (double& energy : embeddings) energy = std::isnan(energy) ? 0 : energy;
  if (pair.lattice->name != "l12")
    return (2 * rose_energy(pair, r) - embeddings[0] - embeddings[1]) / pair.lattice->neighbors;
  return rose_energy(pair, r) / 3 - embeddings[0] / 4 - embeddings[1] / 12 -
         series_energy(pair_of(pair.first, pair.first), r);
}

/// Takes away the second neighbours' pair energy, which depends on their own second neighbours, and so on
/// (Lee & Baskes 2000).
double MeamModel::series_energy(const Pair& pair, double r) const {
  const double factor = -second_neighbors(pair, pair.first, pair.second) / pair.lattice->neighbors;
  double energy = first_neighbor_energy(pair, r);
  for (int n = 1; n <= 10 && factor != 0; ++n) {
    const double term =
        std::pow(factor, n) * first_neighbor_energy(pair, r * std::pow(pair.lattice->ratio2, n / 2.0));
    if (std::abs(term) < 1e-20) break;
    energy += term;
  }
  return energy;
}

double MeamModel::pair_energy(const Pair& pair, double r) const {
  const MeamLattice& lattice = *pair.lattice;
  double energy = first_neighbor_energy(pair, r);
  if (pair.has_second_neighbors && (lattice.nearest2 == 0 || lattice.name == "dia")) {
    const auto among = [&](size_t center, size_t other) {
      return second_neighbors(pair, center, other) *
             series_energy(pair_of(center, center), r * std::sqrt(lattice.ratio2));
    };
    const double first = among(pair.first, pair.second);
    const double second = among(pair.second, pair.first);
    energy -= lattice.name == "l12" ? (3 * first + second) / 24 : (first + second) / (2 * lattice.neighbors);
  } else if (pair.has_second_neighbors) {
    energy = series_energy(pair, r);
  }
  const double kept = meam_switch((pair.alpha * (r / pair.distance - 1) + 3) / 2).value;
  if (!pair.has_zbl || kept == 1) return energy;
  const ZblConstants constants{.strengths = {0.18175, 0.50986, 0.28022, 0.028171}, .coulomb = 14.3997};
  const double core =
      r > 0 ? constants.between(atomic_numbers_[pair.first], atomic_numbers_[pair.second])(r).value : 1;
  return kept > 0 ? std::lerp(core, energy, kept) : core;
}

Cubics MeamModel::pair_cubics(double energy_unit) const {
  Cubics all;
  for (const Pair& pair : pairs_) {
    std::vector<double> values(table_points);
    for (int32_t k = 0; k < table_points; ++k) values[k] = pair_energy(pair, k * table_step());
    std::ranges::copy(cubics_by_differences(values, energy_unit), std::back_inserter(all));
  }
  return all;
}

}  // namespace mote
