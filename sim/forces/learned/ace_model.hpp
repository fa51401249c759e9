#pragma once

#include <map>

#include "sim/forces/learned/ace_file.hpp"
#include "sim/parameters/cubic_fit.hpp"
#include "sim/parameters/element_map.hpp"

namespace mote {

/// The part of a file that one system's elements need, laid out for the kernels. All elements of centre share
/// one set of moments and one tree, so that the threads of a warp stay in step.
class AceModel {
 public:
  AceModel(const AceFile& file, const ElementMap& map);

  const std::vector<AceGroup>& groups() const { return groups_; }
  int32_t rows() const { return rows_; }
  /// This counts the core's repulsion too.
  int32_t densities() const { return densities_; }

  const std::vector<AceNode>& nodes() const { return nodes_; }
  int32_t roots() const { return roots_; }
  double coefficient(size_t node, size_t center, size_t density) const {
    return coefficients_[(node * map_.count() + center) * densities_ + density];
  }

  /// Appends a pair's table to `cubics`, with about this step, and says where it is. Throws InputError.
  AceBond tabulate(size_t center, size_t other, double step, Cubics& cubics) const;

 private:
  /// Names a radial function, by the element of its neighbours, l and n. A negative n stands for the part of
  /// density -1 - n that is a plain sum over the neighbours.
  using Radial = std::array<int32_t, 3>;
  /// Each factor is twice its row, plus one for a conjugate.
  using Product = std::vector<int32_t>;

  /// Calls visit(centre, function, elements of its factors) for the functions of rank 2 and more.
  template <class Visit>
  void for_each_function(const Visit& visit) const;
  void lay_out_moments();
  std::map<Product, std::vector<double>> collect_products() const;
  void grow_tree(const std::map<Product, std::vector<double>>& products);
  std::vector<std::vector<double>> columns_of(size_t center, size_t other) const;

  const AceFile& file_;
  const ElementMap& map_;
  int32_t densities_ = 0, rows_ = 0, roots_ = 0;
  std::map<Radial, int32_t> first_rows_;
  std::vector<AceGroup> groups_;
  std::vector<AceNode> nodes_;
  std::vector<double> coefficients_;
};

}  // namespace mote
