#include "io/formats/checkpoint/stored_system.hpp"

#include "io/deck/stored_deck.hpp"
#include "io/formats/checkpoint/checkpoint_file.hpp"
#include "io/formats/checkpoint/copy_archives.hpp"
#include "io/formats/common/coefficient_text.hpp"
#include "io/formats/common/file_format.hpp"
#include "io/formats/common/note_text.hpp"
#include "kernels/particles/particle_view.hpp"
#include "sim/run/replica_progress.hpp"
#include "sim/structure/reordering.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

std::string prefix_of(const Topology& topology, size_t kind) {
  return "system/" + topology.name_of(kind) + "s/";
}

/// Saves or restores the names and arities of the bonded kinds that not every system has.
void keep_other_kinds(Archive& archive, Topology& topology) {
  if (archive.restoring() ? !archive.has("system/other_kinds") : topology.others.empty()) return;
  std::vector<std::string> names;
  for (const auto& other : topology.others) names.push_back(other.first);
  archive.keep("system/other_kinds", names);
  for (const std::string& name : names) {
    int32_t& arity = entry_for(topology.others, name).arity;
    archive.keep("system/" + name + "s/arity", arity);
    if (arity < 1 || arity > BondedList::most_members) Archive::fail(name);
  }
}

/// A row is a line for each of its types, then one of its words.
void keep_coefficients(Archive& archive, const std::string& prefix, size_t types_in_row,
                       Coefficients& table) {
  if (archive.restoring() ? !archive.has(prefix + "style") : table.rows.empty()) return;
  std::vector<std::string> lines;
  for (const Coefficients::Row& row : table.rows) {
    lines.push_back(row.types.front());
    if (types_in_row > 1) lines.push_back(row.types.back());
    lines.push_back(words_of(table, row));
  }
  std::string heading = heading_of(table);
  archive.keep(prefix + "style", heading);
  archive.keep(prefix + "coefficients", lines);
  std::vector<std::string_view> words;
  for (size_t first = 0; archive.restoring() && first + types_in_row < lines.size();
       first += types_in_row + 1) {
    const std::span<const std::string> types = std::span(lines).subspan(first, types_in_row);
    split_words(lines[first + types_in_row], words);
    add_coefficient_row(table, heading, {types.begin(), types.end()}, words);
  }
}

void save_interactions(Archive& archive, const std::string& prefix, BondedList interactions,
                       const IdRange& id_range) {
  if (interactions.total() == 0) return;
  for (int32_t& tag : interactions.members) tag += static_cast<int32_t>(id_range.first);
  archive.collective_put(prefix + "type", std::move(interactions.type), id_range.ranks);
  archive.collective_put(prefix + "members", std::move(interactions.members), id_range.ranks);
  archive.keep(prefix + "type_names", interactions.type_names);
  keep_coefficients(archive, prefix, 1, interactions.coefficients);
}

bool all_below(const std::vector<int32_t>& values, size_t limit) {
  return std::ranges::all_of(values, [&](int32_t value) { return static_cast<size_t>(value) < limit; });
}

/// Restores this rank's part of the interactions, with their members' tags as keys.
void restore_interactions(Archive& archive, const std::string& prefix, BondedList& interactions,
                          size_t particles, WorkShare share) {
  if (!archive.has(prefix + "type")) return;
  const size_t total = archive.size_of<int32_t>(prefix + "type");
  const size_t first = total * share.rank / share.ranks;
  const size_t own = total * (share.rank + 1) / share.ranks - first;
  const size_t arity = interactions.arity;
  interactions.type = archive.part_of<int32_t>(prefix + "type", total, first, own);
  const std::vector<int32_t> tags =
      archive.part_of<int32_t>(prefix + "members", arity * total, arity * first, arity * own);
  interactions.keys.assign(tags.begin(), tags.end());
  archive.keep(prefix + "type_names", interactions.type_names);
  keep_coefficients(archive, prefix, 1, interactions.coefficients);
  if (!all_below(tags, particles) || !all_below(interactions.type, interactions.type_names.size()))
    Archive::fail(prefix);
}

/// Restores this rank's part of the particles, which are stored in the engine's order, with tags as rows.
void restore_particles(const Archive& checkpoint, size_t total, WorkShare share, Structure& part) {
  const size_t first = share.begin(static_cast<int32_t>(total));
  const size_t own = share.end(static_cast<int32_t>(total)) - first;
  const auto read_vectors = [&]<class T>(std::vector<Vec3<T>>& target, const std::string& name) {
    const std::vector<T> planes = checkpoint.part_of<T>(name, total, first, own, 3);
    for (size_t i = 0; i < own; ++i) target.push_back({planes[i], planes[own + i], planes[2 * own + i]});
  };
  const std::vector<int32_t> tags = checkpoint.part_of<int32_t>("particles/tag", total, first, own);
  if (!all_below(tags, total)) Archive::fail("particles/tag");
  part.row.assign(tags.begin(), tags.end());
  part.label = checkpoint.part_of<int32_t>("particles/type", total, first, own);
  part.mass = checkpoint.part_of<double>("particles/mass", total, first, own);
  std::ranges::replace(part.mass, site_mass, 0.0);
  read_vectors(part.position, "particles/position");
  read_vectors(part.velocity, "particles/velocity");
  if (part.box) read_vectors(part.image, "particles/image");
}

}  // namespace

void save_labels(Archive& archive, const System& system) {
  const auto save_if_there = [&](const std::string& name, const auto& values) {
    if (system.id_range.allreduce_or(!values.empty()))
      archive.collective_put("system/" + name, values, system.id_range.ranks);
  };
  archive.put_lines("system/type_names", system.type_names);
  archive.put("system/has_box", system.has_box);
  archive.put("system/note", note_text(note_beside_box(system)));
  for_each_label_array(system, save_if_there);
  Topology kinds = system.topology.without_interactions();
  keep_other_kinds(archive, kinds);
  Coefficients pairs = system.pair_coefficients;
  keep_coefficients(archive, "system/pairs/", 2, pairs);
  for (size_t kind = 0; kind < system.topology.kind_count(); ++kind)
    save_interactions(archive, prefix_of(system.topology, kind), *system.topology.kinds().at(kind),
                      system.id_range);
}

Structure structure_in(Archive checkpoint, Communicator* ranks) {
  const auto deck = checkpoint.get<std::string>("identity/deck");
  if (holds_copies(checkpoint)) checkpoint = first_sound_copy(checkpoint);
  const size_t count = checkpoint.size_of<int64_t>("system/id");
  const WorkShare share = IdRange{ranks}.share();
  Structure part;
  if (checkpoint.get<bool>("system/has_box")) checkpoint.keep("boxes/0", part.box.emplace());
  restore_particles(checkpoint, count, share, part);
  keep_other_kinds(checkpoint, part.topology);
  for (size_t kind = 0; kind < part.topology.kind_count(); ++kind)
    restore_interactions(checkpoint, prefix_of(part.topology, kind), *part.topology.kinds().at(kind), count,
                         share);
  put_in_order(part, ranks);

  const auto restore_if_there = [&]<class T>(const std::string& name, std::vector<T>& by_tag) {
    if (checkpoint.has("system/" + name))
      by_tag = checkpoint.part_of<T>("system/" + name, count, part.id_range.first, part.size());
  };
  for_each_label_array(part, restore_if_there);
  keep_coefficients(checkpoint, "system/pairs/", 2, part.pair_coefficients);
  part.step = SavedProgress::in(checkpoint).step;
  part.time = checkpoint.get<double>("run/time");
  describe_own_structure(part, checkpoint.lines("system/type_names"), deck,
                         checkpoint.get<std::string>("system/note"));
  return part;
}

void add_checkpoint_format(FileFormats& formats) {
  formats.push_back({.name = "checkpoint",
                     .title = "checkpoint",
                     .extensions = std::vector<std::string>{".h5"},
                     .contents = std::vector{FileFormat::bonds, FileFormat::coefficients, FileFormat::charges,
                                             FileFormat::molecules, FileFormat::residues, FileFormat::radii,
                                             FileFormat::box},
                     .can_be_divided = true,
                     .names_elements = false,
                     .is_in_nanometres = false,
                     .is_ours = [](const std::filesystem::path& /*path*/,
                                   std::string_view start) { return start.starts_with("mote checkpoint\n"); },
                     .read =
                         [](const ReadRequest& request) {
                           return structure_in(read_checkpoint(request.path, request.ranks != nullptr),
                                               request.ranks);
                         }});
}

}  // namespace mote
