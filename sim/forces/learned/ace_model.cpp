#include "sim/forces/learned/ace_model.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"
#include "sim/forces/learned/ace_radial.hpp"

namespace mote {

AceModel::AceModel(const AceFile& file, const ElementMap& map) : file_(file), map_(map) {
  for (const size_t place : map.used) densities_ = std::max(densities_, file.embeddings[place].densities + 1);
  lay_out_moments();
  grow_tree(collect_products());
}

// A product with an element that the system lacks is zero.
template <class Visit>
void AceModel::for_each_function(const Visit& visit) const {
  for (size_t center = 0; center < map_.used.size(); ++center) {
    for (const AceFile::Function& function : file_.functions[map_.used[center]]) {
      const std::vector<int32_t> elements = mapped(function.elements, [&](size_t place) {
        return static_cast<int32_t>(std::ranges::find(map_.used, place) - map_.used.begin());
      });
      if (elements.size() > 1 && std::ranges::max(elements) < std::ssize(map_.used))
        visit(center, function, elements);
    }
  }
}

void AceModel::lay_out_moments() {
  for (int32_t element = 0; element < std::ssize(map_.used); ++element) {
    for (int32_t density = 0; density < densities_; ++density) first_rows_[{element, 0, -1 - density}];
  }
  for_each_function(
      [&](size_t /*center*/, const AceFile::Function& function, const std::vector<int32_t>& elements) {
        for (size_t k = 0; k < elements.size(); ++k)
          first_rows_[{elements[k], function.ls[k], function.ns[k]}];
      });
  int32_t column = 0;
  for (auto& [radial, first_row] : first_rows_) {
    const auto [element, degree, n] = radial;
    if (groups_.empty() || groups_.back().element != element) column = 0;
    if (column == 0 || groups_.back().degree != degree || groups_.back().functions == ace_group)
      groups_.push_back({element, degree, 0, column, rows_});
    ++groups_.back().functions;
    ++column;
    first_row = std::exchange(rows_, rows_ + degree + 1);
  }
}

std::map<AceModel::Product, std::vector<double>> AceModel::collect_products() const {
  std::map<Product, std::vector<double>> products;
  const auto coefficients_of = [&](const Product& product, size_t center) {
    return &products.try_emplace(product, map_.count() * densities_).first->second[center * densities_];
  };
  for (const auto& [radial, row] : first_rows_) {
    for (size_t center = 0; center < map_.used.size() && radial[2] < 0; ++center)
      coefficients_of({2 * row}, center)[-1 - radial[2]] = 1;
  }
  for_each_function(
      [&](size_t center, const AceFile::Function& function, const std::vector<int32_t>& elements) {
        const size_t rank = elements.size();
        const size_t densities = file_.embeddings[map_.used[center]].densities;
        for (size_t index = 0; index < function.ms.size() / rank; ++index) {
          // The kernels' harmonics lack the sign of Condon and Shortley. A product has its conjugate's real
          // part.
          double sign = 1;
          std::array<Product, 2> forms;
          for (size_t k = 0; k < rank; ++k) {
            const int32_t m = function.ms[index * rank + k];
            const int32_t row = first_rows_.at({elements[k], function.ls[k], function.ns[k]}) + std::abs(m);
            forms[0].push_back(2 * row + (m < 0 ? 1 : 0));
            forms[1].push_back(2 * row + (m > 0 ? 1 : 0));
            if (m > 0 && m % 2 == 1) sign = -sign;
          }
          for (Product& form : forms) std::ranges::sort(form);
          double* const own = coefficients_of(std::min(forms[0], forms[1]), center);
          for (size_t p = 0; p < densities; ++p)
            own[p + 1] += sign * function.coefficients[index * densities + p];
        }
      });
  return products;
}

// The products come in the order of a dictionary, which is that of the walk.
void AceModel::grow_tree(const std::map<Product, std::vector<double>>& products) {
  Product branch;
  std::vector<size_t> ancestors;
  for (const auto& [product, coefficients] : products) {
    ancestors.resize(std::ranges::mismatch(branch, product).in1 - branch.begin());
    while (ancestors.size() < product.size()) {
      ++(ancestors.empty() ? roots_ : nodes_[ancestors.back()].children);
      const int32_t factor = product[ancestors.size()];
      ancestors.push_back(nodes_.size());
      nodes_.push_back({factor, 0});
    }
    coefficients_.resize((nodes_.size() - 1) * coefficients.size());
    coefficients_.insert(coefficients_.end(), coefficients.begin(), coefficients.end());
    branch = product;
  }
}

/// Returns each column as weights of the basis, and last of the core's repulsion.
std::vector<std::vector<double>> AceModel::columns_of(size_t center, size_t other) const {
  const AceFile::Bond& bond = file_.bond(map_.used[center], map_.used[other]);
  const int32_t densities = file_.embeddings[map_.used[center]].densities;
  std::vector<std::vector<double>> columns;
  for (const auto& [radial, row] : first_rows_) {
    const auto [element, l, n] = radial;
    if (element != static_cast<int32_t>(other)) continue;
    const bool is_in_bond =
        n >= 0 && n < std::ssize(bond.coefficients) && l < std::ssize(bond.coefficients[n]);
    std::vector<double>& column =
        columns.emplace_back(is_in_bond ? bond.coefficients[n][l] : std::vector<double>(bond.terms));
    column.push_back(n == -1 ? 1 : 0);
    if (n >= -1 || -1 - n > densities) continue;
    for (const AceFile::Function& function : file_.functions[map_.used[center]]) {
      if (function.elements != std::vector{static_cast<int32_t>(map_.used[other])}) continue;
      for (size_t k = -2 - n; k < function.coefficients.size(); k += densities)
        column[function.ns[0]] += function.coefficients[k];
    }
  }
  return columns;
}

AceBond AceModel::tabulate(size_t center, size_t other, double step, Cubics& cubics) const {
  if (std::max(center, other) >= map_.used.size()) return {};
  const AceFile::Bond& bond = file_.bond(map_.used[center], map_.used[other]);
  if (bond.cutoff == 0) return {};
  const std::vector<std::vector<double>> columns = columns_of(center, other);
  const int32_t intervals = std::max(static_cast<int32_t>(bond.cutoff / step), 1);
  const AceBond table{bond.cutoff,
                      {intervals / bond.cutoff, intervals},
                      static_cast<int32_t>(columns.size()),
                      cubics.size(),
                      bond.core_end,
                      bond.core_width};
  constexpr size_t most_cubics = size_t{1} << 27;
  if (cubics.size() + intervals * columns.size() > most_cubics)
    throw InputError(
        fmt::format("the radial tables of these elements would have more than {} entries", most_cubics));
  const auto values_at = [&](double r) {
    std::vector<double> values = ace_basis(bond, r);
    values.push_back(ace_core(file_, map_.used[center], map_.used[other], r));
    return values;
  };
  std::vector<ValueAndSlope<double>> before;
  for (int32_t point = 0; point <= intervals; ++point) {
    // The error of this difference is about 1e-9 of a slope.
    constexpr double reach = 5e-6;
    const double r = point / table.distances.per_step;
    const std::array around{values_at(r - reach), values_at(r), values_at(r + reach)};
    const auto here = mapped(columns, [&](const std::vector<double>& column) {
      ValueAndSlope<double> sum;
      for (size_t k = 0; k < column.size(); ++k)
        sum.add(column[k],
                {around[1][k], (around[2][k] - around[0][k]) / (2 * reach * table.distances.per_step)});
      return sum;
    });
    for (size_t k = 0; k < before.size(); ++k)
      cubics.push_back(hermite_cubic(before[k].value, before[k].slope, here[k].value, here[k].slope));
    before = here;
  }
  return table;
}

}  // namespace mote
