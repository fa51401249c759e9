#include "sim/view/column_reader.hpp"

#include "kernels/ops/registry.hpp"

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
  // In the order of ParticleColumn. The host gives the last two.
  return {"x",  "y",     "z",  "type", "mass", "speed",  "vx", "vy",
          "vz", "force", "fx", "fy",   "fz",   "energy", "id"};
}

void ColumnReader::queue(const std::string& name, int32_t stride, std::span<float> values) {
  const std::vector<std::string> known = names();
  const auto column =
      std::min(static_cast<ParticleColumn>(std::find(known.begin(), known.end(), name) - known.begin()),
               ParticleColumn::given);
  const auto give = [&](const auto& by_tag) {
    given_.reserve(by_tag.size());
    given_.upload(std::vector<float>(by_tag.begin(), by_tag.end()));
  };
  if (name == "energy") {
    give(engine_.particle_energies());
  } else if (column == ParticleColumn::given) {
    give(engine_.system().id);
  }
  const Particles& particles = engine_.particles();
  engine_.device().for_each(
      {}, particles.per_replica(),
      ReadColumn{particles.view(), column, origin_, engine_.units().mv2_to_energy, given_.span(), stride,
                 values, engine_.system().topology.bonds.size() > 0});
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
