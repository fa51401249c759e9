// Which keys go with which observable.
#include <fmt/ranges.h>

#include <set>

#include "io/deck/defaults/defaults.hpp"
#include "io/deck/sections/sections.hpp"
#include "io/folder/run_files.hpp"
#include "sim/base/names.hpp"
#include "sim/config/observable_kind.hpp"
#include "sim/keys/item_errors.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

void name_observable(ObservableConfig& given, const ItemErrors& item, std::set<std::string>& files) {
  if (!given.name) {
    given.name = given.info().name.value + (given.group ? "_" + *given.group : "");
    for (const std::string& group : given.groups.value_or(std::vector<std::string>()))
      *given.name += "_" + group;
    if (given.between) *given.name += "_" + given.between->front() + "_" + given.between->back();
  }
  const std::string file = lowercase(*given.name + ".csv");
  item.add_if(file.find('/') != std::string::npos || file.size() > 200, "name",
              "this must serve as a file's name: no '/', and under 200 bytes");
  item.add_if(!files.insert(file).second || RunFiles::is_reserved(file), "",
              fmt::format("{} is the name of another output; give this one a name", shown(file)));
}

void check_observed_stages(const ObservableConfig& given, const Config& config, const ItemErrors& item) {
  if (!given.stages) return;
  item.add_if(given.stages->empty(), "stages", "name at least one stage, or leave this out for all");
  std::vector<std::string> names;
  for (const StageConfig& stage : config.run) names.push_back(stage.called(names.size()));
  for (const std::string& name : *given.stages) {
    if (names.empty() || std::ranges::count(names, name) > 0) continue;
    item.add_if(true, "stages",
                fmt::format("there is no stage {}; {}", shown(name), suggestion(name, names)));
  }
}

void check_observed_keys(const ObservableConfig& given, const ItemErrors& item) {
  const Document written = Codec<ObservableConfig>::write(given);
  for (const std::string& key : written.keys) {
    std::vector<std::string> takers;
    for (const ObservableKind& kind : observable_kinds()) {
      if (kind.takes(key)) takers.emplace_back(kind.name.value);
    }
    // A key that no kind lists is for them all.
    if (takers.empty() || given.takes(key)) continue;
    item.add_if(true, key,
                fmt::format("this is only for {}{}{}", fmt::join(takers.begin(), takers.end() - 1, ", "),
                            takers.size() > 1 ? " and " : "", takers.back()));
  }
  item.add_if(given.min && given.max && *given.min >= *given.max, "min", "this must be below max");
  item.add_if(given.area && given.volume, "area", "give either this or volume");
}

}  // namespace

void complete_observables(Config& config, std::vector<KeyError>& errors) {
  std::set<std::string> files = {lowercase(config.output.final_state.value_or(""))};
  for (const std::string& name : RunFiles::event_names(config)) {
    if (!files.insert(name).second && !RunFiles::is_reserved(name))
      errors.emplace_back("output.final", fmt::format("{} is the name of another output", shown(name)));
  }
  for (size_t index = 0; index < config.observe.size(); ++index) {
    ObservableConfig& given = config.observe[index];
    const ItemErrors item{fmt::format("observe.{}", index), errors};
    name_observable(given, item, files);
    check_observed_stages(given, config, item);
    check_observed_keys(given, item);
    if (const auto complete = given.info().complete.value)
      complete({given, config, std::bind_front(&ItemErrors::add_if, item)});
    item.add_if(!given.is_for_gravity() && config.changes_bodies(), "kind",
                "this cannot follow bodies that merge, escape or lose mass");
  }
}

}  // namespace mote
