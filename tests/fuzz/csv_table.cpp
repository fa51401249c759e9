#include "io/formats/table/csv_table.hpp"

#include "tests/fuzz/target.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return mote::fuzz::read_particles(
      data, size, [](mote::LineReader& lines) { return mote::read_csv_table(lines, std::nullopt); });
}
