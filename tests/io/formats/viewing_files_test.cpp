#include "io/formats/live_frame.hpp"
#include "io/support/output_file.hpp"
#include "io/support/time_series.hpp"
#include "tests/support/support.hpp"

namespace mote::test {

TEST_CASE("a live frame comes back whole, and a cut one is refused") {
  const ScratchFile file("live");
  const Box box{{1, 2, 3}, {4, 5, 6}, 0.1,
                0.2,       0.3,       {Boundary::periodic, Boundary::open, Boundary::periodic}};
  System system = system_at(box, {{1.5, 2.5, 3.5}, {2, 3, 4}});
  system.type_names = {" a name ", "12"};
  LiveFrame sent{view_frame_of(system), 12.5};
  sent.view_frame.step = 7;
  sent.view_frame.time = 0.1;
  write_live_frame(file.path, sent);
  const LiveFrame got = read_live_frame(file.path);
  CHECK(got.view_frame.columns == sent.view_frame.columns);
  CHECK(got.view_frame.type_names == system.type_names);
  CHECK((got.view_frame.step == 7 && got.view_frame.time == 0.1 && got.steps_per_second == 12.5));
  CHECK((got.view_frame.origin == sent.view_frame.origin && got.view_frame.box->edge(2) == box.edge(2)));
  CHECK(got.view_frame.box->boundary == box.boundary);
  for (auto bytes = std::filesystem::file_size(file.path); bytes-- > 0;) {
    std::filesystem::resize_file(file.path, bytes);
    CHECK_THROWS_AS(read_live_frame(file.path), InputError);
  }
}

TEST_CASE("a log that a spreadsheet has saved reads like the original") {
  const ScratchFile file("log.csv");
  const TimeSeries expected = {{"step", {0, 10}}, {"time", {0, 0.5}}, {"total", {-1.25, 2e-3}}};
  for (const char* text :
       {"step,time,total\n0,0,-1.25\n10,0.5,0.002\n",
        "\xEF\xBB\xBFMy run;;\r\n\"Step\";Time;Total;\r\n0;0;-1,25;\r\n;;;\r\n10;0,5;2E-03;\r\n",
        "step\ttime\ttotal\r\r0\t0\t-1.25\r10\t0.5\t0.002\r"}) {
    write_text_file(file.path, text);
    CHECK(read_time_series(file.path) == expected);
  }
  write_text_file(file.path, "x,y,z\n1,2,3\n");
  CHECK(!read_time_series(file.path));
}

}  // namespace mote::test
