#include "app/options/shell_completion.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mote {
namespace {

/// Bash and zsh share this code. It sets `offers`, or leaves that empty for file names.
std::string choice_of_offers(const std::vector<CommandCompletions>& commands) {
  std::string names;
  std::string values;
  std::string rest;
  for (const CommandCompletions& command : commands) {
    names += command.name + " ";
    std::string flags;
    std::string arguments;
    for (const Completion& option : command.options) {
      const std::string choices = fmt::format("{}", fmt::join(option.choices, " "));
      if (option.flag.empty()) {
        if (!choices.empty()) arguments += fmt::format("    {},*) offers='{}' ;;\n", command.name, choices);
        continue;
      }
      flags += option.flag + " ";
      if (option.takes_value)
        values += fmt::format("    {},{},*) offers='{}' ;;\n", command.name, option.flag, choices);
    }
    rest += fmt::format("    {},*,-*) offers='{}' ;;\n{}", command.name, flags, arguments);
  }
  return fmt::format(
      "  case $verb,$previous,$current in\n    ,*) offers='{}--help --version' ;;\n{}{}  esac\n", names,
      values, rest);
}

std::string fish_script(const std::vector<CommandCompletions>& commands) {
  const auto quoted = [](const std::string& text) {
    std::string escaped;
    for (const char letter : text)
      escaped += std::string(letter == '\'' || letter == '\\' ? "\\" : "") + letter;
    return "'" + escaped + "'";
  };
  std::string script;
  for (const CommandCompletions& command : commands) {
    script += fmt::format("complete -c mote -n __fish_use_subcommand -f -a {} -d {}\n", command.name,
                          quoted(command.help));
    for (const Completion& option : command.options) {
      if (option.flag.empty() && option.choices.empty()) continue;
      script += fmt::format("complete -c mote -n '__fish_seen_subcommand_from {}'", command.name);
      if (!option.flag.empty())
        script += fmt::format(" -l {} -d {}{}", option.flag.substr(2), quoted(option.help),
                              option.takes_value ? " -r" : "");
      script += option.choices.empty() ? "\n" : fmt::format(" -f -a '{}'\n", fmt::join(option.choices, " "));
    }
  }
  return script;
}

}  // namespace

std::string completion_script(Shell shell, const std::vector<CommandCompletions>& commands) {
  if (shell == Shell::fish) return fish_script(commands);
  if (shell == Shell::zsh) {
    return fmt::format(R"script(#compdef mote
_mote() {{
  local verb= previous=$words[CURRENT-1] current=$words[CURRENT] offers=
  ((CURRENT > 2)) && verb=$words[2]
{}  if [[ -n $offers ]]; then compadd -- ${{=offers}}; else _files; fi
}}
if [[ $funcstack[1] == _mote ]]; then _mote "$@"; else compdef _mote mote; fi
)script",
                       choice_of_offers(commands));
  }
  return fmt::format(R"script(_mote() {{
  local verb='' previous=${{COMP_WORDS[COMP_CWORD-1]}} current=${{COMP_WORDS[COMP_CWORD]}} offers=''
  ((COMP_CWORD > 1)) && verb=${{COMP_WORDS[1]}}
{}  COMPREPLY=($(compgen -W "$offers" -- "$current"))
}}
complete -o default -F _mote mote
)script",
                     choice_of_offers(commands));
}

}  // namespace mote
