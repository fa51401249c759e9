#include "tests/support/support.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <sstream>

#include "io/job/set_up.hpp"
#include "io/support/yaml.hpp"
#include "sim/text/text_input.hpp"
#include "tests/support/skips.hpp"

namespace mote::test {
namespace {

int skips = 0;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void skip_unless_required(const char* variable, const std::string& reason) {
  if (environment(variable) == "1") FAIL(variable << " is set, but " << reason);
  fmt::print("SKIPPED: {}\n", reason);
  ++skips;
}

std::vector<std::string> split(const std::string& text, char delimiter) {
  std::istringstream stream(text);
  std::vector<std::string> parts;
  for (std::string part; std::getline(stream, part, delimiter);) parts.push_back(part);
  return parts;
}

template <class Error>
double largest_error(const std::vector<Vec3d>& got, const std::vector<Vec3d>& expected, Error error_of) {
  REQUIRE(got.size() == expected.size());
  double largest = 0;
  for (size_t i = 0; i < got.size(); ++i) {
    const double error = error_of(got[i], expected[i]);
    largest = std::isnan(error) ? std::numeric_limits<double>::infinity() : std::max(largest, error);
  }
  return largest;
}

}  // namespace

int skip_count() { return skips; }

std::unique_ptr<Device> gpu_or_skip() {
  const GpuStatus gpu = probe_gpu();
  if (gpu.state != GpuStatus::State::absent) return make_gpu_device();
  skip_unless_required("MOTE_REQUIRE_GPU", gpu.detail);
  return nullptr;
}

std::filesystem::path reference(const std::string& relative) {
  const std::string chosen = environment("MOTE_REFERENCE_DIR");
  return std::filesystem::absolute(chosen.empty() ? MOTE_SOURCE_DIR "/../shared/reference" : chosen) /
         relative;
}

bool has_reference() {
  if (std::filesystem::exists(reference("md"))) return true;
  skip_unless_required("MOTE_REQUIRE_REFERENCE", "there is no reference data in " + reference("").string());
  return false;
}

Document read_yaml(const std::filesystem::path& path) {
  std::ifstream text = open_input(path);
  return parse_yaml(text, path.string());
}

double number_at(const Document& document, const std::string& path) {
  const Document* node = &document;
  for (const std::string& name : split(path, '.')) {
    node = node->is_list() ? &node->items.at(std::stoul(name)) : node->find(name);
    if (node == nullptr) throw std::out_of_range("no key " + path);
  }
  return std::stod(node->scalar);
}

Table::Table(const std::filesystem::path& path) {
  std::ifstream text = open_input(path);
  std::string line;
  std::getline(text, line);
  const std::vector<std::string> names = split(line, ',');
  while (std::getline(text, line)) {
    const std::vector<std::string> fields = split(line, ',');
    for (size_t i = 0; i < names.size(); ++i) columns[names[i]].push_back(std::stod(fields.at(i)));
  }
}

std::vector<Vec3d> Table::vectors(const std::string& prefix) const {
  std::vector<Vec3d> result(columns.at(prefix + "x").size());
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double>& values = columns.at(prefix + "xyz"[axis]);
    for (size_t i = 0; i < result.size(); ++i) result[i][axis] = values[i];
  }
  return result;
}

ScratchFile::ScratchFile(const std::string& name) {
  std::string folder = std::filesystem::temp_directory_path() / "mote-XXXXXX";
  REQUIRE(mkdtemp(folder.data()) != nullptr);
  path = std::filesystem::path(folder) / name;
}

ScratchFile::~ScratchFile() {
  std::error_code ignored;
  std::filesystem::remove_all(path.parent_path(), ignored);
}

Deck parse_deck(const std::string& text, const std::vector<std::string>& overrides) {
  std::istringstream stream(text);
  return {stream, "deck.yaml", overrides};
}

DeckRun::DeckRun(Device& device, const std::string& deck_text, const EngineOptions& options,
                 const std::vector<std::string>& overrides)
    : deck(parse_deck(deck_text, overrides)),
      simulation(device, deck.config(), set_up(deck).system, options) {
  simulation.prepare();
}

State DeckRun::run() {
  simulation.run(*this);
  return engine.state();
}

double max_distance(const std::vector<Vec3d>& a, const std::vector<Vec3d>& b) {
  return largest_error(a, b, [](Vec3d x, Vec3d y) { return norm(x - y); });
}

double max_relative_error(const std::vector<Vec3d>& got, const std::vector<Vec3d>& expected) {
  return largest_error(got, expected, [](Vec3d x, Vec3d y) { return norm(x - y) / norm(y); });
}

double root_mean_square(const std::vector<Vec3d>& values) {
  double sum = 0;
  for (const Vec3d value : values) sum += norm2(value);
  return std::sqrt(sum / static_cast<double>(values.size()));
}

System system_at(const Box& box, const std::vector<Vec3d>& positions) {
  const size_t count = positions.size();
  System system{{"1"},
                std::vector<int64_t>(count),
                std::vector<int32_t>(count),
                std::vector<double>(count, 1),
                true,
                {.box = box, .position = positions, .velocity = std::vector<Vec3d>(count)}};
  std::iota(system.id.begin(), system.id.end(), 1);
  return system;
}

ForcesConfig unit_lennard_jones(double cutoff) {
  ForcesConfig forces;
  forces.pair(PairStyle::lj) = {.cutoff = cutoff, .values = {1, 1}};
  return forces;
}

}  // namespace mote::test
