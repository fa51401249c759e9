#include "sim/config/schedule.hpp"

#include "sim/text/quantity.hpp"
#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

using Steps = std::vector<int64_t>;

const char* const one_body =
    "units: solar\nsystem: {plummer: {count: 1, mass: 1, scale: 1}}\nforces: {gravity: {}}\n";

std::pair<Steps, Steps> rows_and_frames(const std::vector<std::string>& changes) {
  const std::unique_ptr<Device> cpu = make_cpu_device(1);
  DeckRun run(*cpu, one_body, {}, changes);
  run.run();
  std::pair<Steps, Steps> steps;
  for (const Sample& sample : run.samples) steps.first.push_back(sample.step);
  for (const State& frame : run.frames) steps.second.push_back(frame.step);
  return steps;
}

}  // namespace

TEST_CASE("a schedule in time picks the first step at or after each mark, across stages") {
  const auto frames = [](const std::string& every) {
    return rows_and_frames(
               {"run=[{steps: 10, dt: 0.1}, {time: 1, dt: 0.25}]", "output.snapshots.every=" + every})
        .second;
  };
  CHECK(frames("0.3 yr") == Steps{0, 3, 6, 9, 11, 12, 14});
  CHECK(frames("{time: 0.5}") == Steps{0, 5, 10, 12, 14});
  CHECK(frames("1 s").size() == 15);
  CHECK(frames("6") == Steps{0, 6, 12});
  CHECK(frames("never").empty());
}

TEST_CASE("a logarithmic schedule counts from the start of its stage") {
  const auto [rows, frames] =
      rows_and_frames({"run=[{steps: 50, dt: 1}, {steps: 1000, dt: 1}]", "output.log.every=500",
                       "run.1.output.snapshots.every={log: {per_decade: 3}}"});
  CHECK(frames == Steps{50, 51, 52, 55, 60, 72, 96, 150, 265, 514, 1050});
  CHECK(rows == Steps{0, 50, 500, 1000, 1050});
}

TEST_CASE("a stage can silence or replace the deck's output") {
  const auto [rows, frames] =
      rows_and_frames({"output={log: {every: 4}, snapshots: {every: 5}}",
                       "run=[{steps: 10, dt: 1, output: {log: null, snapshots: null}}, {steps: 10, dt: 1}, "
                       "{steps: 4, dt: 1, output: {log: {every: 2}}}]"});
  CHECK(rows == Steps{0, 10, 12, 16, 20, 22, 24});
  CHECK(frames == Steps{10, 15, 20});
}

TEST_CASE("looking ahead finds exactly the steps that are due") {
  Random random(GENERATE(range(0, 30)));
  const double dt = random.between(0.001, 0.1);
  const StageClock clock{17, 400, random.between(0, 5), 382.4 * dt, dt, 0.4 * dt};
  const Schedule schedule{static_cast<Schedule::Kind>(random.between(0, 4)),
                          static_cast<int64_t>(random.between(1, 40)), random.between(0, 1)};
  int64_t expected = clock.last_step;
  for (int64_t step = clock.last_step - 1; step >= clock.first_step; --step) {
    REQUIRE(clock.next_due(schedule, step) == expected);
    if (clock.is_due(schedule, step)) expected = step;
  }
}

TEST_CASE("wall times read as people and Slurm write them") {
  CHECK(parse_wall_time("4h") == 14400);
  CHECK(parse_wall_time("10 min") == 600);
  CHECK(parse_wall_time("01:02:03") == 3723);
  CHECK(parse_wall_time("2-00:00:30") == 172830);
  CHECK(parse_wall_time("30:05") == 1805);
  CHECK(parse_wall_time("1-12") == 129600);
  CHECK(parse_wall_time("1-12:30") == 131400);
  CHECK(parse_wall_time("1e-3 s") == 1e-3);
  for (const char* text : {"30", "30:", "1-", "1-2-3", "1:2-3", "0:00", "4 m", "0 s", "-1h", "1:2:3:4", ""}) {
    CHECK_THROWS_AS(parse_wall_time(text), InputError);
  }
}
