#include "sim/builders/atom_selection.hpp"
#include <fmt/format.h>
#include <fnmatch.h>
#include <map>
#include "sim/base/names.hpp"
#include "sim/builders/parts/placed_atoms.hpp"
#include "sim/molecules/residues.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

namespace {

using AtomMask = std::vector<bool>;

const std::vector<std::string>& selection_keywords() {
  static const std::vector<std::string> words = {
      "all",   "protein", "backbone", "nucleic", "water", "name", "resname", "element",
      "type",  "segid",   "chainID",  "resid",   "index", "id",   "bynum",   "around",
      "byres", "not",     "and",      "or",      "(",     ")"};
  return words;
}

[[noreturn]] void refuse_word(const std::string& word) {
  throw InputError(fmt::format("a selection cannot have {} here; {}", shown(word),
                               suggestion(word, selection_keywords())));
}

/// Returns a periodic box in which no image along an open axis comes within reach.
Box box_to_search(const System& system, double reach) {
  double farthest = 0;
  for (const Vec3d position : system.state.position) farthest = std::max(farthest, norm(position));
  farthest = system.id_range.allreduce_max(farthest);
  Box box = system.state.box;
  for (int axis = 0; axis < 3; ++axis) {
    if (!box.periodic(axis)) box.size[axis] = 2 * (farthest + reach);
    box.boundary[axis] = Boundary::periodic;
  }
  return box;
}

/// Evaluates as it parses. As in MDAnalysis, `and` and `or` go from left to right, `not` takes the next term,
/// and `around` and `byres` take all that follows.
class AtomSelector {
 public:
  AtomSelector(const System& system, std::string_view selection)
      : system_(system), names_(completed_names(system)) {
    for (const char letter : with_plain_spaces(selection))
      text_ += letter == '(' || letter == ')' ? std::string{' ', letter, ' '} : std::string{letter};
    split_words(text_, words_);
    constexpr size_t most_words = 2000;
    if (words_.size() > most_words)
      throw InputError(
          fmt::format("a selection can have {} words; use ranges, like resid 1:500", most_words));
  }

  AtomMask select() {
    AtomMask mask = expression();
    if (next_ < words_.size())
      throw InputError(fmt::format("expected 'and' or 'or', and not {}", shown(peek())));
    return mask;
  }

 private:
  std::string_view peek() const { return next_ < words_.size() ? words_[next_] : ""; }
  std::string_view take() {
    if (next_ == words_.size()) throw InputError("the selection ends too soon");
    return words_[next_++];
  }

  AtomMask where(const std::function<bool(int32_t)>& test) const {
    return mapped(indices_below(system_.size()), test);
  }

  /// Tests each distinct name once.
  AtomMask named(const std::vector<int64_t>& names,
                 const std::function<bool(const std::string&)>& test) const {
    std::map<int64_t, bool> known;
    return where([&](int32_t tag) {
      const auto [entry, is_new] = known.try_emplace(names.empty() ? 0 : names[tag]);
      if (is_new) entry->second = test(AtomNames::text(names, tag, ""));
      return entry->second;
    });
  }

  AtomMask expression() {
    AtomMask mask = term();
    while (peek() == "and" || peek() == "or") {
      const bool needs_both = take() == "and";
      const AtomMask other = term();
      mask =
          where([&](int32_t tag) { return needs_both ? mask[tag] && other[tag] : mask[tag] || other[tag]; });
    }
    return mask;
  }

  AtomMask term() {
    const std::string word(take());
    if (word == "(") {
      AtomMask mask = expression();
      if (peek() != ")") throw InputError("a parenthesis is not closed");
      take();
      return mask;
    }
    if (word == "not") {
      AtomMask mask = term();
      mask.flip();
      return mask;
    }
    if (word == "around") return around();
    if (word == "byres") return whole_residues(expression());
    if (word == "all") return where([](int32_t /*tag*/) { return true; });
    if (word == "protein") return named(names_.residue, is_protein_residue);
    if (word == "nucleic") return named(names_.residue, is_nucleic_residue);
    if (word == "water") return named(names_.residue, is_water_residue);
    if (word == "backbone") {
      const AtomMask protein = named(names_.residue, is_protein_residue);
      const AtomMask chain = named(names_.atom, [](const std::string& name) {
        return name == "N" || name == "CA" || name == "C" || name == "O";
      });
      return where([&](int32_t tag) { return protein[tag] && chain[tag]; });
    }
    return word == "resid" || word == "index" || word == "id" || word == "bynum" ? by_number(word)
                                                                                 : by_name(word);
  }

  std::vector<std::string> values_of(const std::string& keyword) {
    std::vector<std::string> values;
    while (!peek().empty() && std::ranges::count(selection_keywords(), peek()) == 0)
      values.emplace_back(take());
    // Taken for names, these would select other atoms than were meant.
    constexpr std::string_view unknown =
        " AND OR NOT within of same as prop point sphzone sphlayer cyzone cylayer isolayer bonded resnum "
        "resindex "
        "atom group global moltype molnum mass charge altloc icode smarts nucleicbackbone nucleicbase "
        "nucleicsugar ";
    for (const std::string& value : values) {
      if (unknown.find(" " + value + " ") != std::string_view::npos) refuse_word(value);
    }
    if (values.empty()) throw InputError(fmt::format("'{}' needs at least one value", keyword));
    return values;
  }

  AtomMask by_name(const std::string& keyword) {
    const std::map<std::string, const std::vector<int64_t>*> arrays = {
        {"name", &names_.atom},   {"resname", &names_.residue}, {"element", &names_.element},
        {"segid", &names_.chain}, {"chainID", &names_.chain},   {"type", nullptr}};
    if (keyword.find_first_of(":@") == 0)
      throw InputError(
          "selections are in MDAnalysis's words, where AMBER's :1-3@CA is resid 1:3 and name CA");
    if (!arrays.contains(keyword)) refuse_word(keyword);
    const std::vector<std::string> patterns = values_of(keyword);
    const auto matches = [&](const std::string& name) {
      return std::ranges::any_of(patterns, [&](const std::string& pattern) {
        return fnmatch(pattern.c_str(), name.c_str(), keyword == "element" ? FNM_CASEFOLD : 0) == 0;
      });
    };
    if (keyword != "type") return named(*arrays.at(keyword), matches);
    const std::vector<bool> types = mapped(system_.type_names, matches);
    return where([&](int32_t tag) { return types[system_.type[tag]]; });
  }

  /// A residue's number may be followed by an insertion code.
  using Place = std::pair<int64_t, int64_t>;
  static std::optional<Place> place_in(const std::string& text, const std::string& keyword) {
    const bool has_code =
        keyword == "resid" && !text.empty() && std::isalpha(static_cast<unsigned char>(text.back())) != 0;
    const std::optional<int64_t> number = parse_integer(text.substr(0, text.size() - (has_code ? 1 : 0)));
    return number ? std::optional(Place(*number, has_code ? text.back() : 0)) : std::nullopt;
  }

  /// A range like 3:7, 3-7 or 3 to 7 has both its ends.
  AtomMask by_number(const std::string& keyword) {
    if (keyword == "resid") check_has_residues();
    std::vector<std::pair<Place, Place>> ranges;
    const std::vector<std::string> values = values_of(keyword);
    for (size_t k = 0; k < values.size(); ++k) {
      const std::string text =
          k + 2 < values.size() && values[k + 1] == "to" ? values[k] + ":" + values[k + 2] : values[k];
      k += text == values[k] ? 0 : 2;
      const size_t mark = text.find_first_of(":-", 1);
      const std::optional<Place> first = place_in(text.substr(0, mark), keyword);
      const std::optional<Place> last = place_in(text.substr(mark + 1), keyword);
      if (!first || !last || first > last)
        throw InputError(fmt::format("expected a number or a range like 3:7, and not {}", shown(text)));
      ranges.emplace_back(*first, *last);
    }
    return where([&](int32_t tag) {
      const int64_t number = keyword == "resid" ? names_.shown_residue(tag)
                             : keyword == "id"  ? system_.id[tag]
                                                : system_.id_range.first + tag + (keyword == "bynum" ? 1 : 0);
      const Place place(
          number, keyword == "resid" && !names_.insertion_code.empty() ? names_.insertion_code[tag] : 0);
      return std::ranges::any_of(ranges,
                                 [&](auto range) { return range.first <= place && place <= range.second; });
    });
  }

  void check_has_residues() {
    if (!system_.id_range.allreduce_or(!names_.residue_number.empty()))
      names_.residue_number = system_.molecule;
    if (!system_.id_range.allreduce_or(!names_.residue_number.empty()))
      throw InputError("the system has no residues or molecules");
  }

  template <class T>
  std::vector<T> gathered(const std::vector<T>& values, const AtomMask& mask) const {
    const std::vector<int32_t> tags = indices_where(mask.size(), [&](int32_t tag) { return mask[tag]; });
    return system_.id_range.allgatherv(mapped(tags, [&](int32_t tag) { return values[tag]; }));
  }

  AtomMask whole_residues(const AtomMask& mask) {
    check_has_residues();
    std::vector<int64_t> residues = gathered(names_.residue_number, mask);
    std::ranges::sort(residues);
    return where(
        [&](int32_t tag) { return std::ranges::binary_search(residues, names_.residue_number[tag]); });
  }

  /// The atoms that the distance is measured from are left out.
  AtomMask around() {
    const std::optional<double> reach = parse_real(take());
    if (!(reach > 0 && reach < 1e100))
      throw InputError("'around' needs a distance above zero, and then a selection");
    const AtomMask inner = expression();
    const std::vector<Vec3d> centers = gathered(system_.state.position, inner);
    PlacedAtoms placed(box_to_search(system_, *reach), *reach, system_.total());
    for (const Vec3d center : centers) placed.add(center, 0);
    return where(
        [&](int32_t tag) { return !inner[tag] && placed.overlap(system_.state.position[tag], *reach) > 0; });
  }

  const System& system_;
  AtomNames names_;
  std::string text_;
  std::vector<std::string_view> words_;
  size_t next_ = 0;
};

}  // namespace

std::vector<bool> select_atoms(const System& system, std::string_view selection) {
  return AtomSelector(system, selection).select();
}

}  // namespace mote
