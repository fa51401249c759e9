#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/job/device_choice.hpp"

namespace mote {

struct DeckOptions {
  std::string path;
  std::vector<std::string> overrides;
  std::optional<int64_t> job;
};

struct RunOptions {
  DeckOptions deck;
  DeviceOptions device;
  std::string out;
  std::string walltime;
  int64_t batch = 256;
  bool resume = false;
  bool overwrite = false;
  bool quiet = false;
  bool prints_warnings = true;
  bool view = false;
  bool profile = false;
};

}  // namespace mote
