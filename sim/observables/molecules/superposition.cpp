#include "sim/observables/molecules/superposition.hpp"
#include <algorithm>
#include <tuple>

namespace mote {

using Matrix4 = std::array<std::array<double, 4>, 4>;

/// Returns the eigenvector of a symmetric matrix's largest eigenvalue, by Jacobi's rotations.
static std::array<double, 4> leading_eigenvector(Matrix4 matrix) {
  constexpr int sweeps = 12;
  Matrix4 vectors = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
  for (size_t k = 0; k < size_t{16} * sweeps; ++k) {
    const size_t p = k / 4 % 4;
    const size_t q = k % 4;
    if (p >= q || matrix[p][q] == 0) continue;
    const double angle = std::atan(2 * matrix[p][q] / (matrix[q][q] - matrix[p][p])) / 2;
    const auto turn = [c = std::cos(angle), s = std::sin(angle)](double& a, double& b) {
      std::tie(a, b) = std::pair(c * a - s * b, s * a + c * b);
    };
    for (size_t j = 0; j < 4; ++j) turn(matrix[j][p], matrix[j][q]);
    for (size_t j = 0; j < 4; ++j) {
      turn(matrix[p][j], matrix[q][j]);
      turn(vectors[p][j], vectors[q][j]);
    }
  }
  const std::array<double, 4> values = {matrix[0][0], matrix[1][1], matrix[2][2], matrix[3][3]};
  return vectors.at(std::ranges::max_element(values) - values.begin());
}

/// This is Horn's method of quaternions (1987).
Superposition::Superposition(std::span<const Vec3d> points, std::span<const Vec3d> references,
                             std::span<const GroupMember> members) {
  for (size_t k = 0; k < points.size(); ++k) {
    from_ += points[k] * members[k].weight;
    to_ += references[k] * members[k].weight;
  }
  std::array<Vec3d, 3> sums;
  for (size_t k = 0; k < points.size(); ++k) {
    for (int axis = 0; axis < 3; ++axis)
      sums.at(axis) += (references[k] - to_) * ((points[k] - from_)[axis] * members[k].weight);
  }
  const auto [x, y, z] = sums;
  quaternion_ = leading_eigenvector({{{x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                                      {y.z - z.y, x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                                      {z.x - x.z, x.y + y.x, y.y - x.x - z.z, y.z + z.y},
                                      {x.y - y.x, z.x + x.z, y.z + z.y, z.z - x.x - y.y}}});
}

Vec3d Superposition::operator()(Vec3d point) const {
  const Vec3d axis{quaternion_[1], quaternion_[2], quaternion_[3]};
  const Vec3d arm = point - from_;
  return to_ + arm + cross(axis, cross(axis, arm) + arm * quaternion_[0]) * 2;
}

}  // namespace mote
