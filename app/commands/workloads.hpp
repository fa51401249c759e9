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

/// A kind of system that can have any size.
struct Family {
  std::string name;
  /// Takes about how many particles it should have. Its last stage goes on until it is stopped.
  std::string (*deck)(int64_t particles);
};

/// With no names, returns all. Throws InputError.
std::vector<Family> select_families(const std::vector<std::string>& names);

std::vector<std::string> workload_names();
/// With no names, returns the workloads that suit the device. `proteins` is the folder of those workloads'
/// files. Throws InputError.
std::vector<Workload> select_workloads(const std::vector<std::string>& names, bool on_gpu,
                                       const std::string& proteins);

}  // namespace mote
