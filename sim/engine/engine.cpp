#include "sim/engine/engine.hpp"

#include <fmt/format.h>

#include "kernels/ensembles/stage_operations.hpp"
#include "kernels/integrate/verlet.hpp"
#include "kernels/particles/reductions.hpp"
#include "sim/base/vectors.hpp"
#include "sim/domain/division.hpp"
#include "sim/domain/output_copy.hpp"
#include "sim/engine/cluster_tables.hpp"
#include "sim/engine/heat_current.hpp"
#include "sim/forces/force_field.hpp"
#include "sim/model/blow_up.hpp"
#include "sim/neighbors/triad_lists.hpp"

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
      flow_{forces.first_time()},
      first_precision_(options.precision),
      precision_(options.precision),
      checked_replicas_(indices_below(replicas.size())),
      checked_boxes_(mapped(replicas, [](const System& own) { return own.state.box; })),
      list_budget_(options.list_budget),
      ranks_(options.ranks),
      outside_potential_(options.outside_potential),
      particles_(std::in_place, device, replicas, system().id_range.ranks),
      output_copy_(system().id_range.is_whole() ? nullptr : std::make_unique<OutputCopy>(device, system())),
      motion_(device, replicas.size()),
      host_streams_(replicas.size()),
      streams_(device, host_streams_) {
  if (ranks_ != nullptr) ranks_->choose_path(device);
  set_forces(forces, {});
  const System& molecule_templates = system().molecule_templates();
  if (!molecule_templates.constraints.empty() || system().topology.has_sites())
    clusters_ = std::make_unique<ClusterTables>(context(), molecule_templates);
}

Engine::~Engine() = default;

void Engine::set_streams(std::vector<RandomStream> streams) {
  host_streams_ = std::move(streams);
  streams_.upload(host_streams_);
}

void Engine::swap_replicas(const std::vector<ReplicaSwap>& swaps) {
  particles_->swap_replicas(swaps);
  if (lists_) lists_->renew(swaps);
  if (triad_lists_ != nullptr) triad_lists_->renew(swaps);
}

void Engine::strain(const UpperTriangular& map) {
  device_.for_each({}, particles_->count(), StrainParticles{particles_->view(), map});
  device_.for_each({}, particles_->replicas(), StrainBoxes{particles_->device_boxes(), map});
  read_boxes();
  set_forces(ForcesConfig(forces_), ramps_);
}

void Engine::set_forces(const ForcesConfig& forces, RampSpan ramps) {
  if (const std::optional<ForceError> error = force_error();
      error && error->worst * earlier_error_.wanted >= earlier_error_.worst * error->wanted)
    earlier_error_ = *error;
  forces_ = forces;
  ramps_ = ramps;
  precision_ = forces.in_double || error_check_needs_double_ ? Precision::full : first_precision_;

  heat_current_.reset();
  terms_.clear();
  lists_.reset();
  triad_lists_ = nullptr;
  terms_ = make_terms(context(ramps), forces_, replicas_);
  for (const auto& term : terms_) {
    if (term->triad_lists() != nullptr) triad_lists_ = term->triad_lists();
  }
  if (!forces_.needs_lists() || triad_lists_ != nullptr) return;
  lists_ = std::make_unique<NeighborLists>(
      device_, *particles_, list_range_of(forces_, system()), precision_, list_budget_,
      SpecialPairs(system().molecule_templates(), forces_.special.value_or(SpecialConfig{})),
      ranks_ != nullptr ? ghost_needs(forces_, system().molecule_templates()) : GhostNeeds{});
  follow_boxes(boxes_change_, boxes_shear_);
}

double Engine::list_cutoff() const {
  return lists_                    ? lists_->order().range().cutoff
         : triad_lists_ != nullptr ? triad_lists_->cutoff()
                                   : INFINITY;
}

std::vector<int64_t> Engine::list_rebuilds() const {
  if (triad_lists_ != nullptr) return triad_lists_->rebuilds();
  return mapped(indices_below(replicas_.size()),
                [&](int32_t replica) { return lists_ ? lists_->rebuilds(replica) : 0; });
}

void Engine::follow_boxes(bool change, bool shear) {
  boxes_change_ = change;
  boxes_shear_ = shear;
  if (lists_) lists_->follow_boxes(change, shear);
}

bool Engine::has_ramps() const { return std::ranges::any_of(terms_, &ForceTerm::ramps); }

double Engine::tail_virial() const {
  double sum = 0;
  for (const auto& term : terms_) sum += term->tail_virial();
  return sum;
}

std::vector<std::string> Engine::warnings() const {
  std::vector<std::string> lines;
  if (error_check_needs_double_)
    lines.emplace_back(
        "the forces changed to double precision, since mixed precision cannot reach their accuracy");
  if (earlier_error_.worst > earlier_error_.wanted &&
      force_error().value_or(ForceError{}).wanted != earlier_error_.wanted) {
    lines.push_back(fmt::format("an earlier stage's force error reached {:.3g}, where {:g} was asked for",
                                earlier_error_.worst, earlier_error_.wanted));
  }
  for (const auto& term : terms_) {
    if (std::string line = term->warning(); !line.empty()) lines.push_back(std::move(line));
  }
  return lines;
}

AbortFlag Engine::begin_batch(int64_t first_step, int32_t queued_steps, double dt) {
  if (cache_) cache_.emplace();
  for (const auto& term : terms_) term->plan(first_step, queued_steps);
  const AbortFlag abort_flag{control_.data(), 0};
  device_.for_each({}, 1, ResetControl{control_.data(), first_step});
  try {
    if (lists_) repair_lists(abort_flag, first_step, dt);
  } catch (const InputError& error) {
    // The input passed this limit at the start, so the particles have flown past it since.
    throw RunError(fmt::format("at step {}, {}", first_step, error.what()));
  }
  return abort_flag.later(TileLists::launches);
}

void Engine::repair_lists(AbortFlag abort_flag, int64_t first_step, double dt) {
  if (!lists_->needs_repairs()) return;
  const Activity activity(device_, "neighbour lists: sorting");
  if (ranks_ == nullptr) return lists_->queue_repairs(abort_flag, dt);
  // The other ranks cannot wait for one that would have to begin its step again.
  while (lists_->needs_repairs()) {
    lists_->queue_repairs(abort_flag, dt);
    lists_->note_halt(control_.download(0));
    device_.for_each({}, 1, ResetControl{control_.data(), first_step});
  }
  // A rank that has found no room must be heard before the others queue steps that would wait for it.
  if (device_.links() != nullptr) ranks_->allreduce_max(0);
}

void Engine::refresh_ghosts(const FieldList& field_list) const {
  if (particles_->ranks() != nullptr) lists_->order().domain()->refresh(field_list);
}

void Engine::queue_forces(ForceRequest request) const {
  request.lists = lists_.get();
  request.streams = streams_.data();
  request.flow = flow_;
  const ParticleView particles = particles_->view();
  if (ranks_ != nullptr) ++ranks_->traffic.evaluations;
  if (!system().topology.empty()) refresh_ghosts(FieldList().add(particles.position));
  const bool has_stepped = queue_terms(device_, terms_, request);
  if (clusters_) refresh_ghosts(FieldList().add(particles.velocity).add(particles.acceleration));
  if (request.next_step != nullptr && !has_stepped) queue_open_step(*request.next_step);
}

void Engine::place_sites(AbortFlag abort_flag, const AnyDisplacementTest& lists,
                         const BoxStep* box_steps) const {
  if (!has_sites_) return;
  refresh_ghosts(FieldList().add(particles_->view().position));
  terms_.back()->place_sites(abort_flag, lists, box_steps);
}

void Engine::queue_heat_shares(AbortFlag abort_flag, const HeatShares& shares) const {
  for (const auto& term : terms_)
    term->queue_heat_shares({.abort_flag = abort_flag, .lists = lists_.get()}, shares);
}

bool Engine::scatters_heat_shares() const {
  return std::ranges::any_of(terms_, &ForceTerm::scatters_heat_shares);
}

bool Engine::can_record_forces() const { return ranks_ == nullptr && can_queue_steps(); }

bool Engine::can_queue_steps() const {
  const bool shares_halts = particles_->ranks() != nullptr && device_.links() != nullptr;
  return (ranks_ == nullptr || shares_halts) && std::ranges::none_of(terms_, &ForceTerm::waits_for_device);
}

void Engine::queue_shared_halt() const {
  if (ranks_ != nullptr && can_queue_steps()) device_.links()->allreduce_min(&control_.data()->halt_index);
}

bool Engine::runs_past_halts() const { return std::ranges::any_of(terms_, &ForceTerm::runs_past_halts); }

void Engine::queue_open_step(const AnyOpenStep& step) const {
  std::visit([&](const auto& op) { device_.for_each(op.abort_flag, particles_->count(), op); }, step);
}

Control Engine::end_batch() {
  const Activity activity(device_, "waiting for the host");
  Control control = control_.download(0);
  if (particles_->ranks() != nullptr) {
    for (const Control& other : ranks_->allgather<Control>({&control, 1})) {
      control.halt_index = std::min(control.halt_index, other.halt_index);
      control.reasons |= other.reasons;
    }
  }
  if (lists_) lists_->note_halt(control);
  if (triad_lists_ != nullptr && control.halted_for(Halt::overflow))
    std::ranges::for_each(terms_, &ForceTerm::recover_from_overflow);
  return control;
}

void Engine::note_blow_up(int64_t step, double moved_for) {
  particles_->read_boxes();
  gather(false);
  Frame frame(device_, in_output_copy().count(), false, Memory::host);
  in_output_copy().capture(frame);
  const IdRange& id_range = system().id_range;
  State state;
  for (int32_t replica = 0; replica < particles_->replicas(); ++replica) {
    frame.step = step + stream(replica).steps_ahead;
    frame.unpack(state, replica);
    const auto marked = std::ranges::find_if(state.velocity, [](Vec3d v) { return std::isnan(v.x); });
    const int64_t culprit = id_range.allreduce_min(
        marked != state.velocity.end() ? id_range.first + (marked - state.velocity.begin()) : max_particles);
    if (culprit < max_particles && !failures_.contains(replica))
      note_blow_up(replica, state, static_cast<int32_t>(culprit - id_range.first), moved_for);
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

void Engine::evaluate(int64_t step, VelocityLag lag) {
  Control control;
  do {
    const AbortFlag abort_flag = begin_batch(step);
    queue_forces(
        {.abort_flag = abort_flag, .position_buffer = position_buffer(), .energy_virials = true, .lag = lag});
    // A kick of no duration, for its test that the accelerations are finite.
    device_.for_each(abort_flag.later(1), particles_->count(),
                     CloseStep{abort_flag.later(1), particles_->view(), 0});
    control = end_batch();
  } while (control.halted_for(Halt::overflow));
  if (control.halted_for(Halt::blow_up)) note_blow_up(step, 0);
}

bool Engine::overflows_mixed_precision() {
  constexpr double most_energy = 1e18;
  do {
    const AbortFlag abort_flag = begin_batch(0);
    queue_forces({.abort_flag = abort_flag, .position_buffer = position_buffer(), .energy_virials = true});
  } while (end_batch().halted_for(Halt::overflow));
  return std::ranges::any_of(
      measure(), [&](const Measurement& own) { return !(std::abs(own.potential()) < most_energy); });
}

Engine::Systems Engine::replace_systems(Systems systems) {
  if (forces_.needs_lists() || systems.size() != replicas_.size())
    throw std::invalid_argument("only gravity alone can change its systems");
  // What `auto` chose stays chosen, and a lone system's terms keep what they have learnt.
  if (forces_.gravity) forces_.gravity->method = force_error() ? GravityMethod::fmm : GravityMethod::direct;
  Archive learnt;
  const size_t learners = systems.size() == 1 ? terms_.size() : 0;
  for (size_t term = 0; term < learners; ++term) terms_[term]->persist(learnt);
  terms_.clear();
  Systems earlier = std::exchange(own_systems_, std::move(systems));
  replicas_ = own_systems_;
  particles_.emplace(device_, replicas_);
  terms_ = make_terms(context(), forces_, replicas_);
  Archive restoring = std::move(learnt).reopened();
  for (size_t term = 0; term < learners; ++term) terms_[term]->persist(restoring);
  return earlier;
}

std::vector<double> Engine::kinetic_energies() const {
  particles_->reduce({}, SumMotion{particles_->view()}, motion_.span());
  return mapped(motion_.download(), [&](const Totals& sums) { return sums[0] * units_.mv2_to_energy / 2; });
}

Measurement Engine::measure(int32_t replica) const {
  if (!cache_) return measure()[replica];
  if (cache_->measurements.empty()) cache_->measurements = measure();
  return cache_->measurements[replica];
}

Vec3d Engine::heat_current(int32_t replica) const {
  if (!heat_current_) heat_current_ = std::make_unique<HeatCurrent>(*this);
  if (!cache_) return heat_current_->measure()[replica];
  if (cache_->heat_currents.empty()) cache_->heat_currents = heat_current_->measure();
  return cache_->heat_currents[replica];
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

const Particles& Engine::in_output_copy() const {
  return output_copy_ ? output_copy_->particles() : *particles_;
}

const ClusterTables* Engine::clusters_for_output() const {
  if (!output_copy_ || !clusters_) return clusters_.get();
  if (!output_clusters_)
    output_clusters_ =
        std::make_unique<ClusterTables>(TermContext{device_, in_output_copy(), units_, precision_}, system());
  return output_clusters_.get();
}

void Engine::gather(bool with_energy_virials) const {
  if (output_copy_) output_copy_->gather(*particles_, with_energy_virials ? own_per_atom().get() : nullptr);
}

std::shared_ptr<const Buffer<EnergyVirial<double>>> Engine::own_per_atom() const {
  if (cache_ && cache_->per_atom) return cache_->per_atom;
  const auto per_atom = std::make_shared<Buffer<EnergyVirial<double>>>(device_, particles_->count());
  per_atom->zero();
  for (const auto& term : terms_) term->add_per_atom(per_atom->span());
  if (clusters_) {
    clusters_->add_per_atom(stage_motion_.rules(), per_atom->span());
  } else if (stage_motion_.corrects()) {
    const SumCorrections corrections{particles_->view(), stage_motion_.rules(), units_.mv2_to_energy};
    device_.for_each({}, particles_->count(), AddCorrections{corrections, per_atom->span()});
  }
  if (cache_) cache_->per_atom = per_atom;
  return per_atom;
}

std::shared_ptr<const Buffer<EnergyVirial<double>>> Engine::per_atom_energy_virials() const {
  return output_copy_ ? output_copy_->per_atom() : own_per_atom();
}

std::vector<double> Engine::particle_energies(int32_t replica) const {
  const size_t count = in_output_copy().per_replica();
  const auto per_atom = download_array(device_, per_atom_energy_virials()->data() + replica * count, count);
  const auto tags = download_array(device_, in_output_copy().view().only(replica).tag.data(), count);
  std::vector<double> energies(count);
  for (size_t i = 0; i < count; ++i) energies[tags[i]] = per_atom[i].energy;
  return energies;
}

State Engine::state(int32_t replica, bool with_accelerations) const {
  State result;
  if (cache_ && replicas_.size() > 1) {
    if (!cache_->frame)
      particles_->capture(cache_->frame.emplace(device_, particles_->count(), true, Memory::host));
    cache_->frame->unpack(result, replica);
    if (!with_accelerations) result.acceleration.clear();
  } else {
    Frame frame(device_, in_output_copy().per_replica(), with_accelerations, Memory::host);
    in_output_copy().capture(frame, replica);
    frame.unpack(result);
  }
  return result;
}

void Engine::persist_survivors(const ReplicaArchives& archives) {
  Systems restored;
  for (const auto& [replica, archive] : archives) {
    const System& own = system(replica);
    if (!archive.is_kept("survivors/id", !own_systems_.empty())) continue;
    if (!archive.restoring()) {
      archive.put("survivors/id", own.id);
      archive.put("survivors/mass", own.mass);
      archive.put("survivors/radius", own.radius);
      continue;
    }
    std::vector<int32_t> tags;
    for (const int64_t id : archive.get<std::vector<int64_t>>("survivors/id")) {
      const auto found = std::ranges::lower_bound(own.id, id);
      if (found == own.id.end() || *found != id) Archive::fail("survivors/id");
      tags.push_back(static_cast<int32_t>(found - own.id.begin()));
    }
    System& survivors = restored.emplace_back(own.collective_subset(tags));
    survivors.mass = archive.array<double>("survivors/mass", tags.size());
    survivors.radius = archive.array<double>("survivors/radius", survivors.radius.size());
  }
  if (!restored.empty()) replace_systems(std::move(restored));
}

void Engine::persist(const ReplicaArchives& archives) {
  for (const TermKind* kind : kinds_in(forces_)) {
    if (archives.restoring() && replicas_.size() == 1 &&
        kind->keep_choices(forces_, system(), archives.only()))
      set_forces(ForcesConfig(forces_), ramps_);
  }
  persist_survivors(archives);
  if (replicas_.size() == 1 || has_error_checks()) persist_error_checks(archives);
  particles_->persist(archives);
  if (lists_) lists_->persist(archives);
  if (triad_lists_ != nullptr) triad_lists_->persist(archives);
  for (const auto& term : terms_) term->persist(archives);
}

}  // namespace mote
