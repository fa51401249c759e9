#include "io/script/script_listener.hpp"

#include "io/formats/checkpoint/stored_system.hpp"

namespace mote {

ScriptListener::ScriptListener(Simulation& simulation, Job* job, MemoryTables* tables,
                               std::vector<std::string>& warnings, ScriptCalls calls)
    : simulation_(simulation), job_(job), tables_(tables), warnings_(warnings), calls_(std::move(calls)) {}

void ScriptListener::checkpoint() {
  if (job_ == nullptr) return;
  std::optional<Archive>& saved = job_->replicas().front().saved;
  save_labels(saved.emplace(), simulation_.engine().system());
  simulation_.persist(*saved);
  job_->checkpoint();
  saved.reset();
  last_checkpoint_ = Clock::now();
}

void ScriptListener::on_sample(Replica /*replica*/, const Sample& sample) {
  if (job_ != nullptr) job_->tables().add_sample(0, sample);
  if (tables_ != nullptr) tables_->add(RunFolder::log, sample);
}

void ScriptListener::on_snapshot(Replica replica, TimePoint now) {
  if (job_ != nullptr) job_->files(0).add_snapshot(replica, now);
}

void ScriptListener::on_picture(Replica /*replica*/, TimePoint now) {
  if (job_ != nullptr) job_->pictures()->take(now.step, now.time);
}

void ScriptListener::on_observation(Replica /*replica*/, size_t index, TimePoint now, const Rows& rows) {
  if (job_ != nullptr) job_->tables().add_rows(0, index, now, rows);
  if (tables_ == nullptr) return;
  const std::string name = RunFolder::table_names(simulation_.progress().config())[index];
  for (const Named<double>& row : rows) tables_->add(name, {now.step, now.time, 0, row});
}

void ScriptListener::on_output_done() {
  if (job_ != nullptr) job_->tables().flush();
}

void ScriptListener::on_new_system(Replica replica) {
  if (job_ != nullptr) job_->files(0).change_system(replica.system());
}

void ScriptListener::on_events(Replica /*replica*/, std::span<const BodyEvent> events) {
  if (job_ != nullptr) job_->tables().add_events(0, events);
  if (tables_ == nullptr) return;
  for (const BodyEvent& event : events) {
    const auto [name, row] = row_of(event);
    tables_->add(name, {event.step, event.time, 0, row});
  }
}

void ScriptListener::on_warning(const std::string& warning) {
  if (job_ != nullptr) return job_->warn(warning);
  warnings_.push_back(warning);
}

bool ScriptListener::on_look(Replica /*replica*/, const Sample& /*sample*/) {
  next_call_ = step() + calls_.every;
  is_stopping_ |= !calls_.on_schedule();
  return false;
}

Request ScriptListener::on_progress(TimePoint now) {
  const Clock::time_point wall = Clock::now();
  const ReplicaProgress& progress = simulation_.progress();
  if (calls_.on_progress && wall - last_progress_ > std::chrono::milliseconds(100)) {
    last_progress_ = wall;
    const StageClock& clock = progress.clock();
    const double share = clock.last_step < max_steps ? static_cast<double>(now.step - clock.first_step) /
                                                           static_cast<double>(clock.steps())
                                                     : (now.time - clock.first_time) / clock.duration;
    is_stopping_ |= !calls_.on_progress(progress.stage(), share);
  }
  // A stage can end only at a step, and the script may want to end it there.
  if (is_stopping_ && !now.between_steps) return Request::stop;
  const double waited = std::chrono::duration<double>(wall - last_checkpoint_).count();
  return job_ != nullptr && waited >= progress.config().output.checkpoint.every_wall.seconds
             ? Request::checkpoint
             : Request::none;
}

}  // namespace mote
