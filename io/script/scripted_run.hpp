// A run that a script gives its stages one at a time, and whose state it reads and sets between them.
//
// A stage is added as on resuming: the run is saved, and restored under the longer deck. With a folder that
// goes through its checkpoint, so its files are those of the command. Without one, a stage that differs from
// an earlier one only in its numbers is added in place.
#pragma once

#include <set>

#include "io/script/file_stamps.hpp"
#include "io/script/script_listener.hpp"
#include "io/script/stage_forms.hpp"
#include "kernels/scripting/exchange.hpp"
#include "sim/config/output_plan.hpp"
#include "sim/forces/term/outside_potential.hpp"

namespace mote {

struct ScriptOptions {
  DeviceOptions device;
  /// If it is empty the tables are kept in memory, unless the deck asks for snapshots, pictures or a final
  /// file. Those get a new folder.
  std::filesystem::path out;
  bool overwrite = false;
  std::shared_ptr<OutsidePotential> potential;
  Viewers viewers{};  ///< It is needed only for pictures.
};

/// Every member throws InputError for a mistake, which changes nothing, and RunError if the run fails.
class ScriptedRun {
 public:
  /// A first part whose file has this name was written by the script, so a copy is kept beside each
  /// checkpoint.
  static constexpr const char* first_particles = "first_particles.txt";

  /// The deck's files are relative to `folder`.
  ScriptedRun(Document deck, std::filesystem::path folder, ScriptOptions options);
  /// Goes on from a checkpoint, unless the overrides make its deck another run's.
  ScriptedRun(const std::filesystem::path& checkpoint, std::span<const std::string> overrides,
              ScriptOptions options);

  /// Runs one more stage. Without one it finishes those that have been begun, or else runs the deck's own.
  /// Returns false if the script stopped it.
  bool run(const std::optional<Document>& stage, const ScriptCalls& calls = {});

  State state() const;
  /// Ends any stage that is under way.
  void change_state(const std::function<void(State&)>& change);
  /// These three evaluate the forces if they must.
  Measurement measure();
  std::vector<Vec3d> forces();
  SharedArray on_device(ParticleVector which);

  void save(const std::filesystem::path& checkpoint);
  /// The name's ending picks the format.
  void write(const std::filesystem::path& file) const;

  const Simulation& simulation() const;
  const System& system() const { return simulation().engine().system(); }
  const Config& config() const { return simulation().progress().config(); }
  std::shared_ptr<Device> device() const { return {device_, device_->device.get()}; }
  const std::string& device_name() const { return device_->device->info().name; }
  const MemoryTables& tables() const { return tables_; }
  /// It is empty until the run has written to it.
  std::filesystem::path out() const { return owns_folder_ ? options_.out : ""; }
  /// Each is given once.
  std::vector<std::string> take_warnings();

 private:
  /// This is all that it takes to undo a call.
  struct Fallback {
    std::optional<Archive> saved;
    std::vector<Document> stages;
    MemoryTables::Lengths lengths;
    bool has_ended_stage;
  };

  Simulation& live();
  bool has_folder() const { return !options_.out.empty(); }
  size_t stages_begun() const { return simulation().progress().reports().size(); }
  bool has_stages_left() const { return stages_begun() > 0 && !simulation().progress().is_finished(); }
  Deck deck_with(std::vector<Document> stages) const;
  void take_source(Document deck);
  void set_up_afresh(const Deck& deck);
  void check_precision(const Deck& deck) const;
  /// Returns the warnings.
  std::vector<std::string> checked_stages(const Deck& deck) const;
  void check_stages(const Deck& deck);
  /// It evaluates no forces, unless there is a first state to set.
  void build(const Deck& deck, const Archive* saved);
  Fallback fallback();
  void go_back(Fallback fallback);
  void end_stage();
  void check_is_sound() const;
  static bool has_frames(const Config& config) { return trajectory_of(config) || movie_of(config); }
  bool needs_folder(const Config& config) const;
  /// Returns the stage's settings if it can be added in place.
  std::optional<StageConfig> like_an_earlier_stage(const Document& stage);
  bool run_in_place(const ScriptCalls& calls, std::optional<Fallback> before);
  bool run_in_memory(std::vector<Document> stages, bool ends_stage, const ScriptCalls& calls);

  // These are in script_folder.cpp.
  void take_new_folder();
  bool run_in_folder(std::vector<Document> stages, bool ends_stage, const ScriptCalls& calls);
  bool run_job(Job& job, const Deck& deck, bool ends_stage, const ScriptCalls& calls);
  void go_back_to_checkpoint();
  void restore(const std::filesystem::path& path, std::span<const std::string> overrides);
  /// Returns what tells the folder's checkpoint from any other, or nothing if it has none.
  std::string mark_of_checkpoint() const;
  void keep_first_particles(const std::filesystem::path& folder, FolderRecord* record) const;
  void name_kept_particles(const RunFolder& folder) const;

  ScriptOptions options_;
  std::filesystem::path folder_;
  Document source_;                   ///< The deck without its stages.
  std::vector<Document> own_stages_;  ///< The deck's own.
  std::vector<Document> stages_;      ///< Those of the simulation's config.
  StageForms forms_;
  FileStamps potential_files_;
  FileStamps first_files_;  ///< The system is built again for the first stage.
  std::shared_ptr<ChosenDevice> device_;
  std::shared_ptr<const System> system_;
  std::optional<Simulation> simulation_;
  /// Freeing memory would spoil a run in another thread, so the script is never the last to hold these.
  std::vector<SharedArray> given_arrays_;
  MemoryTables tables_;
  std::vector<std::string> warnings_;
  std::set<std::string> given_warnings_;
  /// These two are what has changed since the first state, or since the folder's last checkpoint.
  std::optional<State> given_state_;
  bool has_ended_stage_ = false;
  bool owns_folder_ = false;
  std::string checkpoint_mark_;
  bool has_failed_ = false, needs_new_engine_ = false;
};

}  // namespace mote
