#include <algorithm>
#include <limits>

#include "kernels/core/errors.hpp"
#include "sim/builders/parts/builders.hpp"
#include "sim/builders/parts/periodic_bonds.hpp"
#include "sim/structure/reordering.hpp"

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
  WorkShare share;  ///< The copies that this rank makes. The rest of these calls number only those.

  int32_t all() const { return static_cast<int32_t>(copies.x * copies.y * copies.z); }
  int64_t first() const { return share.begin(all()); }
  int64_t size() const { return share.end(all()) - first(); }
  Vec3<int64_t> place_of(int64_t copy) const {
    copy += first();
    return {copy % copies.x, copy / copies.x % copies.y, copy / (copies.x * copies.y)};
  }
  /// The place may lie outside the tiling, and is wrapped into it.
  int64_t copy_at(Vec3<int64_t> place) const {
    for (int axis = 0; axis < 3; ++axis)
      place[axis] = (place[axis] % copies[axis] + copies[axis]) % copies[axis];
    return place.x + copies.x * (place.y + copies.y * place.z) - first();
  }
};

/// Call while the part is still one copy. A bonded interaction across a face joins neighbouring copies.
void repeat_interactions(BondedList& interactions, const Structure& part, Tiling tiling) {
  const std::vector<int32_t> members = interactions.members;
  std::vector<Vec3<int64_t>> faces(members.size());  // From each bonded interaction's first member.
  for (size_t k = 0; k < members.size(); ++k) {
    if (k % interactions.arity != 0)
      faces[k] = faces[k - 1] + faces_between(part, members[k - 1], members[k]).as<int64_t>();
  }
  repeat(interactions.type, tiling.size());
  interactions.members.resize(members.size() * tiling.size());
  for (int64_t copy = 0; copy < tiling.size() && !members.empty(); ++copy) {
    const Vec3<int64_t> place = tiling.place_of(copy);
    for (size_t k = 0; k < members.size(); ++k) {
      const int64_t holder = faces[k] == Vec3<int64_t>{} ? copy : tiling.copy_at(place - faces[k]);
      interactions.members[copy * members.size() + k] =
          static_cast<int32_t>(members[k] + holder * part.size());
    }
  }
}

bool has_interactions_across_faces(const Structure& part) {
  for (const BondedList* interactions : part.topology.kinds()) {
    for (size_t k = 0; k < interactions->members.size(); ++k) {
      if (k % interactions->arity != 0 &&
          faces_between(part, interactions->members[k - 1], interactions->members[k]) != Vec3i{})
        return true;
    }
  }
  return false;
}

}  // namespace

int64_t largest_id(std::span<const int64_t> ids, const IdRange& id_range) {
  return id_range.allreduce_max(ids.empty() ? 0 : std::max<int64_t>(0, std::ranges::max(ids)));
}

int64_t id_shift(int64_t largest, std::span<const int64_t> ids, const IdRange& id_range) {
  const bool has_zero = id_range.allreduce_or(std::ranges::count(ids, 0) > 0);
  return has_zero && largest < std::numeric_limits<int64_t>::max() ? largest + 1 : largest;
}

void replicate(Structure& part, Vec3<int64_t> copies) {
  if (copies == Vec3<int64_t>{1, 1, 1}) return;
  if (!part.box) throw InputError("only a part with a box of its own can be replicated");
  const Vec3d factor = copies.as<double>();
  const IdRange unit = part.id_range;
  const int64_t unit_size = part.total();
  check_particle_count(factor.x * factor.y * factor.z * static_cast<double>(unit_size), unit.ranks);
  if (unit_size == 0) throw InputError("there are no particles to replicate");
  Tiling tiling{copies};
  const int64_t id_step = id_shift(largest_id(part.id, unit), part.id, unit);
  const int64_t molecule_step = largest_id(part.molecule, unit);
  const int64_t resid_step = std::min(largest_id(part.names.resid, unit), max_particles);
  const int64_t residue_step = largest_id(part.names.residue_number, unit);
  if (std::max({id_step, molecule_step, residue_step}) > std::numeric_limits<int64_t>::max() / tiling.all()) {
    throw InputError("the copies' ids would overflow");
  }

  if (unit.allreduce_or(!part.molecule.empty() || !part.topology.empty())) {
    // A molecule must lie in one copy to keep one id.
    apply_images(part, *part.box);
    make_molecules_whole(part);
  }
  // Image flags count the old box, and mean nothing in the new one.
  part.image.clear();
  // Each rank makes some copies of all of it, or if they are too few, all copies of its own id range.
  const bool shares_copies = unit.is_whole() || (tiling.all() >= unit.share().ranks &&
                                                 !unit.allreduce_or(has_interactions_across_faces(part)));
  if (shares_copies) {
    gather_whole(part);
    tiling.share = unit.share();
  }
  const size_t size = part.size();
  for (BondedList* interactions : part.topology.kinds()) repeat_interactions(*interactions, part, tiling);
  part.for_each_array([&](auto& values) { repeat(values, tiling.size()); });
  for (int64_t own = 0; own < tiling.size(); ++own) {
    const int64_t copy = tiling.first() + own;
    const Vec3d shift = part.box->along_edges(tiling.place_of(own).as<double>());
    for (size_t k = 0, i = own * size; k < size; ++k, ++i) {
      part.position[i] += shift;
      if (!part.id.empty()) part.id[i] += copy * id_step;
      if (!part.molecule.empty() && part.molecule[i] > 0) part.molecule[i] += copy * molecule_step;
      if (!part.names.residue_number.empty()) part.names.residue_number[i] += copy * residue_step;
      if (!part.names.resid.empty()) part.names.resid[i] += copy * resid_step;
      if (!shares_copies) part.row.push_back(copy * unit_size + unit.first + static_cast<int64_t>(k));
    }
  }
  part.box->stretch(factor);
  part.id_range = IdRange::of(unit.ranks, part.size());
  if (!shares_copies) put_in_order(part, unit.ranks);
}

}  // namespace mote
