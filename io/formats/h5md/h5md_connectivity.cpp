#include "io/formats/h5md/h5md_connectivity.hpp"

#include <algorithm>

#include "sim/model/leader_output.hpp"

namespace mote {
namespace {

struct BondPaths {
  explicit BondPaths(const std::string& kind)
      : members("connectivity/" + kind + "s"),
        types("parameters/mote/" + kind + "_types"),
        type_names("parameters/mote/" + kind + "_type_names") {}

  std::string members, types, type_names;
};

constexpr const char* other_kinds_path = "parameters/mote/other_kinds";

}  // namespace

void write_connectivity(const h5::Handle& file, const System& system, std::vector<Extent>& frozen) {
  if (system.topology.empty()) return;
  h5::create_group(file, "connectivity");
  std::vector<std::string> others;
  hobj_ref_t particles = 0;
  h5::check(H5Rcreate(&particles, file.id(), "particles/trajectory", H5R_OBJECT, -1));
  for (size_t kind = 0; kind < system.topology.kind_count(); ++kind) {
    const BondedList& interactions = *system.topology.kinds()[kind];
    if (interactions.total() == 0) continue;
    const BondPaths paths(system.topology.name_of(kind));
    const h5::Handle members = h5::create_dataset(
        file, paths.members, {interactions.total(), static_cast<hsize_t>(interactions.arity)},
        H5T_NATIVE_INT64);
    h5::set_attribute(members, "particles_group", {}, H5T_STD_REF_OBJ, &particles);
    const h5::Handle types = h5::create_dataset(file, paths.types, {interactions.total()}, H5T_NATIVE_INT32);
    for_interactions_of_each_piece(
        system, kind, [&](const System& piece, const BondedList& own, size_t before) {
          std::vector<int64_t> ids(own.members.size());
          std::ranges::transform(own.members, ids.begin(), [&](int32_t tag) { return piece.id[tag]; });
          std::vector<int32_t> numbers = own.type;
          for (int32_t& number : numbers) ++number;
          h5::write_rows(members, {before, own.size()}, H5T_NATIVE_INT64, ids.data());
          h5::write_rows(types, {before, own.size()}, H5T_NATIVE_INT32, numbers.data());
        });
    frozen.push_back(h5::extent_of(members));
    frozen.push_back(h5::extent_of(types));
    h5::write_dataset(file, paths.type_names, interactions.type_names);
    if (kind >= usual_bonded_kinds.size()) others.push_back(system.topology.name_of(kind));
  }
  if (!others.empty()) h5::write_dataset(file, other_kinds_path, others);
}

void read_connectivity(const h5::Handle& file, Structure& part, WorkShare share) {
  if (!h5::exists(file, "connectivity")) return;
  if (h5::exists(file, other_kinds_path)) {
    for (const std::string& name : h5::read_texts(h5::open(file, other_kinds_path))) {
      const h5::Shape shape = h5::shape_of(h5::open(file, BondPaths(name).members));
      if (shape.size() != 2 || shape[1] < 1 || shape[1] > BondedList::most_members)
        throw h5::Error(BondPaths(name).members + " has the wrong shape");
      entry_for(part.topology.others, name).arity = static_cast<int32_t>(shape[1]);
    }
  }
  for (size_t kind = 0; kind < part.topology.kind_count(); ++kind) {
    const BondPaths paths(part.topology.name_of(kind));
    if (!h5::exists(file, paths.members)) continue;
    BondedList& interactions = *part.topology.kinds()[kind];
    interactions.type_names = h5::read_texts(h5::open(file, paths.type_names));
    interactions.type = h5::read_dataset<int32_t>(h5::open(file, paths.types), share);
    for (int32_t& number : interactions.type) {
      if (number < 1 || number > std::ssize(interactions.type_names))
        throw h5::Error(paths.types + " has an unknown type");
      --number;
    }
    std::vector<int64_t> ids = h5::read_dataset<int64_t>(h5::open(file, paths.members), share);
    if (ids.size() != interactions.size() * interactions.arity)
      throw h5::Error(paths.members + " has the wrong shape");
    if (share.ranks > 1) interactions.keys = std::exchange(ids, {});
    interactions.members.reserve(ids.size());
    for (const int64_t id : ids) {
      const auto found = std::lower_bound(part.id.begin(), part.id.end(), id);
      if (found == part.id.end() || *found != id) throw h5::Error(paths.members + " has an unknown id");
      interactions.members.push_back(static_cast<int32_t>(found - part.id.begin()));
    }
  }
}

}  // namespace mote
