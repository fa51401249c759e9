// The standard workloads. Each is an ordinary deck, whose last stage is the one timed.
#pragma once

#include <string>
#include <vector>

namespace mote {

struct Workload {
  std::string name;
  std::string deck;
  bool by_default_on_gpu;
  bool by_default_on_cpu;
};

std::vector<std::string> workload_names();
/// With no names, returns the workloads that suit the device. `proteins` is the folder of those workloads'
/// files. Throws InputError.
std::vector<Workload> select_workloads(const std::vector<std::string>& names, bool on_gpu,
                                       const std::string& proteins);

}  // namespace mote
