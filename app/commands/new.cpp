// An example is a deck in inputs/, with every file there that shares its name.
#include <fmt/format.h>

#include "app/commands/examples.hpp"
#include "app/options/commands.hpp"
#include "io/support/output_file.hpp"
#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

std::string_view first_comment(std::string_view text) {
  return trim(text.substr(0, text.find('\n')).substr(1));
}

}  // namespace

std::vector<std::string> example_names() {
  std::vector<std::string> names;
  for (const ExampleFile& file : example_files()) {
    if (file.name.ends_with(".yaml")) names.push_back(fs::path(file.name).stem().string());
  }
  return names;
}

void new_command(const std::string& example) {
  const std::string wanted = fs::path(example).stem().string();
  std::vector<ExampleFile> files;
  for (const ExampleFile& file : example_files()) {
    const std::string name = fs::path(file.name).stem().string();
    if (same_name(name, wanted)) files.push_back(file);
    if (example.empty() && file.name.ends_with(".yaml"))
      fmt::print("{:<18} {}\n", name, first_comment(file.text));
  }
  if (example.empty()) return;
  if (files.empty()) {
    throw InputError(
        fmt::format("unknown example {}; {}", shown(example), suggestion(wanted, example_names())));
  }
  for (const ExampleFile& file : files) {
    if (fs::exists(fs::symlink_status(file.name))) {
      throw InputError(fmt::format("{} already exists, and was left as it is", file.name));
    }
  }
  for (const ExampleFile& file : files) {
    write_text_file(file.name, file.text);
    fmt::print("{}\n", file.name);
  }
}

}  // namespace mote
