#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "sim/builders/parts/builders.hpp"
#include "sim/builders/parts/shuffle.hpp"
#include "sim/model/system.hpp"
#include "sim/structure/type_table.hpp"

namespace mote {

void check_particle_count(double count, const Communicator* ranks) {
  if (count > static_cast<double>(max_particles)) {
    throw InputError(fmt::format("{:.0f} particles are more than the limit of {}", count, max_particles));
  }
  const double bytes_to_build = ranks != nullptr ? 128.0 * ranks->place().ranks_on_node / ranks->size() : 128;
  const double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (count * bytes_to_build > memory) {
    throw InputError(
        fmt::format("building {:.0f} particles takes {:.0f} GB of memory, and this machine has {:.0f}", count,
                    count * bytes_to_build / 1e9, memory / 1e9));
  }
}

void assign_types(Structure& part, const TypeMixture& mixture, PartRandom random) {
  double total = 0;
  for (const auto& [name, share] : mixture.shares) total += share;
  part.labels.clear();
  std::vector<int64_t> ends;
  double so_far = 0;
  for (const auto& [name, share] : mixture.shares) {
    so_far += share;
    ends.push_back(std::llround(so_far / total * static_cast<double>(part.total())));
    part.labels.push_back(parse_type_label(name));
  }
  part.label.assign(part.size(), 0);
  if (mixture.shares.size() == 1) return;
  const Shuffle shuffle(part.total(), RandomPurpose::type_mixture, random);
#pragma omp parallel for if (part.size() > 10000)
  for (int64_t i = 0; i < std::ssize(part.label); ++i)
    part.label[i] =
        static_cast<int32_t>(std::ranges::upper_bound(ends, shuffle(part.id_range.first + i)) - ends.begin());
}

void remove_mean(std::span<Vec3d> values, std::span<const double> mass, const IdRange& id_range) {
  const std::vector<double> sums = id_range.allreduce_exact_sums(4, [&](const auto& add) {
    for (size_t i = 0; i < values.size(); ++i) {
      for (int axis = 0; axis < 3; ++axis) add(axis, values[i][axis] * mass[i]);
      add(3, mass[i]);
    }
  });
  const Vec3d mean = Vec3d{sums[0], sums[1], sums[2]} * (1 / sums[3]);
  for (Vec3d& value : values) value -= mean;
}

void draw_velocities(std::span<Vec3d> velocity, std::span<const double> mass, double temperature,
                     const Units& units, PartRandom random, const IdRange& id_range, int dimensions) {
  const size_t count = velocity.size();
  const size_t total = count + id_range.others;
  if (temperature == 0) return std::fill(velocity.begin(), velocity.end(), Vec3d{});
  if (total < 2) throw InputError("one particle with no net momentum cannot have a temperature");
  if (std::find(mass.begin(), mass.end(), 0.0) != mass.end()) {
    throw InputError("a massless particle cannot have a temperature");
  }
#pragma omp parallel for if (count > 10000)
  for (size_t i = 0; i < count; ++i) {
    const RandomWords words =
        random.words(RandomPurpose::velocities, static_cast<uint32_t>(id_range.first + i));
    velocity[i] = normal_vector<double>(words) * (1 / std::sqrt(mass[i]));
    if (dimensions == 2) velocity[i].z = 0;
  }
  remove_mean(velocity, mass, id_range);
  const double mv2 =
      id_range.allreduce_exact_sum(count, [&](size_t i) { return mass[i] * norm2(velocity[i]); });
  const double degrees = dimensions * static_cast<double>(total - 1);
  const double factor = std::sqrt(degrees * units.boltzmann * temperature / (units.mv2_to_energy * mv2));
  for (Vec3d& v : velocity) v = v * factor;
}

}  // namespace mote
