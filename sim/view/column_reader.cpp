#include "sim/view/column_reader.hpp"

#include "kernels/observe/registry.hpp"
#include "kernels/ops/registry.hpp"
#include "sim/observables/cell_list.hpp"
#include "sim/observables/particle_fields.hpp"

namespace mote {
namespace {

std::optional<Box> box_of(const Engine& engine) {
  return engine.system().has_box ? std::optional(engine.particles().box(0)) : std::nullopt;
}

}  // namespace

ColumnReader::ColumnReader(const Engine& engine)
    : engine_(engine),
      origin_(middle_of(box_of(engine), engine.system().state.position)),
      given_(engine.device()),
      column_(engine.device()) {}

std::vector<std::string> ColumnReader::names() {
  // In the order of ParticleColumn. From the energy on, they are given by tag.
  std::vector<std::string> names = {"x",  "y",     "z",  "type", "mass", "speed",  "vx", "vy",
                                    "vz", "force", "fx", "fy",   "fz",   "energy", "id"};
  names.insert(names.end(), stress_names.begin(), stress_names.end());
  names.emplace_back(cna_name);
  return names;
}

std::vector<std::string> ColumnReader::useful_names() const {
  std::vector<std::string> useful = names();
  if (!engine_.units().thermal) useful.resize(useful.size() - stress_names.size() - 1);
  return useful;
}

void ColumnReader::prepare(const std::string& name) {
  const int32_t count = engine_.particles().per_replica();
  given_.reserve(count);
  const auto give = [&](const auto& by_tag) {
    given_.upload(std::vector<float>(by_tag.begin(), by_tag.end()));
  };
  const auto* const stress = std::find(stress_names.begin(), stress_names.end(), name);
  if (name == "energy") return give(engine_.particle_energies());
  if (name != cna_name && stress == stress_names.end()) return give(engine_.system().id);
  const Buffer<double> by_tag(engine_.device(), count);
  if (name == cna_name) {
    CellList list(engine_.device(), count);
    queue_structures(engine_, list, by_tag.span());
  } else {
    queue_stress(engine_, engine_.particle_shares().span(), static_cast<int>(stress - stress_names.begin()),
                 by_tag.span());
  }
  engine_.device().observe(count, NarrowToFloat{by_tag.span(), given_.span()});
}

void ColumnReader::queue(const std::string& name, int32_t stride, std::span<float> values) {
  const std::vector<std::string> known = names();
  const auto column =
      std::min(static_cast<ParticleColumn>(std::find(known.begin(), known.end(), name) - known.begin()),
               ParticleColumn::given);
  if (column == ParticleColumn::given) prepare(name);
  const Particles& particles = engine_.particles();
  engine_.device().for_each({}, particles.per_replica(),
                            ReadColumn{particles.view(), column, origin_, engine_.units().mv2_to_energy,
                                       given_.span(), stride, values});
}

Glimpse ColumnReader::glimpse(int64_t step, double time, std::span<const std::string> columns,
                              int32_t most_particles) {
  const int64_t particles = engine_.particles().per_replica();
  // An odd stride does not pick out one site of a lattice's cell.
  const auto stride = static_cast<int32_t>(divide_up<int64_t>(particles, most_particles) | 1);
  Glimpse glimpse{step, time, box_of(engine_), origin_, engine_.system().type_names, stride};
  const size_t count = divide_up<int64_t>(particles, stride);
  column_.reserve(count);
  for (const std::string& name : columns) {
    queue(name, stride, column_.span());
    std::vector<float>& values = glimpse.columns.emplace_back(name, count).second;
    engine_.device().download(values.data(), column_.data(), count * sizeof(float));
  }
  return glimpse;
}

}  // namespace mote
