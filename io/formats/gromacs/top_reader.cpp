#include <fmt/format.h>
#include "io/formats/gromacs/top_molecule.hpp"
#include "sim/base/names.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

namespace {

class TopReader {
 public:
  explicit TopReader(const TopologyRequest& request) : request_(request) {}

  TopologyFile read() {
    const std::vector<std::string> unused = for_each_top_line(
        request_, [&](TopLine line) { at_place([&] { return line.place(); }, [&] { take(line); }); });
    const auto name = [&] { return request_.path.string(); };
    if (atoms_ == 0)
      throw InputError(name() +
                       ": there are no [ molecules ]; give the .top file, and not one that it includes");
    if (atoms_ != static_cast<double>(request_.atoms))
      throw InputError(fmt::format("{}: the [ molecules ] have {:.0f} atoms, but the coordinates have {}",
                                   name(), atoms_, request_.atoms));
    TopologyBuilder builder(at_place(name, [&] { return parameters_.defaults().rule; }) == 2
                                ? Mixing::arithmetic
                                : Mixing::geometric);
    TopTypes types;
    for (const auto& entry : listed_)
      builder.add_molecules(entry.second,
                            [&] { add_top_molecule(*entry.first, parameters_, types, builder); });
    TopologyFile topology = at_place(name, [&] { return std::move(builder).finish(); });
    for (const std::string& macro : unused)
      topology.structure.warnings.push_back(
          fmt::format("{} makes no use of {}, which is in define", name(), shown(macro)));
    return topology;
  }

 private:
  void take(const TopLine& line) {
    if (line.text.starts_with('[')) {
      const size_t end = line.text.find(']');
      if (end == std::string::npos) throw InputError("a directive must end in ]");
      directive_ = lowercase(trim(std::string_view(line.text).substr(1, end - 1)));
      std::ranges::replace(directive_, '-', '_');
      if (directive_.starts_with("dummies")) directive_.replace(0, 7, "virtual_sites");
      if (directive_ == "intermolecular_interactions")
        throw InputError("[ intermolecular_interactions ] are not supported");
      if (directive_ == "system" || directive_ == "molecules") present_ = nullptr;
      return;
    }
    // A force field may open with a banner that is no comment.
    if (directive_.empty() || directive_ == "system" || parameters_.add(directive_, line)) return;
    if (directive_ == "moleculetype") return begin_molecule(line.words(2));
    if (directive_ == "molecules") return list_molecules(line.words(2));
    if (present_ == nullptr)
      throw InputError(
          fmt::format("the directive {} is not supported outside a [ moleculetype ]", shown(directive_)));
    (directive_ == "atoms" ? present_->atoms : entry_for(present_->directives, directive_)).push_back(line);
  }

  void begin_molecule(const std::vector<std::string>& words) {
    const auto [entry, is_new] =
        molecules_.try_emplace(words[0], TopMolecule{words[0], top_integer(words[1])});
    if (!is_new) throw InputError(fmt::format("the molecule {} is defined twice", shown(words[0])));
    present_ = &entry->second;
    constexpr int64_t most_excluded_bonds = 20;
    if (present_->excluded_bonds < 0 || present_->excluded_bonds > most_excluded_bonds)
      throw InputError(fmt::format("nrexcl must be from 0 to {}", most_excluded_bonds));
  }

  void list_molecules(const std::vector<std::string>& words) {
    auto found = molecules_.find(words[0]);
    if (found == molecules_.end())
      found = std::ranges::find_if(molecules_,
                                   [&](const auto& entry) { return same_name(entry.first, words[0]); });
    if (found == molecules_.end())
      throw InputError(fmt::format("there is no [ moleculetype ] {}", shown(words[0])));
    const int64_t count = top_integer(words[1]);
    if (count < 0 || found->second.atoms.empty())
      throw InputError("the count is negative, or the molecule has no atoms");
    if (count > 0) listed_.emplace_back(&found->second, count);
    atoms_ += static_cast<double>(count) * static_cast<double>(found->second.atoms.size());
  }

  const TopologyRequest& request_;
  TopParameters parameters_;
  std::map<std::string, TopMolecule> molecules_;
  TopMolecule* present_ = nullptr;
  std::string directive_;
  std::vector<std::pair<const TopMolecule*, int64_t>> listed_;
  double atoms_ = 0;
};

std::string expand_top(const TopologyRequest& request) {
  std::string text;
  for_each_top_line(request, [&](const TopLine& line) { (text += line.text) += '\n'; });
  return text;
}

}  // namespace

void add_top_format(TopologyFormats& formats) {
  formats.push_back({.title = "GROMACS",
                     .extensions = std::vector<std::string>{".top"},
                     .keys = std::vector<std::string>{"include", "define"},
                     .read = [](const TopologyRequest& request) { return TopReader(request).read(); },
                     .expand = expand_top});
}

}  // namespace mote
