#include "io/formats/openmm/xml_file.hpp"
#include <fmt/format.h>
#include "io/formats/common/cell.hpp"
#include "io/formats/topology/topology_format.hpp"
#include "sim/base/names.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

XmlFile::XmlFile(const std::filesystem::path& path, std::string_view kind) : name_(path.string()) {
  TextInput input(path);
  text_ = read_rest(input);
  if (const pugi::xml_parse_result result = document_.load_buffer(text_.data(), text_.size()); !result)
    throw InputError(fmt::format("{}: this is not well-formed XML: {}", place_at(result.offset),
                                 lowercase(result.description())));
  if (root().name() != kind && root().attribute("type").value() != kind)
    fail(root(),
         fmt::format("expected a {} from OpenMM's XmlSerializer, and not {}", kind, shown(root().name())));
}

std::string XmlFile::place_at(std::ptrdiff_t offset) const {
  return fmt::format(
      "{}:{}", name_,
      1 + std::ranges::count(std::string_view(text_).substr(0, std::max<std::ptrdiff_t>(offset, 0)), '\n'));
}

void XmlFile::fail(Node node, const std::string& message) const {
  throw InputError(place_of(node) + ": " + message);
}

double XmlFile::real(Node node, const std::string& attribute) const {
  const std::optional<double> value = parse_real(trim(node.attribute(attribute.c_str()).value()));
  if (!value) fail(node, fmt::format("{} needs a finite number as {}", shown(node.name()), attribute));
  return *value;
}

int32_t XmlFile::index(Node node, const std::string& attribute, size_t count) const {
  const double value = real(node, attribute);
  if (value < 0 || value >= static_cast<double>(count) || value != std::round(value))
    fail(node, fmt::format("{} must be a whole number below {}", attribute, count));
  return static_cast<int32_t>(value);
}

void XmlFile::read_box(Structure& structure) const {
  const Node edges = root().child("PeriodicBoxVectors");
  if (edges.empty()) return;
  const auto edge = [&](const char* name) { return vector(edges.child(name)) * nanometre; };
  adopt_cell(structure, {{edge("A"), edge("B"), edge("C")}}, place_of(edges));
}

}  // namespace mote
