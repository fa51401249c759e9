#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include "tests/support/skips.hpp"

// Catch2 2 has no skipping, so a run in which anything was skipped ends with the status CTest takes for it.
int main(int argc, char** argv) {
  constexpr int skipped_status = 77;
  if (Catch::Session().run(argc, argv) != 0) return 1;
  return mote::test::skip_count() > 0 ? skipped_status : 0;
}
