// Joins the parts' links, and the coefficients that their files bring.
#pragma once

#include <map>

#include "sim/builders/type_table.hpp"

namespace mote {

/// Numbers the part's types, of atoms and of links, after those of the earlier parts.
void number_types_after(std::span<const Structure> earlier, Structure& part);

/// Link types join as particle types do: by name, or else by number. Where two parts give one type different
/// coefficients, the first part's are kept, with a warning.
class TopologyJoiner {
 public:
  TopologyJoiner(std::span<const Structure> parts, std::vector<std::string>& warnings);

  /// Call for each part in turn, when its ids and types have just been appended. Takes the part's links.
  void append(Structure& part, size_t index, TypeTable& types, System& system);
  /// Call once the system's type names are final.
  void finish(System& system);

 private:
  /// Rows go by the system's type indices until the end, since a later part may give a number its name.
  struct Row {
    size_t part;
    std::vector<int32_t> types;
    std::vector<std::string> words;
  };
  struct Section {
    std::string style;
    std::vector<Row> rows;
  };
  struct LinkTypes {
    std::vector<std::string> names;  ///< Empty for those that go by number.
    std::map<std::string, int32_t> index_of_name;
    Section coefficients;

    int32_t index_of(size_t index_in_part, const std::string& name);
  };

  /// `index_of` knows each of the part's types by number and by name.
  void add_rows(Section& section, const FileCoefficients& given,
                const std::map<std::string, int32_t>& index_of, size_t part, std::string_view kind);
  FileCoefficients named_rows(const Section& section, std::span<const std::string> names,
                              std::string_view kind);

  std::array<LinkTypes, 4> link_types_;
  Section pair_coefficients_;
  std::vector<std::string>& warnings_;
};

}  // namespace mote
