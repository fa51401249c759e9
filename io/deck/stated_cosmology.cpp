#include "io/deck/stated_cosmology.hpp"

#include "io/deck/sections/sections.hpp"
#include "io/formats/common/file_format.hpp"

namespace mote {
namespace {

std::optional<StatedCosmology> stated_by(const Document& part, const std::filesystem::path& folder) {
  const std::string name = part.scalar_at({"file"});
  std::error_code ignored;
  // Looking into a pipe would use up its first bytes.
  if (name.empty() || !std::filesystem::is_regular_file(folder / name, ignored)) return std::nullopt;
  for (const FileFormat& format : file_formats()) {
    if (format.stated_cosmology == nullptr) continue;
    if (std::optional<StatedCosmology> stated = format.stated_cosmology(folder / name)) return stated;
  }
  return std::nullopt;
}

}  // namespace

Document with_stated_cosmology(Document deck, const std::filesystem::path& folder) {
  const Document* const system = deck.find("system");
  const Document* const forces = deck.find("forces");
  if (system == nullptr || forces == nullptr || forces->find("gravity") == nullptr) return deck;
  const Document* const given = deck.find("cosmology");
  for (const Document& part : system->is_list() ? std::span(system->items) : std::span(system, 1)) {
    const std::optional<StatedCosmology> stated = stated_by(part, folder);
    if (!stated || (given == nullptr && !stated->is_certain)) continue;
    const std::string origin = part.origin + ", from its file's header";
    if (given == nullptr) deck.add("cosmology", {.origin = origin});
    Document& keys = *deck.find("cosmology");
    if (keys.is_null()) keys.kind = Document::Kind::map;
    Document found = Codec<CosmologyConfig>::write(stated->cosmology);
    for (size_t k = 0; k < found.keys.size() && keys.is_map(); ++k) {
      if (found.keys[k] == "h" && !stated->has_h) continue;
      found.items[k].origin = origin;
      if (keys.find(found.keys[k]) == nullptr) keys.add(found.keys[k], found.items[k]);
    }
    break;
  }
  return deck;
}

}  // namespace mote
