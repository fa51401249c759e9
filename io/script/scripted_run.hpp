// A run that a script gives its stages one at a time, and whose state it reads and sets between them.
//
// A stage is added as on resuming: the run is saved, and restored under the longer deck. With a folder that
// goes through its checkpoint, so its files are those of the command. Without one, a stage that only repeats
// the last is added in place.
#pragma once

#include "io/script/script_listener.hpp"
#include "kernels/scripting/exchange.hpp"
#include "sim/forces/term/outside_potential.hpp"

namespace mote {

struct ScriptOptions {
  DeviceOptions device;
  std::filesystem::path out;  ///< If it is empty, no file is written and the tables are kept in memory.
  bool overwrite = false;
  std::shared_ptr<OutsidePotential> potential;
  Viewers viewers{};  ///< It is needed only with a folder.
};

/// Every member throws InputError for a mistake, which changes nothing, and RunError if the run fails.
class ScriptedRun {
 public:
  /// The deck's files are relative to `folder`.
  ScriptedRun(Document deck, std::filesystem::path folder, ScriptOptions options);
  /// Goes on from a checkpoint. The overrides may say where its input files now are.
  ScriptedRun(const std::filesystem::path& checkpoint, std::span<const std::string> overrides,
              ScriptOptions options);

  /// Runs one more stage. Without one it finishes those that have been begun, or else runs the deck's own.
  /// Returns false if the script stopped it.
  bool run(const std::optional<Document>& stage, const ScriptCalls& calls = {});

  State state() const;
  /// Ends any stage that is under way.
  void set_state(const State& state);
  /// These three evaluate the forces if they must.
  Measurement measure();
  std::vector<Vec3d> forces();
  SharedArray on_device(ParticleVector which);

  void save(const std::filesystem::path& checkpoint);
  /// The name's ending picks the format.
  void write(const std::filesystem::path& file) const;

  const Simulation& simulation() const { return *simulation_; }
  const System& system() const { return simulation_->engine().system(); }
  const Config& config() const { return simulation_->progress().config(); }
  std::shared_ptr<Device> device() const { return {device_, device_->device.get()}; }
  const std::string& device_name() const { return device_->device->info().name; }
  const MemoryTables& tables() const { return tables_; }
  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }

 private:
  bool has_folder() const { return !options_.out.empty(); }
  size_t stages_begun() const { return simulation_->progress().reports().size(); }
  bool has_stages_left() const { return stages_begun() > 0 && !simulation_->progress().is_finished(); }
  Deck deck_with(std::vector<Document> stages) const;
  void take_source(Document deck);
  void set_up_afresh(const Deck& deck);
  void check_stages(const Deck& deck);
  void build(const Deck& deck, const Archive* saved);
  Archive saved(bool log_may_widen);
  void end_stage();
  void check_is_sound() const;
  bool repeats_last_stage(const Document& stage) const;
  bool run_in_place(const ScriptCalls& calls);
  bool run_in_memory(std::vector<Document> stages, bool ends_stage, const ScriptCalls& calls);
  bool run_in_folder(std::vector<Document> stages, bool ends_stage, const ScriptCalls& calls);
  bool run_job(Job& job, const Deck& deck, const ScriptCalls& calls);
  void go_back_to_checkpoint();
  void restore(Archive checkpoint, std::span<const std::string> overrides);

  ScriptOptions options_;
  std::filesystem::path folder_;
  Document source_;                   ///< The deck without its stages.
  std::vector<Document> own_stages_;  ///< The deck's own.
  std::vector<Document> stages_;      ///< Those of the simulation's config.
  std::shared_ptr<ChosenDevice> device_;
  std::shared_ptr<const System> system_;
  std::optional<Simulation> simulation_;
  MemoryTables tables_;
  std::vector<std::string> warnings_;
  /// These two are what has changed since the first state, or since the folder's last checkpoint.
  std::optional<State> given_state_;
  bool has_ended_stage_ = false;
  bool owns_folder_ = false;
  bool has_failed_ = false, needs_new_engine_ = false;
};

}  // namespace mote
