#include "sim/engine.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"
#include "kernels/ops/registry.hpp"
#include "sim/blow_up.hpp"
#include "sim/constraints/cluster_tables.hpp"
#include "sim/forces/force_field.hpp"
#include "sim/ranks/division.hpp"
#include "sim/ranks/home.hpp"

namespace mote {

double Measurement::potential() const {
  double sum = 0;
  for (const auto& [name, energy] : forces.energies) sum += energy;
  return sum;
}

Engine::Engine(Device& device, std::span<const System> replicas, const ForcesConfig& forces,
               const Units& units, const EngineOptions& options)
    : device_(device),
      replicas_(replicas),
      units_(units),
      first_precision_(options.precision),
      precision_(options.precision),
      audited_box_(system().state.box),
      list_budget_(options.list_budget),
      ranks_(options.ranks),
      particles_(std::in_place, device, replicas, system().slice.ranks),
      home_(system().slice.is_whole() ? nullptr : std::make_unique<Home>(device, system())),
      stage_motion_(device),
      control_(device, 1),
      motion_(device, replicas.size()),
      host_streams_(replicas.size()),
      streams_(device, host_streams_) {
  set_forces(forces, {});
  const System& catalogue = system().catalogue();
  if (!catalogue.constraints.empty()) clusters_ = std::make_unique<ClusterTables>(context(), catalogue);
}

Engine::~Engine() = default;

void Engine::set_streams(std::vector<RandomStream> streams) {
  host_streams_ = std::move(streams);
  streams_.upload(host_streams_);
}

void Engine::swap_replicas(const std::vector<ReplicaSwap>& swaps) {
  particles_->swap_replicas(swaps);
  if (lists_) lists_->renew(swaps);
}

void Engine::set_forces(const ForcesConfig& forces, RampSpan ramps) {
  forces_ = forces;
  ramps_ = ramps;
  precision_ = forces.in_double || audit_needs_double_ ? Precision::full : first_precision_;
  terms_.clear();
  lists_.reset();
  terms_ = make_terms(context(ramps), forces_, replicas_);
  if (!forces_.needs_lists()) return;
  lists_ = std::make_unique<NeighborLists>(
      device_, *particles_, list_range_of(forces_, system()), precision_, list_budget_,
      SpecialPairs(system().catalogue(), forces_.special_factors()),
      ranks_ != nullptr ? ghost_needs(forces_, system().catalogue()) : GhostNeeds{});
  follow_boxes(boxes_change_, boxes_shear_);
}

void Engine::follow_boxes(bool change, bool shear) {
  boxes_change_ = change;
  boxes_shear_ = shear;
  if (lists_) lists_->follow_boxes(change, shear);
}

bool Engine::has_ramps() const {
  return std::any_of(terms_.begin(), terms_.end(), [](const auto& term) { return term->ramps(); });
}

double Engine::tail_virial() const {
  double sum = 0;
  for (const auto& term : terms_) sum += term->tail_virial();
  return sum;
}

std::vector<std::string> Engine::warnings() const {
  std::vector<std::string> lines;
  if (audit_needs_double_)
    lines.emplace_back(
        "the forces changed to double precision, since mixed precision cannot reach their accuracy");
  for (const auto& term : terms_) {
    if (std::string line = term->warning(); !line.empty()) lines.push_back(std::move(line));
  }
  return lines;
}

Gate Engine::begin_batch(int64_t first_step, int32_t phases, double dt) {
  if (kept_) kept_.emplace();
  for (const auto& term : terms_) term->plan(first_step, phases);
  const Gate gate{control_.data(), 0};
  device_.for_each({}, 1, ResetControl{control_.data(), first_step});
  try {
    if (lists_) repair_lists(gate, first_step, dt);
  } catch (const InputError& error) {
    // The input passed this limit at the start, so the particles have flown past it since.
    throw RunError(fmt::format("at step {}, {}", first_step, error.what()));
  }
  return gate.later(TileLists::tickets);
}

void Engine::repair_lists(Gate gate, int64_t first_step, double dt) {
  if (!lists_->needs_repairs()) return;
  const Activity activity(device_, "neighbour lists: sorting");
  if (ranks_ == nullptr) return lists_->queue_repairs(gate, dt);
  // The other ranks cannot wait for one that would have to begin its step again.
  while (lists_->needs_repairs()) {
    lists_->queue_repairs(gate, dt);
    lists_->note_halt(control_.download(0));
    device_.for_each({}, 1, ResetControl{control_.data(), first_step});
  }
}

void Engine::refresh_ghosts(const Cargo& cargo) const {
  if (particles_->ranks() != nullptr) lists_->order().domain()->refresh(cargo);
}

void Engine::queue_forces(ForceRequest request) const {
  const AnyOpenStep* next_step = std::exchange(request.next_step, nullptr);
  const bool fused =
      next_step != nullptr && !request.tallies && !terms_.empty() && terms_.back()->can_open_step();
  request.lists = lists_.get();
  request.streams = streams_.data();
  const ParticleView particles = particles_->view();
  if (ranks_ != nullptr) ++ranks_->traffic.evaluations;
  if (!system().topology.empty()) refresh_ghosts(Cargo().add(particles.position));
  for (const auto& term : terms_) term->queue_ahead(request);
  for (const auto& term : terms_) {
    const Activity activity(device_, term->key.c_str());
    request.is_last = term == terms_.back();
    if (fused && request.is_last) request.next_step = next_step;
    term->queue(request);
    request.adds = true;
  }
  if (clusters_) refresh_ghosts(Cargo().add(particles.velocity).add(particles.acceleration));
  if (next_step != nullptr && !fused) queue_open_step(*next_step);
}

bool Engine::can_record_forces() const {
  return ranks_ == nullptr && std::none_of(terms_.begin(), terms_.end(),
                                           [](const auto& term) { return term->waits_for_device(); });
}

bool Engine::runs_past_halts() const {
  return std::any_of(terms_.begin(), terms_.end(), [](const auto& term) { return term->runs_past_halts(); });
}

void Engine::queue_open_step(const AnyOpenStep& step) const {
  std::visit([&](const auto& op) { device_.for_each(op.gate, particles_->count(), op); }, step);
}

Control Engine::end_batch() {
  const Activity activity(device_, "waiting for the host");
  Control control = control_.download(0);
  if (particles_->ranks() != nullptr) {
    for (const Control& other : ranks_->from_all<Control>({&control, 1})) {
      control.halt_ticket = std::min(control.halt_ticket, other.halt_ticket);
      control.reasons |= other.reasons;
    }
  }
  if (lists_) lists_->note_halt(control);
  return control;
}

void Engine::note_blow_up(int64_t step, double moved_for) {
  particles_->read_boxes();
  gather(false);
  Frame frame(device_, at_home().count(), false, Memory::host);
  at_home().capture(frame);
  const Slice& slice = system().slice;
  State state;
  for (int32_t replica = 0; replica < particles_->replicas(); ++replica) {
    frame.step = step + stream(replica).steps_ahead;
    frame.unpack(state, replica);
    const auto marked =
        std::find_if(state.velocity.begin(), state.velocity.end(), [](Vec3d v) { return std::isnan(v.x); });
    const int64_t culprit = slice.smallest(
        marked != state.velocity.end() ? slice.first + (marked - state.velocity.begin()) : max_particles);
    if (culprit < max_particles && !failures_.contains(replica))
      note_blow_up(replica, state, static_cast<int32_t>(culprit - slice.first), moved_for);
  }
}

void Engine::note_blow_up(int32_t replica, State state, int32_t culprit, double moved_for) {
  const auto explain = [&](const State& before) {
    std::string causes;
    for (const auto& term : terms_) {
      if (const std::string cause = term->explain_blow_up(before, culprit); !cause.empty())
        causes += "; " + cause;
    }
    return causes;
  };
  const int64_t step = state.step;
  std::optional<RangeExcess> excess;
  for (const auto& term : terms_) {
    if (!excess) excess = term->range_excess(replica);
  }
  failures_.insert_or_assign(
      replica, BlowUp(step, excess ? describe_excess(replicas_[replica], step, excess->tag, excess->cause)
                                   : describe_blow_up(replicas_[replica], std::move(state), culprit,
                                                      moved_for, !forces_.only_gravity(), explain)));
  if (replicas_.size() == 1) throw BlowUp(failures_.at(replica));
}

void Engine::fail(int32_t culprit, int64_t step) {
  State at_failure = state();
  at_failure.step = step;
  note_blow_up(0, std::move(at_failure), culprit, 0);
  throw BlowUp(failures_.at(0));
}

void Engine::evaluate(int64_t step) {
  Control control;
  do {
    const Gate gate = begin_batch(step);
    queue_forces({.gate = gate, .site_buffer = site_buffer(), .tallies = true});
    // A kick of no duration, for its test that the accelerations are finite.
    device_.for_each(gate.later(1), particles_->count(), CloseStep{gate.later(1), particles_->view(), 0});
    control = end_batch();
  } while (control.halted_for(Halt::overflow));
  if (control.halted_for(Halt::blow_up)) note_blow_up(step, 0);
}

bool Engine::audit(int64_t step) {
  const Activity activity(device_, "measuring the force error");
  audited_box_ = particles_->box(0);
  for (const auto& term : terms_) {
    if (term->audit(audit_request(), true)) evaluate(step);
    if (term->needs_double()) {
      change_to_double();
      evaluate(step);
      audit(step);
      return true;
    }
    if (const std::optional<ForceAudit> audit = term->last_audit(); audit && audit->latest > audit->wanted) {
      throw RunError(
          fmt::format("at step {}, the error of {} is {:.2g} at its tightest settings, and its accuracy is "
                      "{:g}; raise that",
                      step, term->key, audit->latest, audit->wanted));
    }
  }
  return false;
}

void Engine::change_to_double() {
  audit_needs_double_ = true;
  set_forces(ForcesConfig(forces_), ramps_);
}

// A mesh's error grows as its spacing to the fourth power or more, and falls when the box shrinks.
bool Engine::has_strained_since_audit() const {
  const Triangle strain = Triangle::edges_of(particles_->box(0)) * Triangle::edges_of(audited_box_).inverse();
  return strain.most_stretch() > 1.01 || strain.inverse().most_stretch() > 1.05;
}

void Engine::measure_force_error() {
  const Activity activity(device_, "measuring the force error");
  for (const auto& term : terms_) term->audit(audit_request(), false);
}

std::optional<ForceAudit> Engine::force_audit() const {
  for (const auto& term : terms_) {
    if (std::optional<ForceAudit> audit = term->last_audit()) return audit;
  }
  return std::nullopt;
}

std::unique_ptr<const System> Engine::replace_system(System system) {
  if (lists_ || replicas_.size() > 1) throw std::invalid_argument("only gravity alone can change its system");
  // What `auto` chose stays chosen, and the terms keep what they have learnt.
  if (forces_.gravity) forces_.gravity->method = force_audit() ? GravityMethod::fmm : GravityMethod::direct;
  Archive learnt;
  for (const auto& term : terms_) term->persist(learnt);
  terms_.clear();
  std::unique_ptr<const System> earlier =
      std::exchange(own_system_, std::make_unique<const System>(std::move(system)));
  replicas_ = {own_system_.get(), 1};
  particles_.emplace(device_, replicas_);
  terms_ = make_terms(context(), forces_, replicas_);
  Archive restoring = std::move(learnt).reopened();
  for (const auto& term : terms_) term->persist(restoring);
  return earlier;
}

std::vector<double> Engine::kinetic_energies() const {
  particles_->reduce({}, SumMotion{particles_->view()}, motion_.span());
  std::vector<double> energies;
  for (const Totals& motion : motion_.download()) energies.push_back(motion[0] * units_.mv2_to_energy / 2);
  return energies;
}

Measurement Engine::measure(int32_t replica) const {
  if (!kept_) return measure()[replica];
  if (kept_->measurements.empty()) kept_->measurements = measure();
  return kept_->measurements[replica];
}

std::vector<Measurement> Engine::measure() const {
  std::vector<ForceTotals> totals(replicas_.size());
  for (const auto& term : terms_) term->add_totals(totals);
  std::vector<Totals> corrections(replicas_.size());
  if (clusters_) {
    clusters_->sum_corrections(stage_motion_.rules(), motion_.span());
  } else if (stage_motion_.corrects()) {
    particles_->reduce({}, SumCorrections{particles_->view(), stage_motion_.rules(), units_.mv2_to_energy},
                       motion_.span());
  }
  if (clusters_ || stage_motion_.corrects()) corrections = motion_.download();
  particles_->reduce({}, SumMotion{particles_->view()}, motion_.span());
  std::vector<Measurement> result;
  for (const Totals& motion : motion_.download()) {
    const Totals& correction = corrections[result.size()];
    ForceTotals& forces = totals[result.size()];
    std::copy_n(correction.begin() + 1, forces.motion_virial.size(), forces.motion_virial.begin());
    result.push_back(
        {motion[0] * units_.mv2_to_energy / 2, correction[0], {motion[1], motion[2], motion[3]}, forces});
  }
  return result;
}

std::vector<Vec3d> Engine::forces(int32_t replica) const {
  std::vector<Vec3d> forces = state(replica, true).acceleration;
  for (size_t tag = 0; tag < forces.size(); ++tag) {
    forces[tag] = forces[tag] * (replicas_[replica].mass[tag] * units_.mv2_to_energy);
  }
  return forces;
}

const Particles& Engine::at_home() const { return home_ ? home_->particles() : *particles_; }

const ClusterTables* Engine::clusters_at_home() const {
  if (!home_ || !clusters_) return clusters_.get();
  if (!home_clusters_)
    home_clusters_ =
        std::make_unique<ClusterTables>(TermContext{device_, at_home(), units_, precision_}, system());
  return home_clusters_.get();
}

void Engine::gather(bool with_tallies) const {
  if (home_) home_->gather(*particles_, with_tallies ? own_shares().get() : nullptr);
}

std::shared_ptr<const Buffer<Tally<double>>> Engine::own_shares() const {
  if (kept_ && kept_->shares) return kept_->shares;
  const auto shares = std::make_shared<Buffer<Tally<double>>>(device_, particles_->count());
  shares->zero();
  for (const auto& term : terms_) term->add_shares(shares->span());
  if (clusters_) {
    clusters_->add_shares(stage_motion_.rules(), shares->span());
  } else if (stage_motion_.corrects()) {
    const SumCorrections corrections{particles_->view(), stage_motion_.rules(), units_.mv2_to_energy};
    device_.for_each({}, particles_->count(), AddCorrections{corrections, shares->span()});
  }
  if (kept_) kept_->shares = shares;
  return shares;
}

std::shared_ptr<const Buffer<Tally<double>>> Engine::particle_shares() const {
  return home_ ? home_->shares() : own_shares();
}

std::vector<double> Engine::particle_energies(int32_t replica) const {
  const size_t count = at_home().per_replica();
  std::vector<Tally<double>> shares(count);
  std::vector<int32_t> tags(count);
  device_.download(shares.data(), particle_shares()->data() + replica * count,
                   std::span(shares).size_bytes());
  device_.download(tags.data(), at_home().view().only(replica).tag.data(), std::span(tags).size_bytes());
  std::vector<double> energies(count);
  for (size_t i = 0; i < count; ++i) energies[tags[i]] = shares[i].energy;
  return energies;
}

State Engine::state(int32_t replica, bool with_accelerations) const {
  State result;
  if (kept_ && replicas_.size() > 1) {
    if (!kept_->frame)
      particles_->capture(kept_->frame.emplace(device_, particles_->count(), true, Memory::host));
    kept_->frame->unpack(result, replica);
    if (!with_accelerations) result.acceleration.clear();
  } else {
    Frame frame(device_, at_home().per_replica(), with_accelerations, Memory::host);
    at_home().capture(frame, replica);
    frame.unpack(result);
  }
  return result;
}

void Engine::persist_survivors(Archive& archive) {
  if (archive.restoring() && archive.has("survivors/id")) {
    std::vector<int32_t> tags;
    for (const int64_t id : archive.get<std::vector<int64_t>>("survivors/id")) {
      const auto found = std::lower_bound(system().id.begin(), system().id.end(), id);
      if (found == system().id.end() || *found != id) Archive::fail("survivors/id");
      tags.push_back(static_cast<int32_t>(found - system().id.begin()));
    }
    System survivors = system().subset(tags);
    survivors.mass = archive.array<double>("survivors/mass", tags.size());
    survivors.radius = archive.array<double>("survivors/radius", tags.size());
    replace_system(std::move(survivors));
  } else if (own_system_) {
    archive.put("survivors/id", system().id);
    archive.put("survivors/mass", system().mass);
    archive.put("survivors/radius", system().radius);
  }
}

void Engine::persist_audits(Archive& archive) {
  if (archive.restoring() && archive.has("audits/in_double")) change_to_double();
  if (!archive.restoring() && audit_needs_double_) archive.put("audits/in_double", true);
  if (!archive.restoring() || archive.has("audits/box/xy")) archive.keep("audits/box", audited_box_);
}

void Engine::persist(const ReplicaArchives& archives) {
  if (replicas_.size() == 1) persist_survivors(archives.only());
  if (replicas_.size() == 1) persist_audits(archives.only());
  particles_->persist(archives);
  if (lists_) lists_->persist(archives);
  for (const auto& term : terms_) term->persist(archives);
}

}  // namespace mote
