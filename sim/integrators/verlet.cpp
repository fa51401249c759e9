#include "sim/integrators/verlet.hpp"

#include <algorithm>

#include "kernels/ops/registry.hpp"
#include "sim/precision.hpp"

namespace mote {
namespace {

/// One for the forces and one for the move.
constexpr int32_t tickets_per_phase = 2;

std::vector<Bath> baths_for(std::span<const Langevin> thermostats, double dt, const Units& units) {
  std::vector<Bath> baths;
  for (const Langevin& thermostat : thermostats) {
    const double thermal_mv2 = units.boltzmann * thermostat.temperature / units.mv2_to_energy;
    baths.push_back({thermostat.seed, std::exp(-dt / thermostat.damping),
                     -std::expm1(-2 * dt / thermostat.damping) * thermal_mv2});
  }
  return baths;
}

}  // namespace

Verlet::Verlet(Engine& engine, double dt, std::span<const Langevin> thermostats)
    : engine_(engine),
      dt_(dt),
      baths_(engine.device(), baths_for(thermostats, dt, engine.units())),
      replays_(engine.device()) {}

AnyOpenStep Verlet::open_step(Gate gate, int32_t step_offset, bool closes_previous,
                              int next_site_buffer) const {
  return with_real(engine_.precision(), [&]<class Real>(Real) -> AnyOpenStep {
    OpenStep<Real> op{.gate = gate,
                      .particles = engine_.particles().view(),
                      .dt = dt_,
                      .max_travel2 = std::numeric_limits<double>::max(),
                      .step_offset = step_offset,
                      .closes_previous = closes_previous,
                      .baths = baths_.span()};
    if (const NeighborLists* lists = engine_.lists()) {
      op.max_travel2 = square(lists->order().range().cutoff);
      op.lists = lists->order().watch<Real>(next_site_buffer);
    }
    return op;
  });
}

void Verlet::queue(Gate gate, const Batch& batch) const {
  for (int32_t phase = 0; phase < batch.phases; ++phase, gate = gate.later(tickets_per_phase)) {
    const int site_buffer = (batch.site_buffer + phase) % 2;
    const Gate move = gate.later(1);
    if (batch.opens && phase == 0) {
      engine_.queue_open_step(open_step(move, phase, false, 1 - site_buffer));
    } else if (batch.closes && phase == batch.phases - 1) {
      engine_.queue_forces(gate, site_buffer, batch.tallies, nullptr);
      const ParticleView particles = engine_.particles().view();
      engine_.device().for_each(move, particles.count(), CloseStep{move, particles, dt_});
    } else {
      const AnyOpenStep next = open_step(move, phase, true, 1 - site_buffer);
      engine_.queue_forces(gate, site_buffer, false, &next);
    }
  }
}

// The length of a batch decides how often the host waits and how many launches fall through a closed
// gate. It has no say in when lists are rebuilt, so it may follow the clock.
int64_t Verlet::batch_length() const {
  if (!engine_.can_record_forces()) return 1;
  if (engine_.lists() == nullptr) return longest_batch_;
  const int64_t expected = std::max(rebuild_interval_ - since_rebuild_, since_rebuild_ - rebuild_interval_);
  return std::min(expected + 2, longest_batch_);
}

void Verlet::pace(int64_t phases_done, bool stale, std::chrono::duration<double> elapsed) {
  constexpr int64_t max_phases = 64;
  constexpr std::chrono::milliseconds responsive(250);
  since_rebuild_ += phases_done;
  if (stale) rebuild_interval_ = std::exchange(since_rebuild_, 0);
  if (elapsed < responsive) longest_batch_ = std::min(std::max(longest_batch_, 2 * phases_done), max_phases);
  if (elapsed > 4 * responsive) longest_batch_ = std::max<int64_t>(phases_done / 2, 1);
}

void Verlet::advance(int64_t first_step, int64_t steps, bool tallies,
                     const std::function<bool(int64_t)>& reached) {
  NeighborLists* lists = engine_.lists();
  int64_t phases = steps > 0 ? steps + 1 : 0;
  for (int64_t phase = 0; phase < phases;) {
    const auto started = std::chrono::steady_clock::now();
    const Gate gate = engine_.begin_batch(first_step + phase);
    const int64_t length = std::min(phases - phase, batch_length());
    const bool closes = phase + length == phases;
    const Batch batch{static_cast<int32_t>(length),
                      phase == 0,
                      closes,
                      closes && tallies,
                      lists != nullptr ? lists->site_buffer() : 0,
                      engine_.particles().array_set()};
    if (engine_.can_record_forces()) {
      replays_.run(batch, [&] { queue(gate, batch); });
    } else {
      queue(gate, batch);
    }
    const Control control = engine_.end_batch();
    if (control.halted_for(Halt::overflow)) {
      // No phase ran, and the repair will change what the recordings hold.
      replays_.clear();
      continue;
    }
    const int64_t done =
        control.reasons == 0 ? length : (control.halt_ticket - gate.ticket) / tickets_per_phase + 1;
    phase += done;
    const bool closed = phase == phases;
    if (control.halted_for(Halt::blow_up)) engine_.fail(control, first_step + phase - 1, closed ? 0 : dt_);
    if (lists != nullptr) lists->note_moves(closed ? done - 1 : done);
    pace(done, control.halted_for(Halt::stale_lists), std::chrono::steady_clock::now() - started);
    if (reached && !reached(first_step + phase - 1) && phase + 1 < phases) {
      phases = phase + 1;
      tallies = true;
    }
  }
}

}  // namespace mote
