#include "io/formats/lammps/lammps_data.hpp"

#include "tests/fuzz/target.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return mote::fuzz::read_particles(data, size, mote::read_lammps_data);
}
