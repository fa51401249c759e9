// IAS15 and WHFast for many small systems, stepped on the device. Each saves the checkpoint of a lone run.
#include <chrono>
#include <numeric>

#include "kernels/orbits/orbit_pass.hpp"
#include "sim/base/vectors.hpp"
#include "sim/events/event_detector.hpp"
#include "sim/events/range_guard.hpp"
#include "sim/integrators/nbody/host_forces.hpp"
#include "sim/integrators/nbody/orbit_constants.hpp"

namespace mote {
namespace {

class OrbitEnsemble final : public Integrator {
 public:
  explicit OrbitEnsemble(const StageContext& context)
      : context_(context),
        device_(context.engine.device()),
        is_ias15_(context.stage.is_adaptive()),
        per_array_(size_t{3} * context.engine.particles().count()),
        bodies_(context.engine.particles().per_replica()),
        arrays_(device_, per_array_ * (orbit_arrays() + (context.stage.megno ? 2 : 0))),
        on_device_(device_, context.replicas.size()) {
    arrays_.zero();
    const Engine::MeasurementCache cache(context.engine);
    for (const ReplicaStage& own : context.replicas) {
      const auto replica = static_cast<int32_t>(system_states_.size());
      const System& system = context.engine.system(replica);
      const UntilConfig until = own.stage->until.value_or(UntilConfig{});
      system_states_.push_back({.end_time = own.clock.end_time(),
                                .settings = is_ias15_ ? ias15_settings(*own.stage) : Ias15Settings{},
                                .until = {until.escape.value_or(0), until.encounter.value_or(0),
                                          until.energy_error.value_or(0), until.every}});
      notes_[replica].stop_tests.tags = device_order_.data() + replica * bodies_;
      if (is_ias15_) {
        std::iota(order_of(replica).begin(), order_of(replica).end(), 0);
        continue;
      }
      notes_[replica].resolution = resolution_rules(context.config, *own.stage, system);
      std::ranges::copy(jacobi_order(system.mass, context.engine.state(replica), constant()),
                        order_of(replica).begin());
    }
    upload_order();
    if (context.stage.megno) start_tangents();
  }

  std::vector<Extras> extras(int64_t /*step*/) const override {
    if (!context_.stage.megno) return {};
    return mapped(notes_,
                  [](const SystemNotes& notes) { return Extras{.values = megno_values(notes.megno)}; });
  }

  TimePoint advance(TimePoint /*from*/, TimePoint /*goal*/, bool /*energy_virials*/,
                    const Reached& /*reached*/) override {
    throw std::invalid_argument("these replicas have no common step");
  }

  void advance_apart(std::span<AdvanceRequest> requests, const Reached& reached) override {
    for (const AdvanceRequest& request : requests) start_advance(request);
    on_device_.upload(system_states_);
    device_notes_.upload(notes_);
    device_invariants_.upload(invariants_);
    const auto is_under_way = [&](const AdvanceRequest& request) {
      return system_states_[request.replica].state == SystemState::State::under_way;
    };
    for (bool goes_on = true; goes_on;) {
      launch();
      for (AdvanceRequest& request : requests) request.now = time_point_of(request.replica);
      const auto first = std::find_if(requests.begin(), requests.end(), is_under_way);
      goes_on = reached((first != requests.end() ? *first : requests.front()).now) && first != requests.end();
    }
    notes_ = device_notes_.download();
    for (AdvanceRequest& request : requests) {
      SystemState& state = system_states_[request.replica];
      request.is_halted = state.stop_event.kind == StopEvent::Kind::energy_limit ||
                          notes_[request.replica].unresolved.is_made();
      if (std::exchange(state.state, SystemState::State::at_rest) == SystemState::State::blew_up)
        fail(request);
    }
  }

  void note_accuracy(int32_t replica, StageAccuracy& accuracy) const override {
    const SystemNotes& notes = notes_[replica];
    accuracy.pool({.worst_energy_error = notes.worst_energy_error});
    if (!notes.unresolved.is_made()) return;
    accuracy.unresolved = describe_unresolved(notes.unresolved, std::span(order_).subspan(replica * bodies_),
                                              context_.engine.system(replica), constant());
  }

  std::string reason_to_end(int32_t replica) const override {
    const SystemState& state = system_states_[replica];
    const StopEvent& seen = state.stop_event;
    const std::vector<int64_t>& ids = context_.engine.system(replica).id;
    if (seen.kind == StopEvent::Kind::encounter)
      return describe_encounter(ids[seen.body], ids[seen.other], state.until.encounter);
    if (seen.kind == StopEvent::Kind::escape) return describe_escape(ids[seen.body], seen.value);
    return seen.kind == StopEvent::Kind::energy_error ? describe_energy_error(seen.value) : "";
  }

  void persist(const ReplicaArchives& archives) override {
    for (size_t index = 0; index < arrays_.size() / per_array_; ++index) {
      const std::string name = index >= orbit_arrays() ? tangent_names.at(index - orbit_arrays())
                               : is_ias15_             ? ias15_array_name(static_cast<int>(index))
                               : index == 0            ? "whfast/position"
                                                       : "whfast/velocity";
      archives.keep_on<double>(device_, name, arrays_.span().subspan(index * per_array_, per_array_));
    }
    for (const auto& [replica, archive] : archives) {
      SystemState& state = system_states_[replica];
      if (context_.stage.megno) keep_megno(archive, notes_[replica].megno);
      if (!is_ias15_) {
        archive.keep("whfast/owed_drift", state.owed_drift);
        keep_jacobi_order(archive, order_of(replica));
        keep_crowding(archive, state.crowding);
        continue;
      }
      keep_clock(archive, state.clock);
      if (!archive.restoring() && state.until.encounter > 0 && state.clock.dt > 0) {
        EventDetector::save_trail(archive, state.clock.time, archive.get<Coordinates>(ias15_array_name(0)),
                                  archive.get<Coordinates>(ias15_array_name(1)));
      }
    }
    if (archives.restoring()) upload_order();
  }

 private:
  size_t orbit_arrays() const { return is_ias15_ ? Orbits<Coordinates>::arrays : 2; }

  void start_tangents() {
    std::vector<double> values(2 * per_array_);
    for (int32_t replica = 0; replica < std::ssize(system_states_); ++replica) {
      const auto parts =
          first_tangent(context_.stage.megno.value(), context_.engine.system(replica), order_of(replica));
      for (size_t part = 0; part < 2; ++part)
        std::ranges::copy(parts.at(part), &values[part * per_array_ + 3 * bodies_ * replica]);
    }
    device_.upload(arrays_.data() + orbit_arrays() * per_array_, values.data(),
                   std::span(values).size_bytes());
  }

  std::span<int32_t> order_of(int32_t replica) {
    return std::span(order_).subspan(replica * bodies_, bodies_);
  }

  void upload_order() {
    std::vector<JacobiMass> all;
    for (int32_t replica = 0; replica < std::ssize(system_states_) && !is_ias15_; ++replica) {
      const std::vector<JacobiMass> own =
          jacobi_masses(context_.engine.system(replica), order_of(replica), constant());
      all.insert(all.end(), own.begin(), own.end());
    }
    masses_.upload(all);
    device_order_.upload(order_);
  }

  int32_t place_of(int32_t replica, int64_t tag) {
    const std::span<const int32_t> order = order_of(replica);
    return static_cast<int32_t>(std::ranges::find(order, tag) - order.begin());
  }

  void hand_over_checks(const AdvanceRequest& request) {
    EnergyReference& reference = request.guard->reference();
    reference.follow_system();
    StopTestNotes& notes = notes_[request.replica].stop_tests;
    notes.has_reference = reference.is_taken();
    notes.checks = request.guard->checks();
    notes.limit = request.guard->limit_before_end();
    notes.first_energy = reference.first_energy() * constant() / context_.engine.units().mv2_to_energy;
    if (reference.first_invariants().empty()) return;
    notes.problem = reference.problem();
    for (int32_t& source : notes.problem.source) source = place_of(request.replica, source);
    std::ranges::copy(reference.first_invariants(), invariants_.data() + request.replica * bodies_);
    notes.first_invariants = device_invariants_.data() + request.replica * bodies_;
  }

  void start_advance(const AdvanceRequest& request) {
    const StageClock& clock = context_.replicas[request.replica].clock;
    SystemState& state = system_states_[request.replica];
    state.state = SystemState::State::under_way;
    state.step = request.now.step;
    state.time = request.now.time;
    state.goal_step = request.goal.step;
    state.goal_time = request.goal.time;
    state.dt = clock.dt_from(request.now.step);
    state.stop_event = {};
    const std::vector<int64_t>& ids = context_.engine.system(request.replica).id;
    for (const int64_t id : request.escaped)
      state.until.escaped |= 1U << place_of(request.replica, std::ranges::lower_bound(ids, id) - ids.begin());
    hand_over_checks(request);
  }

  double constant() const { return context_.config.gravitational_constant().value(); }

  TimePoint time_point_of(int32_t replica) const {
    const SystemState& state = system_states_[replica];
    return is_ias15_ ? TimePoint{state.step, state.time, state.between_steps}
                     : context_.replicas[replica].clock.time_point_at(state.step);
  }

  /// The length of a launch changes no bit, so it may follow the wall clock.
  void launch() {
    constexpr std::chrono::milliseconds responsive(100);
    const auto started = std::chrono::steady_clock::now();
    device_.advance_orbits({is_ias15_, most_steps_, constant(), context_.engine.particles().view(),
                            on_device_.span(), device_notes_.data(), device_order_.data(), masses_.data(),
                            arrays_.data(), radau_,
                            context_.stage.megno ? static_cast<int32_t>(orbit_arrays()) : 0});
    system_states_ = on_device_.download();
    const auto elapsed = std::chrono::steady_clock::now() - started;
    const bool was_cut_short =
        std::ranges::count(system_states_, SystemState::State::under_way, &SystemState::state) > 0;
    if (was_cut_short && elapsed < responsive) most_steps_ = std::min(2 * most_steps_, 1 << 24);
    if (elapsed > 5 * responsive) most_steps_ = divide_up(most_steps_, 2);
  }

  void fail(const AdvanceRequest& request) {
    const System& system = context_.engine.system(request.replica);
    State state = context_.engine.state(request.replica);
    state.step = request.now.step;
    struct Masses {
      const System& system;
      size_t size() const { return system.size(); }
      double mass(size_t body) const { return system.mass[body]; }
    };
    std::vector<Vec3d> pulls(system.size());
    for (size_t body = 0; body < pulls.size(); ++body)
      pulls[body] = pull_on(Masses{system}, body, [&](size_t other) { return state.position[other]; });
    context_.engine.note_blow_up(request.replica, std::move(state), hardest_pulled(pulls), 0);
  }

  StageContext context_;
  Device& device_;
  bool is_ias15_;
  size_t per_array_;
  size_t bodies_;  ///< In one system.
  Radau radau_ = make_radau();
  std::vector<int32_t> order_ = std::vector<int32_t>(per_array_ / 3);
  Buffer<int32_t> device_order_{device_, order_.size()};
  Buffer<JacobiMass> masses_{device_, order_.size()};
  std::vector<double> invariants_ = std::vector<double>(order_.size());
  Buffer<double> device_invariants_{device_, order_.size()};
  std::vector<SystemNotes> notes_ = std::vector<SystemNotes>(context_.replicas.size());
  Buffer<SystemNotes> device_notes_{device_, notes_.size()};
  Buffer<double> arrays_;
  std::vector<SystemState> system_states_;
  Buffer<SystemState> on_device_;
  int32_t most_steps_ = 16;
};

}  // namespace

std::unique_ptr<Integrator> make_orbit_ensemble(const StageContext& context) {
  return std::make_unique<OrbitEnsemble>(context);
}

}  // namespace mote
