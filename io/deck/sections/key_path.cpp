#include "io/deck/sections/key_path.hpp"

#include <fmt/format.h>

#include <utility>

#include "io/support/yaml.hpp"
#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

std::string_view take_name(std::string_view& path) {
  const size_t dot = path.find('.');
  const std::string_view name = path.substr(0, dot);
  path = dot == std::string_view::npos ? "" : path.substr(dot + 1);
  return name;
}

bool is_named(const Document& item, std::string_view name) {
  const Document* own = item.find("name");
  return own != nullptr && own->scalar == name;
}

/// Returns null if the parent has no such child.
template <class Node>
Node* child_of(Node& parent, std::string_view name) {
  if (parent.is_map()) {
    Node* entry = parent.find(name);
    return entry == nullptr && (name == "0" || is_named(parent, name)) ? &parent : entry;
  }
  for (Node& item : parent.items) {
    if (is_named(item, name)) return &item;
  }
  const std::optional<std::int64_t> index = parse_integer(name);
  if (index && *index >= 0 && static_cast<size_t>(*index) < parent.items.size()) return &parent.items[*index];
  return nullptr;
}

std::vector<std::string> item_names(const Document& list) {
  std::vector<std::string> names;
  for (const Document& item : list.items) {
    const Document* name = item.find("name");
    names.push_back(name != nullptr ? name->scalar : std::to_string(names.size()));
  }
  return names;
}

}  // namespace

void set_key(Document& deck, std::string_view path, Document value) {
  const std::string origin = value.origin;
  Document* node = &deck;
  for (int depth = 0; !path.empty(); ++depth) {
    // A sweep's variable may have dots in its name.
    const bool is_one_name = node->is_map() && node->find(path) != nullptr;
    const std::string_view name = is_one_name ? std::exchange(path, "") : take_name(path);
    if (depth > max_deck_depth) throw InputError(origin + ": the path is too long");
    Document* child = child_of(*node, name);
    const bool means_only_item =
        node->is_list() && node->items.size() == 1 && node->items[0].is_map() && !parse_integer(name);
    if (child == nullptr && means_only_item) {
      node = &node->items.front();
      child = node->find(name);
    }
    if (child == nullptr && node->is_list()) {
      throw InputError(fmt::format("{}: the list has no item {}; {}", origin, shown(name),
                                   suggestion(name, item_names(*node))));
    }
    if (child == nullptr && node->is_scalar()) {
      throw InputError(fmt::format("{}: {} is a plain value, with no key {} inside it", origin,
                                   shown(node->scalar), shown(name)));
    }
    if (child == nullptr) {
      node->kind = Document::Kind::map;
      child = &node->add(std::string(name), {.origin = origin}).items.back();
    }
    node = child;
  }
  *node = std::move(value);
}

void apply_override(Document& deck, const std::string& assignment) {
  const std::string origin = "--set " + assignment;
  const size_t equals = assignment.find('=');
  const std::string_view path = trim(std::string_view(assignment).substr(0, equals));
  if (equals == std::string::npos || path.empty()) throw InputError(origin + ": expected KEY.PATH=VALUE");
  set_key(deck, path, parse_yaml_value(assignment.substr(equals + 1), origin));
}

std::string locate(const Document& deck, std::string_view path) {
  const Document* node = &deck;
  std::string shown_path;
  bool inside = true;
  while (!path.empty()) {
    const std::string_view name = take_name(path);
    const Document* child = inside ? child_of(*node, name) : nullptr;
    if (child != node) shown_path.append(shown_path.empty() ? "" : ".").append(name);
    inside = child != nullptr;
    if (inside) node = child;
  }
  return fmt::format("{}: {}", node->origin, shown_path);
}

}  // namespace mote
