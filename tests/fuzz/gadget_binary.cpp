#include "io/formats/gadget/gadget_file.hpp"
#include "tests/fuzz/target.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return mote::fuzz::accept_or_refuse(data, size, [](std::istream& file) {
    const mote::GadgetHeader header = mote::read_gadget_binary_header(file);
    mote::check_gadget_headers({&header, 1});
    mote::StoredBodies bodies;
    mote::append_gadget_binary(file, header, bodies);
    mote::fuzz::expect_sound(mote::interpret_gadget(std::move(bodies), header, std::nullopt,
                                                    mote::CosmicLengths::comoving, "input"));
  });
}
