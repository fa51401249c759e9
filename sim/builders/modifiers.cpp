#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "kernels/core/errors.hpp"
#include "kernels/physics/random.hpp"
#include "sim/builders/builders.hpp"
#include "sim/builders/type_table.hpp"
#include "sim/system.hpp"

namespace mote {

void check_particle_count(double count) {
  if (count > static_cast<double>(max_particles)) {
    throw InputError(fmt::format("{:.0f} particles are more than the limit of {}", count, max_particles));
  }
  constexpr double bytes_to_build = 128;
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
  part.label.clear();
  double so_far = 0;
  for (const auto& [name, share] : mixture.shares) {
    so_far += share;
    part.label.resize(std::llround(so_far / total * static_cast<double>(part.size())),
                      static_cast<int32_t>(part.labels.size()));
    part.labels.push_back(parse_type_label(name));
  }
  if (mixture.shares.size() == 1) return;
  // Not std::shuffle, whose draws differ between standard libraries.
  for (size_t i = part.size() - 1; i > 0; --i) {
    const RandomWords words =
        random_words(random.seed, RandomPurpose::type_mixture, random.part, static_cast<uint32_t>(i));
    std::swap(part.label[i], part.label[(uint64_t{words[0]} << 32 | words[1]) % (i + 1)]);
  }
}

void remove_mean(std::span<Vec3d> values, std::span<const double> mass) {
  Vec3d weighted;
  for (size_t i = 0; i < values.size(); ++i) weighted += values[i] * mass[i];
  const Vec3d mean = weighted * (1 / std::accumulate(mass.begin(), mass.end(), 0.0));
  for (Vec3d& value : values) value -= mean;
}

void draw_velocities(std::span<Vec3d> velocity, std::span<const double> mass, double temperature,
                     const Units& units, PartRandom random) {
  const size_t count = velocity.size();
  if (temperature == 0) {
    std::fill(velocity.begin(), velocity.end(), Vec3d{});
    return;
  }
  if (count < 2) throw InputError("one particle with no net momentum cannot have a temperature");
  if (std::find(mass.begin(), mass.end(), 0.0) != mass.end()) {
    throw InputError("a massless particle cannot have a temperature");
  }
#pragma omp parallel for if (count > 10000)
  for (size_t i = 0; i < count; ++i) {
    const RandomWords words =
        random_words(random.seed, RandomPurpose::velocities, random.part, static_cast<uint32_t>(i));
    velocity[i] = normal_vector<double>(words) * (1 / std::sqrt(mass[i]));
  }
  remove_mean(velocity, mass);
  double mv2 = 0;
  for (size_t i = 0; i < count; ++i) mv2 += mass[i] * norm2(velocity[i]);
  const double degrees = 3 * static_cast<double>(count - 1);
  const double factor = std::sqrt(degrees * units.boltzmann * temperature / (units.mv2_to_energy * mv2));
  for (Vec3d& v : velocity) v = v * factor;
}

}  // namespace mote
