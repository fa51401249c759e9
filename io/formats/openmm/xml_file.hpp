#pragma once

#include <pugixml.hpp>
#include "sim/structure/structure.hpp"

namespace mote {

/// One of OpenMM's XML files. Every function throws InputError, with the line.
class XmlFile {
 public:
  using Node = pugi::xml_node;

  /// `kind` is System or State.
  XmlFile(const std::filesystem::path& path, std::string_view kind);

  Node root() const { return document_.document_element(); }
  double real(Node node, const std::string& attribute) const;
  /// The index must be below `count`.
  int32_t index(Node node, const std::string& attribute, size_t count) const;
  /// Reads x, y and z.
  Vec3d vector(Node node) const { return {real(node, "x"), real(node, "y"), real(node, "z")}; }
  /// Gives the structure the file's box, in angstrom.
  void read_box(Structure& structure) const;

  std::string place_of(Node node) const { return place_at(node.offset_debug()); }
  [[noreturn]] void fail(Node node, const std::string& message) const;

 private:
  std::string place_at(std::ptrdiff_t offset) const;

  std::string name_, text_;
  pugi::xml_document document_;
};

}  // namespace mote
