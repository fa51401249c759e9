#pragma once

#include <string_view>
#include <vector>

namespace mote {

struct ExampleFile {
  std::string_view name;
  std::string_view text;
};

/// The files of inputs/, which CMake compiles into the program.
const std::vector<ExampleFile>& example_files();

}  // namespace mote
