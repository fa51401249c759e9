#pragma once

#include <map>
#include <random>

#include "io/deck/deck.hpp"
#include "sim/engine/engine.hpp"
#include "sim/run/simulation.hpp"
#include "tests/support/catch.hpp"

/// One body, registered once for each device, which it gets as `device`.
#define DEVICE_TEST(name) DEVICE_TEST_NUMBERED(name, __COUNTER__)
#define DEVICE_TEST_NUMBERED(name, number) DEVICE_TEST_EXPANDED(name, number)
#define DEVICE_TEST_EXPANDED(name, number)                                                   \
  static void device_test_##number(mote::Device& device);                                    \
  TEST_CASE(name " on the CPU", "[cpu]") { device_test_##number(*mote::make_cpu_device()); } \
  TEST_CASE(name " on the GPU", "[gpu]") {                                                   \
    if (const auto gpu = mote::test::gpu_or_skip()) device_test_##number(*gpu);              \
  }                                                                                          \
  static void device_test_##number(mote::Device& device)

namespace mote::test {

/// Null, after noting a skip, if there is no GPU. Fails instead under MOTE_REQUIRE_GPU=1.
std::unique_ptr<Device> gpu_or_skip();

/// Notes a skip if the reference data is missing. Fails instead under MOTE_REQUIRE_REFERENCE=1.
bool has_reference();
std::filesystem::path reference(const std::string& relative);

Document read_yaml(const std::filesystem::path& path);
/// The number at a dotted path.
double number_at(const Document& document, const std::string& path);

struct Table {
  std::map<std::string, std::vector<double>> columns;

  explicit Table(const std::filesystem::path& path);
  /// The columns prefix + x, y and z.
  std::vector<Vec3d> vectors(const std::string& prefix) const;
};

/// A name in a folder of its own, which is removed afterwards.
struct ScratchFile {
  explicit ScratchFile(const std::string& name);
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  std::filesystem::path path;
};

Deck parse_deck(const std::string& text, const std::vector<std::string>& overrides = {});

/// A deck's Simulation, with its forces evaluated. It keeps the log's rows and the snapshots.
struct DeckRun final : RunListener {
  DeckRun(Device& device, const std::string& deck_text, const EngineOptions& options = {},
          const std::vector<std::string>& overrides = {});

  /// Runs the deck's stages, and returns the final state.
  State run();

  void on_sample(Replica /*replica*/, const Sample& sample) override { samples.push_back(sample); }
  void on_snapshot(Replica source, TimePoint now) override {
    frames.push_back(source.state());
    frames.back().step = now.step;
  }

  Deck deck;
  Simulation simulation;
  Engine& engine = simulation.engine();
  const System& system = engine.system();
  std::vector<Sample> samples;
  std::vector<State> frames;
};

template <class T>
const T& named(const Named<T>& entries, const std::string& name) {
  for (const auto& [key, value] : entries) {
    if (key == name) return value;
  }
  throw std::out_of_range("no entry '" + name + "'");
}

/// The largest distance between corresponding vectors. These are NaN-safe: a NaN gives infinity.
double max_distance(const std::vector<Vec3d>& a, const std::vector<Vec3d>& b);
/// The largest distance over the length of the expected vector.
double max_relative_error(const std::vector<Vec3d>& got, const std::vector<Vec3d>& expected);
double root_mean_square(const std::vector<Vec3d>& values);

/// Particles of unit mass and one type at these positions, at rest.
System system_at(const Box& box, const std::vector<Vec3d>& positions);
ForcesConfig unit_lennard_jones(double cutoff);

class Random {
 public:
  explicit Random(uint64_t seed) : bits_(seed) {}
  /// Not the standard distributions, whose draws differ between libraries.
  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(bits_() >> 11) * 0x1p-53;
  }
  Vec3d vector(double low, double high) {
    return {between(low, high), between(low, high), between(low, high)};
  }
  bool chance(double probability) { return between(0, 1) < probability; }

 private:
  std::mt19937_64 bits_;
};

}  // namespace mote::test
