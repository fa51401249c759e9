#include "io/formats/charmm/charmm_parameters.hpp"
#include <fmt/format.h>
#include "io/formats/common/particle_rows.hpp"
#include "sim/base/names.hpp"

namespace mote {

namespace {

using Table = CharmmParameters::Table;

/// Returns the next line's words, which are none at the end of the file. A dash at its end continues a line.
std::vector<std::string> next_charmm_words(LineReader& lines) {
  std::vector<std::string> words;
  while (lines.next()) {
    const std::string text = uppercase(with_plain_spaces(lines.line().substr(0, lines.line().find('!'))));
    if (trim(text).starts_with('*')) continue;
    std::ranges::copy(words_in(text), std::back_inserter(words));
    if (words.empty()) continue;
    if (words.back() != "-") break;
    words.pop_back();
  }
  return words;
}

std::pair<Table, CharmmParameters::Names> charmm_key(Table table, const CharmmParameters::Names& types) {
  return {table, table == Table::cmap ? types : std::min(types, {types.rbegin(), types.rend()})};
}

}  // namespace

/// A stream file is a script. Its commands lie outside the tables, and none is followed.
void CharmmParameters::read(const std::filesystem::path& path) {
  TextInput input(path);
  LineReader lines(input, path.string());
  table_.reset();
  for (Names words = next_charmm_words(lines); !words.empty(); words = next_charmm_words(lines)) {
    if (words[0] == "MASS" && words.size() >= 3) {
      numbered_types_[lines.integer(words[1], "a type's number")] = words[2];
    } else if (words[0] == "STREAM") {
      lines.fail("the command stream is not followed; list the files that it names under parameters");
    } else if (begin_table(words, lines)) {
      ++block_;
    } else if (table_) {
      table_ == Table::cmap ? read_cmap(words, lines) : add_row(*table_, words, lines);
    }
  }
}

bool CharmmParameters::begin_table(const Names& words, const LineReader& lines) {
  static const std::map<std::string, std::optional<Table>> headings = {{"BOND", Table::bond},
                                                                       {"ANGL", Table::angle},
                                                                       {"THET", Table::angle},
                                                                       {"DIHE", Table::dihedral},
                                                                       {"PHI", Table::dihedral},
                                                                       {"IMPR", Table::improper},
                                                                       {"IMPH", Table::improper},
                                                                       {"CMAP", Table::cmap},
                                                                       {"NONB", Table::nonbonded},
                                                                       {"NBON", Table::nonbonded},
                                                                       {"NBFI", Table::nbfix},
                                                                       {"ATOM", {}},
                                                                       {"HBON", {}},
                                                                       {"END", {}},
                                                                       {"READ", {}},
                                                                       {"RETU", {}}};
  const auto heading = headings.find(words[0].substr(0, 4));
  // A residue's definition has lines like BOND N CA, which are no headings.
  if (heading == headings.end() ||
      (words.size() > 1 && heading->second && heading->second != Table::nonbonded))
    return false;
  table_ = heading->second;
  for (size_t k = 1; table_ && k + 1 < words.size(); ++k) {
    if (words[k].starts_with("E14F")) one_four_coulomb_factor_ = lines.real(words[k + 1], "e14fac");
    if (words[k].starts_with("NBXM") && std::abs(lines.real(words[k + 1], "nbxmod")) != 5)
      lines.fail("only nbxmod 5 is supported");
    if (words[k] == "EPS" && lines.real(words[k + 1], "eps") != 1)
      lines.fail("only eps 1 is supported; forces.coulomb has dielectric");
  }
  return true;
}

void CharmmParameters::add_row(Table table, const Names& words, const LineReader& lines) {
  // For each table, these are the numbers of types, of values, and of values that may follow them.
  constexpr std::array<std::array<size_t, 3>, 7> shapes = {
      {{2, 2, 0}, {3, 2, 2}, {4, 3, 0}, {4, 3, 0}, {}, {1, 3, 3}, {2, 2, 2}}};
  const auto [types, least, further] = shapes.at(static_cast<size_t>(table));
  if (words.size() < types + least) lines.fail(fmt::format("expected {} types and {} numbers", types, least));
  const std::span<const std::string> all = words;
  const bool has_further = words.size() > types + least && parse_real(words[types + least]) && further > 0;
  if (has_further && words.size() < types + least + further)
    lines.fail(fmt::format("expected {} or {} numbers", least, least + further));
  const Values values = mapped(all.subspan(types, least + (has_further ? further : 0)),
                               [&](const std::string& word) { return lines.real(word, "a parameter"); });
  Entry& entry = entries_[charmm_key(table, {all.begin(), all.begin() + static_cast<std::ptrdiff_t>(types)})];
  // Within one table, a torsion's terms of different multiplicities add up.
  const bool adds_up = std::exchange(entry.block, block_) == block_ && table == Table::dihedral;
  std::erase_if(entry.terms, [&](const Values& term) { return !adds_up || term[1] == values[1]; });
  entry.terms.push_back(values);
  for (size_t end = 0; end < 2 && table == Table::nbfix; ++end)
    partners_[words[end]].push_back(words[1 - end]);
}

void CharmmParameters::read_cmap(const Names& words, LineReader& lines) {
  const int64_t size = words.size() == 9 ? lines.integer(words[8], "the size") : 0;
  if (size < 3 || size > 360) lines.fail("expected a CMAP's eight types, and a size from 3 to 360");
  Values values = {static_cast<double>(size)};
  while (std::ssize(values) <= size * size) {
    const Names row = next_charmm_words(lines);
    if (row.empty()) lines.fail("the file ends inside a CMAP");
    for (const std::string& word : row) values.push_back(lines.real(word, "a CMAP's energy"));
  }
  if (std::ssize(values) != size * size + 1) lines.fail("the CMAP has more energies than points");
  entries_[charmm_key(Table::cmap, {words.begin(), words.end() - 1})].terms = {values};
}

std::string CharmmParameters::type_name(const std::string& given) const {
  const std::optional<int64_t> number =
      given.find_first_not_of("0123456789") == std::string::npos ? parse_integer(given) : std::nullopt;
  if (!number) return uppercase(given);
  if (!numbered_types_.contains(*number))
    throw InputError(fmt::format("no MASS line of the parameters has the type number {}", *number));
  return numbered_types_.at(*number);
}

std::span<const CharmmParameters::Values> CharmmParameters::find(Table table, const Names& types) const {
  // These are tried in CHARMM's order. Each X is a wildcard.
  using Patterns = std::vector<std::string_view>;
  const Patterns patterns = table == Table::dihedral ? Patterns{"", "X..X"}
                            : table == Table::improper
                                ? Patterns{"", ".XX.", "X...", "...X", "X..X", "XX..", "..XX"}
                                : Patterns{""};
  for (const std::string_view pattern : patterns) {
    Names wanted = types;
    for (size_t k = 0; k < pattern.size(); ++k) {
      if (pattern[k] == 'X') wanted[k] = "X";
    }
    if (const auto found = entries_.find(charmm_key(table, wanted)); found != entries_.end())
      return found->second.terms;
  }
  return {};
}

}  // namespace mote
