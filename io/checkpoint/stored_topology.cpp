#include "io/checkpoint/stored_topology.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/text_input.hpp"

namespace mote {
namespace {

constexpr std::array link_entries = {"system/bonds/", "system/angles/", "system/dihedrals/",
                                     "system/impropers/"};

/// A row is a line for each of its types, then one of its words.
void keep_coefficients(Archive& archive, const std::string& prefix, size_t types_in_row,
                       FileCoefficients& table) {
  if (archive.restoring() ? !archive.has(prefix + "style") : table.rows.empty()) return;
  std::vector<std::string> lines;
  for (const FileCoefficients::Row& row : table.rows) {
    lines.push_back(row.types.front());
    if (types_in_row > 1) lines.push_back(row.types.back());
    lines.push_back(fmt::format("{}", fmt::join(row.words, " ")));
  }
  archive.keep(prefix + "style", table.style);
  archive.keep(prefix + "coefficients", lines);
  std::vector<std::string_view> words;
  for (size_t first = 0; archive.restoring() && first + types_in_row < lines.size();
       first += types_in_row + 1) {
    const std::span<const std::string> types = std::span(lines).subspan(first, types_in_row);
    split_words(lines[first + types_in_row], words);
    table.rows.push_back({{types.begin(), types.end()}, {words.begin(), words.end()}});
  }
}

void keep_links(Archive& archive, const std::string& prefix, Links& links) {
  if (archive.restoring() ? !archive.has(prefix + "type") : links.size() == 0) return;
  archive.keep(prefix + "type", links.type);
  archive.keep(prefix + "members", links.members);
  archive.keep(prefix + "type_names", links.type_names);
  keep_coefficients(archive, prefix, 1, links.coefficients);
}

bool all_below(const std::vector<int32_t>& values, size_t limit) {
  return std::all_of(values.begin(), values.end(),
                     [&](int32_t value) { return static_cast<size_t>(value) < limit; });
}

}  // namespace

void save_topology(Archive& archive, const System& system) {
  if (!system.molecule.empty()) archive.put("system/molecule", system.molecule);
  if (!system.charge.empty()) archive.put("system/charge", system.charge);
  FileCoefficients pairs = system.pair_coefficients;
  keep_coefficients(archive, "system/pairs/", 2, pairs);
  for (size_t kind = 0; kind < link_entries.size(); ++kind) {
    Links links = *system.topology.kinds().at(kind);
    keep_links(archive, link_entries.at(kind), links);
  }
}

void restore_topology(Archive& checkpoint, Structure& part) {
  const size_t count = part.id.size();
  if (checkpoint.has("system/molecule")) part.molecule = checkpoint.array<int64_t>("system/molecule", count);
  if (checkpoint.has("system/charge")) part.charge = checkpoint.array<double>("system/charge", count);
  keep_coefficients(checkpoint, "system/pairs/", 2, part.pair_coefficients);
  for (size_t kind = 0; kind < link_entries.size(); ++kind) {
    Links& links = *part.topology.kinds().at(kind);
    keep_links(checkpoint, link_entries.at(kind), links);
    if (links.members.size() != links.size() * links.arity || !all_below(links.members, count) ||
        !all_below(links.type, links.type_names.size()))
      Archive::fail(link_entries.at(kind));
  }
}

}  // namespace mote
