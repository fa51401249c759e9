// MEAM has no pair energy among its parameters. That follows from a *reference structure* for each pair of
// elements, whose energy must obey Rose's equation of state at every size.
#pragma once

#include "kernels/manybody/embedding/meam.hpp"
#include "sim/forces/manybody/meam_settings.hpp"
#include "sim/parameters/cubic_fit.hpp"

namespace mote {

struct MeamLattice;

/// Its elements are numbered as the constructor's `used` lists them. Energies are in the library's unit.
class MeamModel {
 public:
  /// `listed` has the elements in the parameter file's order, and `used` places in it. Throws InputError.
  MeamModel(std::span<const MeamLibrary::Entry* const> listed, const MeamSettings& settings,
            std::span<const size_t> used);

  const std::vector<MeamElement<double>>& elements() const { return elements_; }
  const std::vector<MeamScreen<double>>& screens() const { return screens_; }
  MeamMixing mixing() const { return mixing_; }
  double cutoff() const { return cutoff_; }
  double taper() const { return taper_; }
  double widest_ellipse() const;
  bool has_zbl(size_t one, size_t other) const { return pair_of(one, other).has_zbl; }
  /// An atom can screen a pair from somewhat beyond the cutoff.
  double reach() const;

  /// LAMMPS tabulates the pair energies at these points, and potentials are fitted with that table.
  static constexpr int32_t table_points = 1000;
  double table_step() const { return 1.1 * cutoff_ / table_points; }
  Cubics pair_cubics(double energy_unit) const;

 private:
  /// `first` and `second` are in the parameter file's order, which matters to L12: it has three of the first.
  struct Pair {
    size_t first = 0, second = 0;
    const MeamLattice* lattice = nullptr;
    double cohesion = 0, alpha = 0, distance = 0, attraction = 0, repulsion = 0;
    bool has_second_neighbors = false, has_zbl = false;
  };

  void add_element(const MeamLibrary::Entry& entry, const MeamSettings& settings, size_t index);
  void add_alloy(const MeamSettings& settings, size_t first, size_t second, std::span<const size_t> used);
  void add_pair(Pair pair, const MeamSettings& settings, const std::vector<size_t>& indices);
  void set_background(size_t element, bool is_fixed, bool scales);

  const Pair& pair_of(size_t one, size_t other) const { return pairs_[one * count_ + other]; }
  double screening(size_t ends, size_t third, double ellipse) const;
  double second_neighbors(const Pair& pair, size_t center, size_t other) const;
  double rose_energy(const Pair& pair, double r) const;
  double embedding_energy(const Pair& pair, bool of_first, double r) const;
  double first_neighbor_energy(const Pair& pair, double r) const;
  double series_energy(const Pair& pair, double r) const;
  double pair_energy(const Pair& pair, double r) const;

  size_t count_;
  double cutoff_, taper_;
  MeamMixing mixing_;
  int rose_form_;
  std::vector<MeamElement<double>> elements_;
  std::vector<double> atomic_numbers_;
  std::vector<MeamScreen<double>> screens_;
  std::vector<Pair> pairs_;
};

}  // namespace mote
