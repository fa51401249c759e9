#pragma once

#include "io/deck/deck.hpp"
#include "io/job/device_choice.hpp"
#include "sim/comm/archive.hpp"
#include "sim/measure/run_result.hpp"

namespace mote {

/// One system of a job: the only one, or one of its copies.
struct JobReplica {
  enum class Status { waiting, in_engine, done, blown_up };

  Deck deck;
  std::shared_ptr<const System> system;
  Status status = Status::waiting;
  std::optional<Archive> saved;  ///< The state to go on from, once it has begun.
  RunResult result;
  std::string error;

  bool is_pending() const { return status == Status::waiting || status == Status::in_engine; }
};

/// A deck with its systems built, before it has a device or has touched its folder.
struct JobPlan {
  /// `sweep_place` describes the job in its summary, and `prefix` begins its messages. Throws InputError.
  JobPlan(Deck given, const DeviceOptions& device, std::filesystem::path folder, Document sweep_place = {},
          std::string prefix = "", bool prints_warnings = true);

  const Config& config() const { return deck.config(); }
  /// Counts the particles of all replicas.
  int64_t particles() const { return std::ssize(replicas) * replicas.front().system->total(); }
  bool can_share_launches_with(const JobPlan& other) const;

  Deck deck;
  std::filesystem::path out;
  Document place;
  std::string label;
  std::vector<JobReplica> replicas;
  std::vector<std::string> warnings;  ///< From building the systems.
  std::string obstacle;               ///< What keeps the replicas from sharing launches.
  std::string shared_settings;
};

}  // namespace mote
