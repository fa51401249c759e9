#include "io/deck/yaml.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "io/text_input.hpp"
#include "kernels/core/errors.hpp"

namespace mote {
namespace {

std::string likely_cause(const std::string& text, const YAML::Mark& mark) {
  std::istringstream stream(text);
  bool is_first = true;
  int number = 0;
  for (std::string line; number <= mark.line && std::getline(stream, line); ++number) {
    if (trim(line).empty() || line.starts_with("---")) continue;
    if (std::exchange(is_first, false) && line.find_first_of(":{[") == std::string::npos) {
      return fmt::format(". If line {} is a title, start it with #", number + 1);
    }
    if (number == mark.line && line.find(';') != std::string::npos)
      return ". Separate items with commas, not semicolons";
  }
  return "";
}

class Converter {
 public:
  Converter(std::string name, bool has_lines) : name_(std::move(name)), has_lines_(has_lines) {}

  Document parse(const std::string& text) {
    try {
      std::vector<YAML::Node> documents = YAML::LoadAll(text);
      while (!documents.empty() && documents.back().IsNull()) documents.pop_back();
      if (documents.size() > 1)
        fail(documents[1].Mark(), "a deck is one YAML document, and a second starts here");
      return documents.empty() ? Document{.origin = origin({})}
                               : convert(documents[0], documents[0].Mark(), 0);
    } catch (const YAML::Exception& error) {
      // yaml-cpp's guard against deep nesting has no message of its own.
      fail(error.mark, error.msg == YAML::ErrorMsg::BAD_FILE
                           ? too_deep()
                           : "this is not valid YAML: " + error.msg + likely_cause(text, error.mark));
    }
  }

 private:
  static std::string too_deep() { return fmt::format("values are nested more than {} deep", max_deck_depth); }

  std::string origin(const YAML::Mark& mark) const {
    return has_lines_ ? fmt::format("{}:{}", name_, std::max(mark.line, 0) + 1) : name_;
  }

  [[noreturn]] void fail(const YAML::Mark& mark, const std::string& message) const {
    throw InputError(fmt::format("{}: {}", origin(mark), message));
  }

  Document convert(const YAML::Node& node, const YAML::Mark& mark, int depth) {
    if (depth > max_deck_depth) fail(mark, too_deep());
    if (node.IsScalar()) text_bytes_ += node.Scalar().size();
    if (++values_ > max_deck_values || text_bytes_ > max_deck_bytes) {
      fail(mark, fmt::format("with its aliases expanded, the deck has more than {} values or {} bytes",
                             max_deck_values, max_deck_bytes));
    }
    Document result;
    if (node.IsScalar()) {
      result = Document::text(node.Scalar());
    } else if (node.IsSequence()) {
      result = Document::list();
      for (const YAML::Node& item : node) result.items.push_back(convert(item, item.Mark(), depth + 1));
    } else if (node.IsMap()) {
      result = convert_map(node, depth);
    }
    result.origin = origin(mark);
    return result;
  }

  Document convert_map(const YAML::Node& node, int depth) {
    Document result = Document::map();
    std::vector<Document> merged;
    for (const auto& entry : node) {
      const YAML::Mark mark = entry.first.Mark();
      if (!entry.first.IsScalar()) fail(mark, "a key must be a name or a number");
      text_bytes_ += entry.first.Scalar().size();
      Document value = convert(entry.second, mark, depth + 1);
      if (entry.first.Scalar() != "<<") {
        result.add(entry.first.Scalar(), std::move(value));
        continue;
      }
      if (!value.is_list()) value = Document::list({value});
      for (Document& source : value.items) {
        if (!source.is_map()) fail(mark, "'<<' merges a map, or a list of maps");
        merged.push_back(std::move(source));
      }
    }
    for (Document& source : merged) {
      constexpr size_t most_merged_keys = 1000;
      if (source.keys.size() > most_merged_keys) fail(node.Mark(), "too many keys are merged with '<<'");
      for (size_t i = 0; i < source.keys.size(); ++i) {
        if (result.find(source.keys[i]) == nullptr) result.add(source.keys[i], std::move(source.items[i]));
      }
    }
    return result;
  }

  std::string name_;
  bool has_lines_;
  size_t values_ = 0;
  size_t text_bytes_ = 0;
};

/// YAML forbids tabs in indentation. They are unambiguous unless other lines start with a space.
std::string with_spaces_for_tabs(LineReader& lines) {
  std::string text;
  bool tab_indented = false;
  bool space_indented = false;
  while (lines.next()) {
    std::string spaced(lines.line());
    // Text pasted from a web page has no-break spaces.
    for (size_t at = 0; (at = spaced.find("\xC2\xA0", at)) != std::string::npos;) spaced.replace(at, 2, " ");
    std::string_view line = spaced;
    const std::string_view content = trim(line);
    if (content.empty() || content.starts_with('#')) line = "";
    const size_t tabs = std::min(line.find_first_not_of('\t'), line.size());
    const size_t indent = std::min(line.find_first_not_of(" \t"), line.size());
    tab_indented |= tabs > 0;
    space_indented |= line.starts_with(' ');
    if ((tab_indented && space_indented) ||
        line.substr(tabs, indent - tabs).find('\t') != std::string::npos) {
      lines.fail("the deck is indented with both tabs and spaces; use spaces");
    }
    text.append(2 * tabs, ' ').append(line.substr(tabs)).push_back('\n');
    if (text.size() > max_deck_bytes)
      lines.fail(fmt::format("a deck may have at most {} bytes", max_deck_bytes));
  }
  return text;
}

bool fits_one_line(const Document& value) {
  constexpr size_t most_items = 6;
  return value.items.size() <= most_items &&
         std::all_of(value.items.begin(), value.items.end(), [](const auto& item) {
           return item.is_scalar() ||
                  (item.is_list() && (item.items.empty() || item.items.front().is_scalar()));
         });
}

void emit(const Document& value, int depth, YAML::Emitter& out) {
  if (value.is_null()) {
    out << YAML::Null;
  } else if (value.is_scalar()) {
    out << value.scalar;
  } else {
    if (depth > 0 && fits_one_line(value)) out << YAML::Flow;
    out << (value.is_map() ? YAML::BeginMap : YAML::BeginSeq);
    for (size_t i = 0; i < value.items.size(); ++i) {
      if (value.is_map()) out << YAML::Key << value.keys[i] << YAML::Value;
      emit(value.items[i], depth + 1, out);
    }
    out << (value.is_map() ? YAML::EndMap : YAML::EndSeq);
  }
}

}  // namespace

Document parse_yaml(std::istream& input, const std::string& name) {
  LineReader lines(input, name);
  return Converter(name, true).parse(with_spaces_for_tabs(lines));
}

Document parse_yaml_value(const std::string& text, const std::string& origin) {
  return Converter(origin, false).parse(text);
}

std::string to_inline_yaml(const Document& document) {
  if (document.is_scalar()) return document.scalar;
  YAML::Emitter out;
  out.SetMapFormat(YAML::Flow);
  out.SetSeqFormat(YAML::Flow);
  emit(document, 0, out);
  return out.c_str();
}

std::string to_yaml(const Document& document) {
  YAML::Emitter out;
  emit(document, 0, out);
  return std::string(out.c_str()) + '\n';
}

}  // namespace mote
