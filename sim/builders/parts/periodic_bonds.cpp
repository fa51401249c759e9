#include "sim/builders/parts/periodic_bonds.hpp"

#include <numeric>

#include "kernels/core/errors.hpp"

namespace mote {
namespace {

/// Each particle's neighbours along any bonded interaction.
struct BondedPartners {
  explicit BondedPartners(const Structure& part) : start(part.size() + 1) {
    const auto for_each_pair = [&](const auto& visit) {
      for (const BondedList* interactions : part.topology.kinds()) {
        for (size_t k = 0; k < interactions->members.size(); ++k) {
          if (k % interactions->arity == 0) continue;
          visit(interactions->members[k - 1], interactions->members[k]);
          visit(interactions->members[k], interactions->members[k - 1]);
        }
      }
    };
    for_each_pair([&](int32_t from, int32_t /*to*/) { ++start[from]; });
    std::partial_sum(start.begin(), start.end(), start.begin());
    partners.resize(start.back());
    for_each_pair([&](int32_t from, int32_t to) { partners[--start[from]] = to; });
  }

  std::span<const int32_t> of(int32_t particle) const {
    return std::span(partners).subspan(start[particle], start[particle + 1] - start[particle]);
  }

  std::vector<size_t> start;
  std::vector<int32_t> partners;
};

}  // namespace

Vec3i faces_between(const Structure& part, int32_t from, int32_t to) {
  constexpr double most_faces = 5e8;
  const Box& box = part.box.value();
  const Vec3d edges = box.in_edges(part.position[to] - part.position[from]);
  Vec3i faces;
  for (int axis = 0; axis < 3; ++axis) {
    if (!box.periodic(axis)) continue;
    if (!(std::abs(edges[axis]) < most_faces))
      throw InputError("two bonded particles are too far apart to represent");
    faces[axis] = static_cast<int32_t>(std::round(edges[axis]));
  }
  return faces;
}

void apply_images(Structure& part, const Box& box) {
  for (size_t i = 0; i < part.image.size(); ++i) {
    Vec3i image = part.image[i];
    for (int axis = 0; axis < 3; ++axis) image[axis] *= box.periodic(axis) ? 1 : 0;
    part.position[i] += box.shift(image);
  }
}

void make_molecules_whole(Structure& part) {
  if (part.topology.empty()) return;
  const BondedPartners partners_at(part);
  std::vector<bool> is_placed(part.size());
  std::vector<int32_t> pending;
  for (size_t first = 0; first < part.size(); ++first) {
    if (is_placed[first]) continue;
    is_placed[first] = true;
    pending.assign(1, static_cast<int32_t>(first));
    // Breadth first, so that a network ends up in one compact piece.
    for (size_t next = 0; next < pending.size(); ++next) {
      const int32_t particle = pending[next];
      for (const int32_t partner : partners_at.of(particle)) {
        if (is_placed[partner]) continue;
        is_placed[partner] = true;
        part.position[partner] -= part.box->shift(faces_between(part, particle, partner));
        pending.push_back(partner);
      }
    }
  }
}

}  // namespace mote
