#pragma once

#include <map>
#include <memory>
#include <optional>

#include "kernels/core/errors.hpp"
#include "kernels/math/upper_triangular.hpp"
#include "sim/config/config.hpp"
#include "sim/forces/term/force_term.hpp"
#include "sim/neighbors/neighbor_lists.hpp"
#include "sim/state/stage_motion.hpp"

namespace mote {

class ClusterTables;
class HeatCurrent;
class OutputCopy;

struct EngineOptions {
  Precision precision = Precision::mixed;
  ListBudget list_budget;
  /// Several ranks must all make the same calls. Each has an id range, or under gravity all the bodies.
  Communicator* ranks = nullptr;
  OutsidePotential* outside_potential = nullptr;  ///< It must outlive the engine.
};

/// One replica's totals, taken when velocities are level with positions.
struct Measurement {
  double kinetic = 0;
  double half_kick_kinetic = 0;  ///< What the mean of the half steps on either side has beyond that.
  Vec3d momentum;
  ForceTotals forces;

  double potential() const;
};

/// The particles, lists and force terms on one device. An integrator drives it in batches: it queues
/// launches between begin_batch() and end_batch(), which waits for them.
class Engine {
 public:
  /// The device and the replicas must outlive the engine.
  Engine(Device& device, std::span<const System> replicas, const ForcesConfig& forces, const Units& units,
         const EngineOptions& options);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  Device& device() const { return device_; }
  const Units& units() const { return units_; }
  Precision precision() const { return precision_; }
  const System& system(int32_t replica = 0) const { return replicas_[replica]; }
  const Particles& particles() const { return *particles_; }
  Communicator* ranks() const { return ranks_; }
  /// Whether output needs this rank. Under gravity the leader has all that it takes.
  bool has_part_in_output() const { return ranks_ == nullptr || ranks_->leads() || output_copy_ != nullptr; }
  /// An engine has tile lists, triad lists or neither.
  NeighborLists* lists() const { return lists_.get(); }
  const TriadLists* triad_lists() const { return triad_lists_; }
  /// Returns the longest cutoff, or infinity without lists.
  double list_cutoff() const;
  /// Counts each replica's builds since the lists were made.
  std::vector<int64_t> list_rebuilds() const;
  /// Leaves a replica out of the error checks from now on.
  void stop_checking(int32_t replica) { std::erase(checked_replicas_, replica); }
  void check_lone_replica_again() { checked_replicas_ = {0}; }

  /// The tables are null without constraints or virtual sites.
  const ClusterTables* clusters() const { return clusters_.get(); }
  StageMotion& motion() { return stage_motion_; }
  const StageMotion& motion() const { return stage_motion_; }
  int position_buffer() const { return lists_ ? lists_->position_buffer() : 0; }
  const ForcesConfig& forces_config() const { return forces_; }

  /// Takes a stream for each replica.
  void set_streams(std::vector<RandomStream> streams);
  const RandomStream& stream(int32_t replica) const { return host_streams_[replica]; }
  /// The forces must be evaluated again afterwards.
  void swap_replicas(const std::vector<ReplicaSwap>& swaps);

  /// Takes a state for each replica. The forces must then be evaluated again. Both throw
  /// std::invalid_argument.
  void check_states(std::span<const State> states) const;
  void set_states(std::span<const State> states);
  /// Whether that would leave the terms and the lists in place.
  bool keeps_terms_for(std::span<const State> states) const;

  /// Applies this map to each box and all in it, about the box's middle. The forces must then be evaluated
  /// again.
  void strain(const UpperTriangular& map);

  /// Sets the physical time for the forces that follow. A direction of -1 says that velocities are reversed.
  void set_time(double time, double direction = 1) { flow_ = {time, direction}; }
  double time() const { return flow_.offset; }

  /// Replaces the terms and the lists.
  void set_forces(const ForcesConfig& forces, RampSpan ramps);
  bool has_ramps() const;
  /// Tells the lists, now and whenever they are replaced, what the stage does to the boxes.
  void follow_boxes(bool change, bool shear);
  /// Call this after a stage has changed the boxes on the device.
  void read_boxes() { particles_->read_boxes(); }

  /// Queues any repair of the lists, and returns the abort flag for the integrator's first launch.
  AbortFlag begin_batch(int64_t first_step, int32_t queued_steps = 1, double dt = 0);
  /// Sets the accelerations. With a next step, runs that too, under its own abort flag, fused where possible.
  void queue_forces(ForceRequest request) const;
  /// Queue this after each move of the clusters, under the same abort flag.
  void place_sites(AbortFlag abort_flag, const AnyDisplacementTest& lists, const BoxStep* box_steps) const;
  /// Whether the last term stores the motion that a request's `stress` asks for.
  bool stores_stress() const { return terms_.back()->stores_stress(); }
  /// Adds the terms' shares of the heat current, after an evaluation with energies and virials.
  void queue_heat_shares(AbortFlag abort_flag, const HeatShares& shares) const;
  bool scatters_heat_shares() const;
  double tail_virial() const;
  bool can_record_forces() const;
  /// Whether a batch may have several steps. With ranks, each must then end by sharing any halt.
  bool can_queue_steps() const;
  void queue_shared_halt() const;
  bool runs_past_halts() const;
  void queue_open_step(const AnyOpenStep& step) const;
  Control end_batch();

  /// Takes in a batch that halted with Halt::blow_up. `moved_for` is the time step by which the other
  /// particles have advanced since the forces of `step`. With one replica it throws BlowUp. Of several,
  /// the sound ones can close their step, and then need an engine without the others.
  void note_blow_up(int64_t step, double moved_for);
  /// Records a blow-up of one replica, whose culprit the caller knows.
  void note_blow_up(int32_t replica, State state, int32_t culprit, double moved_for);
  /// Throws the BlowUp of an engine's only replica.
  [[noreturn]] void fail(int32_t culprit, int64_t step);
  /// Each replica that has blown up, and how.
  const std::map<int32_t, BlowUp>& failures() const { return failures_; }

  /// Computes the accelerations, energies and virial at the present positions.
  void evaluate(int64_t step = 0, VelocityLag lag = {});

  /// Measures an approximate term's error in the last evaluation, and evaluates again if it had to be
  /// tightened. Where mixed precision cannot give the accuracy, it replaces the terms and the lists with ones
  /// in double, and returns true. Where nothing can, it throws RunError.
  bool error_check(int64_t step, CheckPurpose purpose = CheckPurpose::before_steps);
  /// Says how far the steps before an error check had passed their accuracy, if they had.
  const std::optional<std::string>& error_excess() const { return error_excess_; }
  /// Whether the box has changed enough since the last error check to call for another.
  bool has_strained_since_error_check() const;
  /// Measures the error as error_check() does, but changes no setting.
  void measure_force_error();
  std::optional<ForceError> force_error() const;
  bool has_error_checks() const;
  /// Whether atoms so nearly coincide that a float cannot hold their forces or virials.
  bool overflows_mixed_precision();

  using Systems = std::vector<System>;
  /// Goes on with systems of fewer bodies or other masses, which it keeps. Returns any that it kept before.
  Systems replace_systems(Systems systems);

  std::vector<double> kinetic_energies() const;
  std::vector<std::string> warnings() const;

  /// While a cache lives, only evaluate() may change the particles. What is asked for one replica is then
  /// worked out for all, and kept.
  class MeasurementCache {
   public:
    explicit MeasurementCache(const Engine& engine) : engine_(engine) { engine_.cache_.emplace(); }
    MeasurementCache(const MeasurementCache&) = delete;
    MeasurementCache& operator=(const MeasurementCache&) = delete;
    ~MeasurementCache() { engine_.cache_.reset(); }

   private:
    const Engine& engine_;
  };

  /// These need forces that were evaluated with energies and virials.
  std::vector<Measurement> measure() const;
  Measurement measure(int32_t replica) const;
  Vec3d heat_current(int32_t replica) const;

  /// Where the particles are divided, sends a copy of each to the rank whose id range has it. The rest of
  /// these calls are about that id range.
  void gather(bool with_energy_virials) const;
  const Particles& in_output_copy() const;
  const ClusterTables* clusters_for_output() const;
  std::vector<Vec3d> forces(int32_t replica = 0) const;
  /// Each particle's energy and virial, in the particles' present order.
  std::shared_ptr<const Buffer<EnergyVirial<double>>> per_atom_energy_virials() const;
  std::vector<double> particle_energies(int32_t replica = 0) const;

  State state(int32_t replica = 0, bool with_accelerations = false) const;

  /// Saves between steps. Restores into a new engine, before its first evaluation.
  void persist(const ReplicaArchives& archives);

 private:
  struct Cache {
    std::vector<Measurement> measurements;
    std::shared_ptr<const Buffer<EnergyVirial<double>>> per_atom;
    std::optional<Frame> frame;
    std::vector<Vec3d> heat_currents;
  };

  bool has_box_of(const State& state, int32_t replica) const;
  void move_within_lists(const State& state);
  void repair_lists(AbortFlag abort_flag, int64_t first_step, double dt);
  void refresh_ghosts(const FieldList& field_list) const;
  std::shared_ptr<const Buffer<EnergyVirial<double>>> own_per_atom() const;
  TermContext context(RampSpan ramps = {}) const {
    return {device_,           *particles_, units_, precision_, ramps, ranks_, list_budget_.headroom,
            outside_potential_};
  }
  void persist_survivors(const ReplicaArchives& archives);
  void persist_error_checks(const ReplicaArchives& archives);
  void change_to_double();
  ForceRequest error_check_request() const {
    return {
        .position_buffer = position_buffer(), .lists = lists_.get(), .checked_replicas = checked_replicas_};
  }

  Device& device_;
  Systems own_systems_;
  std::span<const System> replicas_;
  ForcesConfig forces_;
  const Units& units_;
  RampSpan ramps_;
  TimeFlow flow_;
  Precision first_precision_, precision_;
  bool has_sites_ = system().topology.has_sites();
  bool error_check_needs_double_ = false;
  ForceError earlier_error_;  ///< The worst for its accuracy, of the terms that have been replaced.
  std::optional<std::string> error_excess_;
  std::vector<int32_t> checked_replicas_;
  std::vector<Box> checked_boxes_;
  bool boxes_change_ = false, boxes_shear_ = false;
  ListBudget list_budget_;
  Communicator* ranks_;
  OutsidePotential* outside_potential_;
  std::optional<Particles> particles_;
  std::unique_ptr<OutputCopy> output_copy_;  ///< Null unless the particles are divided.
  std::vector<std::unique_ptr<ForceTerm>> terms_;
  std::unique_ptr<NeighborLists> lists_;
  TriadLists* triad_lists_ = nullptr;  ///< A term owns them.
  std::unique_ptr<ClusterTables> clusters_;
  mutable std::unique_ptr<ClusterTables> output_clusters_;
  mutable std::unique_ptr<HeatCurrent> heat_current_;  ///< It is made when first needed.
  StageMotion stage_motion_{device_};
  Buffer<Control> control_{device_, 1};
  Buffer<Totals> motion_;
  std::vector<RandomStream> host_streams_;
  Buffer<RandomStream> streams_;
  std::map<int32_t, BlowUp> failures_;
  mutable std::optional<Cache> cache_;
};

}  // namespace mote
