#include "sim/view/column_reader.hpp"

#include "kernels/particles/columns.hpp"
#include "sim/observables/common/cell_list.hpp"
#include "sim/observables/common/particle_fields.hpp"

namespace mote {
namespace {

std::optional<Box> box_of(Replica replica) {
  return replica.system().has_box ? std::optional(replica.box()) : std::nullopt;
}

}  // namespace

ColumnReader::ColumnReader(Replica replica)
    : replica_(replica), origin_(middle_of(box_of(replica), replica.system().state.position)) {}

std::vector<std::string> ColumnReader::names() {
  // The names are in the order of ParticleColumn. From the energy on, the columns are given by tag.
  std::vector<std::string> names = {"x",  "y",     "z",  "type", "mass", "speed",  "vx", "vy",
                                    "vz", "force", "fx", "fy",   "fz",   "energy", "id"};
  names.insert(names.end(), stress_names.begin(), stress_names.end());
  names.emplace_back(cna_name);
  return names;
}

std::vector<std::string> ColumnReader::useful_names() const {
  std::vector<std::string> useful = names();
  if (!replica_.units().thermal) useful.resize(useful.size() - stress_names.size() - 1);
  return useful;
}

void ColumnReader::prepare(const std::string& name) {
  const int32_t count = replica_.count();
  given_.reserve(count);
  const auto upload = [&](const auto& by_tag) {
    given_.upload(std::vector<float>(by_tag.begin(), by_tag.end()));
  };
  const auto* const stress = std::find(stress_names.begin(), stress_names.end(), name);
  if (name == "energy") return upload(replica_.particle_energies());
  if (name != cna_name && stress == stress_names.end()) return upload(replica_.system().id);
  const Buffer<double> by_tag(replica_.device(), count);
  if (name == cna_name) {
    CellList list(replica_.device(), count);
    queue_structures(replica_, list, by_tag.span());
  } else {
    queue_stress(replica_, replica_.per_atom_energy_virials().values,
                 static_cast<int>(stress - stress_names.begin()), by_tag.span());
  }
  replica_.device().for_each({}, count, NarrowToFloat{by_tag.span(), given_.span()});
}

void ColumnReader::queue(const std::string& name, int32_t stride, bool by_tag, std::span<float> values) {
  const std::vector<std::string> known = names();
  const auto column =
      std::min(static_cast<ParticleColumn>(std::find(known.begin(), known.end(), name) - known.begin()),
               ParticleColumn::given);
  if (column == ParticleColumn::given) prepare(name);
  replica_.device().for_each({}, replica_.count(),
                             ReadColumn{replica_.view(), column, origin_, replica_.units().mv2_to_energy,
                                        given_.span(), stride, values, by_tag});
}

ViewFrame ColumnReader::view_frame(int64_t step, double time, std::span<const std::string> columns,
                                   int32_t most_particles) {
  const IdRange& id_range = replica_.id_range();
  origin_ = id_range.allgather(origin_).front();
  // An odd stride does not pick out one site of a lattice's cell.
  const auto stride = static_cast<int32_t>(divide_up<int64_t>(replica_.system().total(), most_particles) | 1);
  ViewFrame view_frame{step, time, box_of(replica_), origin_, replica_.system().type_names, stride};
  const size_t count = divide_up<int64_t>(replica_.count(), stride);
  column_.reserve(count);
  for (const std::string& name : columns) {
    queue(name, stride, true, column_.span());
    view_frame.columns.emplace_back(
        name, id_range.allgatherv(download_array(replica_.device(), column_.data(), count)));
  }
  return view_frame;
}

}  // namespace mote
