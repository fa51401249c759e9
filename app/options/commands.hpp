// The commands. Each throws InputError or RunError, which main() turns into an exit status.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/job/messages.hpp"
#include "io/job/run_options.hpp"
#include "sim/base/units.hpp"

namespace mote {

struct ForcesOptions {
  DeckOptions deck;
  DeviceOptions device;
  std::string csv;
  bool overwrite = false;
};

struct BenchOptions {
  std::vector<std::string> names;
  DeviceOptions device;
  bool json = false;
  bool list = false;
  bool print_deck = false;
  bool scan = false;
  int64_t largest = 0;  ///< Of a scan's systems, or zero for what suits the device.
  std::string proteins = ".";
};

struct ViewOptions {
  std::string path;
  std::string settings;  ///< A YAML file whose `view` replaces the run's.
  std::vector<std::string> overrides;
};

struct RenderOptions {
  ViewOptions view;
  std::string out;
  std::string size;
  std::string frames;
  double fps = 0;
  bool overwrite = false;
  bool quiet = false;
};

struct PlotOptions {
  std::string folder;
  std::string out;
  bool overwrite = false;
};

struct ConvertOptions {
  std::string input;
  std::string output;
  std::optional<int64_t> frame;
  std::optional<UnitSystem> units;
  bool overwrite = false;
};

void check_command(const DeckOptions& options);
void forces_command(const ForcesOptions& options);
void bench_command(const BenchOptions& options);
void scan_command(const BenchOptions& options);
void view_command(const ViewOptions& options);
void render_command(const RenderOptions& options);
void plot_command(const PlotOptions& options);
void convert_command(const ConvertOptions& options);
void new_command(const std::string& example);
void info_command(const std::filesystem::path& path);

std::vector<std::string> example_names();

}  // namespace mote
