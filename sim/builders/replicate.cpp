#include <algorithm>
#include <limits>

#include "kernels/core/errors.hpp"
#include "sim/builders/builders.hpp"
#include "sim/builders/periodic_links.hpp"

namespace mote {
namespace {

template <class T>
void repeat(std::vector<T>& values, size_t times) {
  const size_t size = values.size();
  values.resize(size * times);
  for (size_t copy = 1; copy < times; ++copy) std::copy_n(values.data(), size, values.data() + copy * size);
}

struct Tiling {
  Vec3<int64_t> copies;

  int64_t size() const { return copies.x * copies.y * copies.z; }
  Vec3<int64_t> place_of(int64_t copy) const {
    return {copy % copies.x, copy / copies.x % copies.y, copy / (copies.x * copies.y)};
  }
  /// Any place, wrapped.
  int64_t copy_at(Vec3<int64_t> place) const {
    for (int axis = 0; axis < 3; ++axis)
      place[axis] = (place[axis] % copies[axis] + copies[axis]) % copies[axis];
    return place.x + copies.x * (place.y + copies.y * place.z);
  }
};

/// A molecule must lie in one copy to keep one id.
void gather_molecules(Structure& part) {
  const Box& box = part.box.value();
  for (size_t i = 0; i < part.image.size(); ++i) {
    Vec3i image = part.image[i];
    for (int axis = 0; axis < 3; ++axis) image[axis] *= box.periodic(axis) ? 1 : 0;
    part.position[i] += box.shift(image);
  }
  make_molecules_whole(part);
}

/// Call while the part is still one copy. A link across a face joins neighbouring copies.
void repeat_links(Links& links, const Structure& part, Tiling tiling) {
  const std::vector<int32_t> members = links.members;
  std::vector<Vec3<int64_t>> faces(members.size());  // From each link's first member.
  for (size_t k = 0; k < members.size(); ++k) {
    if (k % links.arity != 0)
      faces[k] = faces[k - 1] + faces_between(part, members[k - 1], members[k]).as<int64_t>();
  }
  repeat(links.type, tiling.size());
  links.members.resize(members.size() * tiling.size());
  for (int64_t copy = 0; copy < tiling.size() && !members.empty(); ++copy) {
    const Vec3<int64_t> place = tiling.place_of(copy);
    for (size_t k = 0; k < members.size(); ++k) {
      const int64_t holder = faces[k] == Vec3<int64_t>{} ? copy : tiling.copy_at(place - faces[k]);
      links.members[copy * members.size() + k] = static_cast<int32_t>(members[k] + holder * part.size());
    }
  }
}

}  // namespace

int64_t largest_id(std::span<const int64_t> ids) {
  return ids.empty() ? 0 : std::max<int64_t>(0, *std::max_element(ids.begin(), ids.end()));
}

void replicate(Structure& part, Vec3<int64_t> copies) {
  if (copies == Vec3<int64_t>{1, 1, 1}) return;
  if (!part.box) throw InputError("only a part with a box of its own can be replicated");
  const Vec3d factor = copies.as<double>();
  const size_t size = part.size();
  check_particle_count(factor.x * factor.y * factor.z * static_cast<double>(size));
  if (size == 0) throw InputError("there are no particles to replicate");
  const Tiling tiling{copies};
  const int64_t id_step = largest_id(part.id);
  const int64_t molecule_step = largest_id(part.molecule);
  if (std::max(id_step, molecule_step) > std::numeric_limits<int64_t>::max() / tiling.size()) {
    throw InputError("the copies' ids would overflow");
  }

  if (!part.molecule.empty() || !part.topology.empty()) gather_molecules(part);
  for (Links* links : part.topology.kinds()) repeat_links(*links, part, tiling);
  // Image flags count the old box, and mean nothing in the new one.
  part.image.clear();
  part.for_each_array([&](auto& values) { repeat(values, tiling.size()); });
  Box& box = *part.box;
  for (int64_t copy = 1; copy < tiling.size(); ++copy) {
    const Vec3d shift = box.along_edges(tiling.place_of(copy).as<double>());
    for (size_t i = copy * size; i < (copy + 1) * size; ++i) {
      part.position[i] += shift;
      if (!part.id.empty()) part.id[i] += copy * id_step;
      if (!part.molecule.empty() && part.molecule[i] > 0) part.molecule[i] += copy * molecule_step;
    }
  }
  box.stretch(factor);
}

}  // namespace mote
