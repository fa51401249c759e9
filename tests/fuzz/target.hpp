// A parser may accept its input or throw InputError. Anything else, or a broken expectation, is a finding.
#pragma once

#include <sstream>

#include "io/formats/common/loaded_frame.hpp"
#include "io/formats/text_trajectory.hpp"
#include "kernels/core/errors.hpp"
#include "sim/structure/structure.hpp"
#include "sim/text/text_input.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace mote::fuzz {

inline void expect(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

template <class Parse>
int accept_or_refuse(const std::uint8_t* data, size_t size, const Parse& parse) {
  std::istringstream text(std::string(data, data + size));
  try {
    parse(text);
  } catch (const InputError& error) {
    expect(error.what()[0] != '\0', "an error has a message");
  }
  return 0;
}

inline void expect_sound(const Structure& part) {
  for (const size_t length :
       {part.label.size(), part.id.size(), part.mass.size(), part.radius.size(), part.velocity.size(),
        part.image.size(), part.molecule.size(), part.charge.size()}) {
    expect(length == 0 || length == part.size(), "every array is empty or whole");
  }
  for (const int32_t label : part.label) {
    expect(label >= 0 && label < std::ssize(part.labels), "every type is known");
  }
  for (const BondedList* interactions : part.topology.kinds()) {
    for (const int32_t member : interactions->members)
      expect(member >= 0 && member < std::ssize(part.position), "every link joins atoms");
  }
  for (const Vec3d r : part.position) {
    expect(std::isfinite(r.x) && std::isfinite(r.y) && std::isfinite(r.z), "positions are finite");
  }
  expect(!part.box || std::isfinite(part.box->size.x + part.box->size.y + part.box->size.z),
         "the box is finite");
}

inline int read_particles(const std::uint8_t* data, size_t size, Structure (*read)(LineReader&)) {
  return accept_or_refuse(data, size, [&](std::istream& text) {
    LineReader lines(text, "input");
    expect_sound(read(lines));
  });
}

inline int read_frames(const std::uint8_t* data, size_t size, const FileFormat& format) {
  return accept_or_refuse(data, size, [&](std::istream& text) {
    const TextTrajectory frames(text, "input", format);
    for (int64_t index = 0; index < frames.size(); ++index) {
      const Structure frame = frames.read(index, UnitSystem::metal);
      expect_sound(frame);
      expect(LoadedFrame(frame).system.id.size() == frame.size(), "converting keeps every particle");
    }
  });
}

}  // namespace mote::fuzz
