#include "app/followers.hpp"

#include <sstream>

#include "app/stop_requests.hpp"
#include "sim/stages.hpp"

namespace mote {
namespace {

class Follower final : public RunListener {
 public:
  explicit Follower(const StopRequests& stop) : stop_(stop) {}

  Request on_progress(const StageReport& /*stage*/, Moment /*now*/) override {
    return stop_.reason().empty() ? Request::none : Request::stop;
  }
  void on_checkpoint(StageLoop& loop, std::span<const int32_t> /*replicas*/, bool /*is_requested*/) override {
    Archive unused;
    loop.persist(unused);
  }

 private:
  const StopRequests& stop_;
};

void carry_out(const Archive& order, Ranks& ranks, const StopRequests& stop) {
  std::optional<Archive> saved = order.has("resumes") ? std::optional(ranks.receive()) : std::nullopt;
  const DeviceOptions options{order.get<bool>("is_gpu") ? DeviceKind::gpu : DeviceKind::cpu,
                              static_cast<Precision>(order.get<int>("precision")), order.get<int>("threads"),
                              &ranks};
  limit_threads(options);
  std::istringstream text(order.get<std::string>("deck"));
  const Deck deck(text, "the leader's deck");
  const System system = deck.set_up().system;
  const ChosenDevice chosen = choose_device(options, system.size());
  Engine engine(*chosen.device, {&system, 1}, deck.config().forces, deck.units(), chosen.engine_options());
  if (static_cast<Task>(order.get<int>("task")) == Task::forces) {
    evaluate_once(engine);
    return;
  }
  StageLoop loop(engine, deck.config());
  if (saved) loop.persist(*saved);
  saved.reset();
  loop.prepare();
  Follower follower(stop);
  loop.run(follower);
}

}  // namespace

void check_same_arguments(Ranks& ranks, std::span<char* const> arguments) {
  std::string line;
  for (const char* argument : arguments) (line += argument) += '\n';
  const size_t own = std::hash<std::string>()(line);
  const std::vector<size_t> all = ranks.from_all<size_t>({&own, 1});
  if (ranks.leads() && std::ranges::count(all, own) < ranks.size()) {
    throw InputError(
        "the ranks have different arguments, so they cannot share a run. For processes that each have their "
        "own, "
        "set MOTE_MPI=0");
  }
}

void order_followers(Task task, const Deck& deck, const DeviceOptions& options, const ChosenDevice& chosen,
                     const Archive* saved) {
  if (chosen.ranks == nullptr) return;
  Archive order;
  order.put("task", static_cast<int>(task));
  order.put("deck", deck.resolved());
  order.put("is_gpu", chosen.device->info().is_gpu);
  order.put("precision", static_cast<int>(chosen.precision));
  order.put("threads", options.threads);
  if (saved != nullptr) order.put("resumes", true);
  chosen.ranks->send(order);
  if (saved != nullptr) chosen.ranks->send(*saved);
}

void dismiss_followers(Ranks& ranks, ExitStatus status) {
  try {
    if (ranks.is_sound()) ranks.send({});
  } catch (const RunError& error) {
    if (status == ExitStatus::done) status = report_error(error);
  }
  ranks.finish(static_cast<int>(status));
}

void follow(Ranks& ranks) {
  const StopRequests stop(INFINITY);
  try {
    for (Archive order; (order = ranks.receive()).has("task");) carry_out(order, ranks, stop);
  } catch (const BlowUp&) {
    ranks.give_up("");
  } catch (const std::bad_alloc&) {
    ranks.give_up("out of host memory");
  } catch (const std::exception& error) {
    ranks.give_up(error.what());
  }
  ranks.finish(0);
}

Measurement evaluate_once(Engine& engine) {
  engine.evaluate();
  engine.audit(0);
  const Engine::Standstill standstill(engine);
  engine.gather(true);
  return engine.measure(0);
}

}  // namespace mote
