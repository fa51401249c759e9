#pragma once

#include "kernels/learned/nep/nep_centers.hpp"
#include "sim/forces/learned/nep_file.hpp"
#include "sim/parameters/element_map.hpp"

namespace mote {

/// The part of a file that one system's elements need, laid out for the kernels. Tables of pairs go by centre
/// and then by neighbour.
class NepModel {
 public:
  /// Throws InputError.
  NepModel(const NepFile& file, ElementMap map, double energy_unit);

  const NepFile& file() const { return file_; }
  const ElementMap& map() const { return map_; }
  double cutoff() const { return cutoff_; }

  /// The kernels come in a few sizes, and these are the least that serve.
  int padded_degrees() const { return file_.degrees <= 4 ? 4 : 8; }
  int padded_quads() const {
    return file_.descriptors() <= 4 * 9 ? 9 : file_.descriptors() <= 4 * 17 ? 17 : 55;
  }
  static int32_t groups_of(const NepFile::Basis& basis) { return divide_up(basis.functions, nep_group); }
  int32_t moments() const {
    return groups_of(file_.angular) * nep_group * padded_degrees() * (padded_degrees() + 2);
  }

  std::vector<double> cutoffs(const NepFile::Basis& basis) const;
  std::vector<std::array<double, nep_group>> series(const NepFile::Basis& basis) const;
  std::vector<NepRepulsion<double>> repulsions() const;
  std::vector<NepQuad<double>> weights() const;
  std::vector<double> energy_offsets() const;

 private:
  /// Calls visit(pair, centre, neighbour) with the places in the file of each pair that interacts.
  template <class Visit>
  void for_each_pair(const Visit& visit) const;
  size_t pairs() const { return square<size_t>(map_.count()); }
  int number_of(size_t element) const { return atomic_number(file_.elements[element]); }
  double within_radii(double cutoff, double factor, size_t first, size_t second) const;
  const NepFile::Network& network_of(size_t element) const {
    return file_.networks[file_.networks.size() == 1 ? 0 : element];
  }

  const NepFile& file_;
  ElementMap map_;
  double energy_unit_, cutoff_ = 0;
};

}  // namespace mote
