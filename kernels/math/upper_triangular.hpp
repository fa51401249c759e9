#pragma once

#include "kernels/math/box.hpp"
#include "kernels/math/small_exponential.hpp"

namespace mote {

/// This matrix holds a box's edges as columns (the cell matrix), or a map that keeps a box in that form. It
/// also serves for the six components of a symmetric tensor.
struct UpperTriangular {
  Vec3d diagonal;
  Vec3d above;  ///< xy, xz, yz

  MOTE_HOST_DEVICE static UpperTriangular identity() { return {{1, 1, 1}, {}}; }
  MOTE_HOST_DEVICE static UpperTriangular edges_of(const Box& box) {
    return {box.size, {box.xy, box.xz, box.yz}};
  }

  MOTE_HOST_DEVICE double& operator[](int k) { return k < 3 ? diagonal[k] : above[k - 3]; }
  MOTE_HOST_DEVICE double operator[](int k) const { return k < 3 ? diagonal[k] : above[k - 3]; }
  MOTE_HOST_DEVICE bool operator==(const UpperTriangular& b) const {
    return diagonal == b.diagonal && above == b.above;
  }

  MOTE_HOST_DEVICE UpperTriangular operator+(const UpperTriangular& b) const {
    return {diagonal + b.diagonal, above + b.above};
  }
  MOTE_HOST_DEVICE UpperTriangular operator*(double factor) const {
    return {diagonal * factor, above * factor};
  }
  MOTE_HOST_DEVICE Vec3d operator*(Vec3d v) const {
    return {dot({diagonal.x, above.x, above.y}, v), std::fma(diagonal.y, v.y, above.z * v.z),
            diagonal.z * v.z};
  }
  MOTE_HOST_DEVICE UpperTriangular operator*(const UpperTriangular& b) const {
    const Vec3d second = *this * Vec3d{b.above.x, b.diagonal.y, 0};
    const Vec3d third = *this * Vec3d{b.above.y, b.above.z, b.diagonal.z};
    return {{diagonal.x * b.diagonal.x, second.y, third.z}, {second.x, third.x, third.y}};
  }

  MOTE_HOST_DEVICE Vec3d transposed_times(Vec3d v) const {
    return {diagonal.x * v.x, std::fma(above.x, v.x, diagonal.y * v.y),
            dot({above.y, above.z, diagonal.z}, v)};
  }

  MOTE_HOST_DEVICE double trace() const { return diagonal.x + diagonal.y + diagonal.z; }
  MOTE_HOST_DEVICE double determinant() const { return diagonal.x * diagonal.y * diagonal.z; }
  MOTE_HOST_DEVICE double dot_with(const UpperTriangular& b) const {
    return dot(diagonal, b.diagonal) + dot(above, b.above);
  }

  MOTE_HOST_DEVICE UpperTriangular inverse() const {
    const Vec3d d{1 / diagonal.x, 1 / diagonal.y, 1 / diagonal.z};
    return {d, {-above.x * d.x * d.y, (above.x * above.z * d.y - above.y) * d.x * d.z, -above.z * d.y * d.z}};
  }

  /// Sums the Taylor series, since one step's strain is small. Scaling and squaring handles larger ones.
  MOTE_HOST_DEVICE UpperTriangular exponential() const {
    if (above == Vec3d{})
      return {{exp_of_small(diagonal.x), exp_of_small(diagonal.y), exp_of_small(diagonal.z)}, {}};
    UpperTriangular small = *this;
    int halvings = 0;
    for (; halvings < 40 && small.dot_with(small) > 1e-6; ++halvings) small = small * 0.5;
    UpperTriangular sum = identity() + small * 0.25;
    sum = identity() + small * sum * (1.0 / 3);
    sum = identity() + small * sum * 0.5;
    sum = identity() + small * sum;
    for (; halvings > 0; --halvings) sum = sum * sum;
    return sum;
  }

  /// Returns M S M^T, for a symmetric S.
  MOTE_HOST_DEVICE UpperTriangular transform(const UpperTriangular& s) const {
    const Vec3d x = *this * Vec3d{s.diagonal.x, s.above.x, s.above.y};
    const Vec3d y = *this * Vec3d{s.above.x, s.diagonal.y, s.above.z};
    const Vec3d z = *this * Vec3d{s.above.y, s.above.z, s.diagonal.z};
    const Vec3d first = *this * Vec3d{x.x, y.x, z.x};
    const Vec3d second = *this * Vec3d{x.y, y.y, z.y};
    return {{first.x, second.y, diagonal.z * z.z}, {first.y, first.z, second.z}};
  }

  /// No vector grows by more than this: Gershgorin's bound on M M^T, which is exact for a diagonal M.
  MOTE_HOST_DEVICE double most_stretch() const {
    const UpperTriangular s = transform(identity());
    const Vec3d off = upper(s.above, s.above * -1);
    const Vec3d rows = s.diagonal + Vec3d{off.x + off.y, off.x + off.z, off.y + off.z};
    return std::sqrt(std::fmax(rows.x, std::fmax(rows.y, rows.z)));
  }

  MOTE_HOST_DEVICE void become_edges_of(Box& box) const {
    box.size = diagonal;
    box.xy = above.x;
    box.xz = above.y;
    box.yz = above.z;
  }
};

}  // namespace mote
