#include "io/run/followers.hpp"

#include "io/formats/checkpoint/checkpoint_file.hpp"
#include "io/formats/checkpoint/stored_system.hpp"
#include "io/job/limits.hpp"
#include "io/job/stop_requests.hpp"
#include "io/output/live_channel.hpp"
#include "io/run/run_outputs.hpp"
#include "sim/checks/overlaps.hpp"
#include "sim/model/leader_output.hpp"
#include "sim/run/copies.hpp"
#include "sim/run/simulation.hpp"

namespace mote {
namespace {

/// Takes this rank's part wherever the leader's listener needs the id ranges.
class Follower final : public RunListener {
 public:
  Follower(Simulation& simulation, const StopRequests& stop)
      : simulation_(simulation), replica_(simulation.engine()), stop_(stop) {
    if (!replica_.id_range().is_whole())
      files_.emplace("", nullptr, replica_.device(), replica_.system(), simulation.progress().config(),
                     nullptr, "", false);
  }

  Request on_progress(TimePoint /*now*/) override {
    return stop_.reason().empty() ? Request::none : Request::stop;
  }
  void on_snapshot(Replica replica, TimePoint now) override {
    if (files_) files_->add_snapshot(replica, now);
  }
  bool on_look(Replica replica, const Sample& sample) override {
    if (ColumnReader reader(replica); files_) live_view_frame(reader, replica.system(), sample);
    return false;
  }
  void on_checkpoint(std::span<const int32_t> /*replicas*/, bool /*is_requested*/) override {
    if (!files_) return;
    Archive archive;
    save_labels(archive, replica_.system());
    simulation_.persist(archive);
    archive.with_divided_entries({});
  }
  void on_retirement(std::span<const int32_t> /*replicas*/) override {
    if (files_) files_->write_final_state(replica_, simulation_.progress().physical_now());
  }

 private:
  Simulation& simulation_;
  Replica replica_;
  const StopRequests& stop_;
  std::optional<ParticleFiles> files_;
};

void carry_out(const Archive& order, const Deck& deck, System system, DeviceOptions options,
               const StopRequests& stop) {
  options.kind = order.get<bool>("is_gpu") ? DeviceKind::gpu : DeviceKind::cpu;
  options.precision = static_cast<Precision>(order.get<int>("precision"));
  const ChosenDevice chosen = choose_device(options, system.total());
  Simulation simulation(*chosen.device, deck.config(), std::move(system), chosen.engine_options());
  if (static_cast<Task>(order.get<int>("task")) == Task::forces) {
    evaluate_once(simulation.engine());
    return;
  }
  if (order.has("checkpoint")) {
    Archive saved = read_verified_checkpoint(order.get<std::string>("checkpoint"), true);
    simulation.persist(saved);
  }
  simulation.prepare();
  Follower follower(simulation, stop);
  simulation.run(follower);
}

/// Sets up the deck that `order` brings, and returns the first order that is not about it.
Archive work_on_deck(const Archive& order, Communicator& ranks, const StopRequests& stop) {
  const DeviceOptions options{.threads = order.get<int>("threads"), .ranks = &ranks};
  limit_threads(options);
  const Deck deck = Deck::from_text(order.get<std::string>("deck"), "the leader's deck");
  System system = set_up_among(deck, &ranks, static_cast<StartFor>(order.get<int>("start"))).system;
  Archive next = ranks.receive_archive();
  if (!next.has("task")) return next;
  carry_out(next, deck, std::move(system), options, stop);
  return ranks.receive_archive();
}

Setup set_up_on_ranks(const Deck& deck, const DeviceOptions& options, StartFor start) {
  Archive order;
  order.put("deck", deck.resolved());
  order.put("threads", options.threads);
  order.put("start", static_cast<int>(start));
  try {
    options.ranks->broadcast_archive(order);
    return deck.locating_errors([&] { return set_up_among(deck, options.ranks, start); });
  } catch (const std::exception&) {
    options.ranks->abandon();
    throw;
  }
}

std::vector<std::string> overlaps_in(const Deck& deck, const System& system, SetUpFor purpose) {
  // The search needs the whole system on the host, where for a large one it would outlast a short GPU run.
  constexpr int64_t most_searched_before_running = 100'000;
  if (purpose != SetUpFor::check && system.total() > most_searched_before_running) return {};
  return system.id_range.is_whole() ? overlaps(deck.config(), system)
                                    : overlaps(deck.config(), set_up(deck).system);
}

}  // namespace

void check_same_arguments(Communicator& ranks, std::span<char* const> arguments) {
  std::string line;
  for (const char* argument : arguments) (line += argument) += '\n';
  const size_t own = std::hash<std::string>()(line);
  const std::vector<size_t> all = ranks.allgather<size_t>({&own, 1});
  if (ranks.leads() && std::ranges::count(all, own) < ranks.size()) {
    throw InputError(
        "the ranks have different arguments, so they cannot share a run. For processes that each have their "
        "own, set MOTE_MPI=0");
  }
}

Setup set_up_with_followers(const Deck& deck, const DeviceOptions& options, SetUpFor purpose) {
  deck.locating_errors([&] { check_limits(deck.config(), options.ranks); });
  if (purpose != SetUpFor::check) check_lists_fit(deck.config(), options.ranks);
  const StartFor start = purpose == SetUpFor::forces ? StartFor::forces : StartFor::run;
  const std::optional device = purpose == SetUpFor::check ? std::nullopt : std::optional(options);
  Setup setup =
      options.ranks == nullptr ? set_up(deck, start, device) : set_up_on_ranks(deck, options, start);
  deck.locating_errors([&] {
    if (purpose == SetUpFor::forces) return;
    check_integrators_are_named(deck.config(), setup.system);
    check_copies_differ(deck.config(), setup.system, [&] {
      return set_up(deck.copy(1), start, options.ranks == nullptr ? device : std::nullopt).system;
    });
  });
  for (std::string& warning : overlaps_in(deck, setup.system, purpose))
    setup.warnings.push_back(std::move(warning));
  return setup;
}

void order_followers(Task task, const ChosenDevice& chosen, const Archive* saved) {
  if (chosen.ranks == nullptr) return;
  Archive order;
  order.put("task", static_cast<int>(task));
  order.put("is_gpu", chosen.device->info().is_gpu);
  order.put("precision", static_cast<int>(chosen.precision));
  if (saved != nullptr) order.put("checkpoint", saved->path());
  chosen.ranks->broadcast_archive(order);
}

void dismiss_followers(Communicator& ranks, ExitStatus status) {
  try {
    if (ranks.is_sound()) ranks.broadcast_archive({});
  } catch (const RunError& error) {
    if (status == ExitStatus::done) status = report_error(error);
  }
  ranks.finish(static_cast<int>(status));
}

void follow(Communicator& ranks) {
  const StopRequests stop(INFINITY);
  try {
    for (Archive order = ranks.receive_archive(); order.has("deck");)
      order = work_on_deck(order, ranks, stop);
  } catch (const BlowUp&) {
    ranks.give_up(nullptr);
  } catch (const std::exception& error) {
    ranks.give_up(&error);
  }
  ranks.finish(0);
}

Evaluation evaluate_once(Engine& engine, const std::function<void(const State&)>& write) {
  engine.evaluate();
  engine.error_check(0);
  const Engine::MeasurementCache cache(engine);
  if (write || !engine.system().id_range.is_whole()) {
    engine.gather(true);
    const State state{.acceleration = engine.forces(), .energy = engine.particle_energies()};
    with_pieces(engine.system(), state, [&] {
      if (write) write(state);
    });
  }
  return {engine.measure(0), engine.warnings()};
}

}  // namespace mote
