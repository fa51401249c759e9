// Scripts that let a shell complete the command line.
#pragma once

#include <string>
#include <vector>

namespace mote {

enum class Shell { bash, zsh, fish };

/// An option, or with no flag a command's argument.
struct Completion {
  std::string flag, help;
  bool takes_value = false;
  std::vector<std::string> choices;  ///< With none, a value is completed as a file.
};

struct CommandCompletions {
  std::string name, help;
  std::vector<Completion> options;
};

std::string completion_script(Shell shell, const std::vector<CommandCompletions>& commands);

}  // namespace mote
