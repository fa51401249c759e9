#include "io/support/yaml.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>

#include "kernels/core/errors.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

struct YamlLimits {
  const char* noun = "deck";
  size_t bytes = max_deck_bytes, values = max_deck_values;
  bool has_lists_as_keys = false;
};

std::string likely_cause(const std::string& text, const YAML::Mark& mark) {
  std::istringstream stream(text);
  bool is_first = true;
  int number = 0;
  for (std::string line; number <= mark.line && std::getline(stream, line); ++number) {
    if (trim(line).empty() || line.starts_with("---")) continue;
    if (std::exchange(is_first, false) && line.find_first_of(":{[") == std::string::npos) {
      return fmt::format(". If line {} is a title, start it with #", number + 1);
    }
    if (number == mark.line && line.find(';') != std::string::npos) {
      return ". Separate items with commas, not semicolons";
    }
  }
  return "";
}

/// Builds the document from the parser's events, so that a limit is met before the memory is spent.
class Converter final : public YAML::EventHandler {
 public:
  Converter(std::string name, bool has_lines, YamlLimits limits = {})
      : name_(std::move(name)), has_lines_(has_lines), limits_(limits) {}

  Document parse(const std::string& text) {
    std::istringstream stream(text);
    result_.origin = origin({});
    try {
      for (YAML::Parser parser(stream); parser.HandleNextDocument(*this);) {
      }
    } catch (const YAML::Exception& error) {
      fail(error.mark, "this is not valid YAML: " + error.msg + likely_cause(text, error.mark));
    }
    return std::move(result_);
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // yaml-cpp never gets past a stray comma, and would report empty documents there for ever.
    if (std::exchange(document_start_, mark.pos) == mark.pos) {
      fail(mark, "this is not valid YAML: a stray ',' or '?'");
    }
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add({}, mark, anchor); }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    add(Document::text(value), mark, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) fail(mark, "an alias stands inside the value that it names");
    add(found->second, mark, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    begin(Document::list(), mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    begin(Document::map(), mark, anchor);
  }
  void OnSequenceEnd() override { end(); }
  void OnMapEnd() override { end(); }

 private:
  /// A list or map that is still being read.
  struct Open {
    Document value;
    YAML::Mark mark;
    YAML::anchor_t anchor;
    std::optional<Document> key;
    std::vector<Document> merged;
  };

  std::string origin(const YAML::Mark& mark) const {
    return has_lines_ ? fmt::format("{}:{}", name_, std::max(mark.line, 0) + 1) : name_;
  }

  [[noreturn]] void fail(const YAML::Mark& mark, const std::string& message) const {
    throw InputError(fmt::format("{}: {}", origin(mark), message));
  }

  void count_against_limits(const Document& value, size_t depth, const YAML::Mark& mark) {
    if (depth > max_deck_depth) {
      fail(mark, fmt::format("values are nested more than {} deep", max_deck_depth));
    }
    text_bytes_ += value.scalar.size();
    for (const std::string& key : value.keys) text_bytes_ += key.size();
    if (++values_ > limits_.values || text_bytes_ > limits_.bytes) {
      fail(mark, fmt::format("with its aliases expanded, the {} has more than {} values or {} bytes",
                             limits_.noun, limits_.values, limits_.bytes));
    }
    for (const Document& item : value.items) count_against_limits(item, depth + 1, mark);
  }

  void add(const Document& value, const YAML::Mark& mark, YAML::anchor_t anchor) {
    count_against_limits(value, open_.size(), mark);
    attach(value, mark, anchor);
  }

  void begin(Document empty, const YAML::Mark& mark, YAML::anchor_t anchor) {
    count_against_limits(empty, open_.size(), mark);
    open_.push_back({std::move(empty), mark, anchor});
  }

  void end() {
    Open done = std::move(open_.back());
    open_.pop_back();
    for (Document& source : done.merged) {
      constexpr size_t most_merged_keys = 1000;
      if (done.value.keys.size() + source.keys.size() > most_merged_keys) {
        fail(done.mark, "too many keys are merged with '<<'");
      }
      for (size_t i = 0; i < source.keys.size(); ++i) {
        if (done.value.find(source.keys[i]) == nullptr) {
          done.value.add(source.keys[i], std::move(source.items[i]));
        }
      }
    }
    attach(std::move(done.value), done.mark, done.anchor);
  }

  void attach(Document value, const YAML::Mark& mark, YAML::anchor_t anchor) {
    value.origin = origin(mark);
    if (anchor != YAML::NullAnchor) {
      count_against_limits(value, 0, mark);
      anchors_[anchor] = value;
    }
    if (!open_.empty()) return attach_to(open_.back(), std::move(value), mark);
    if (value.is_null()) return;
    if (!result_.is_null())
      fail(mark, fmt::format("a {} is one YAML document, and a second starts here", limits_.noun));
    result_ = std::move(value);
  }

  void attach_to(Open& parent, Document value, const YAML::Mark& mark) const {
    if (parent.value.is_list()) return parent.value.items.push_back(std::move(value));
    if (!parent.key) {
      if (value.is_list() && limits_.has_lists_as_keys)
        value = {.kind = Document::Kind::text, .scalar = to_inline_yaml(value), .origin = value.origin};
      if (!value.is_scalar()) fail(mark, "a key must be a name or a number");
      parent.key = std::move(value);
      return;
    }
    const Document key = *std::exchange(parent.key, std::nullopt);
    value.origin = key.origin;
    if (key.scalar != "<<") {
      parent.value.add(key.scalar, std::move(value));
      return;
    }
    if (!value.is_list()) value = Document::list({value});
    for (Document& source : value.items) {
      if (!source.is_map()) fail(mark, "'<<' merges a map, or a list of maps");
      parent.merged.push_back(std::move(source));
    }
  }

  std::string name_;
  bool has_lines_;
  YamlLimits limits_;
  Document result_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Document> anchors_;
  int document_start_ = -1;
  size_t values_ = 0;
  size_t text_bytes_ = 0;
};

/// YAML forbids tabs in indentation. They are unambiguous unless other lines start with a space.
std::string with_spaces_for_tabs(LineReader& lines, const YamlLimits& limits = {}) {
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
      lines.fail(fmt::format("the {} is indented with both tabs and spaces; use spaces", limits.noun));
    }
    text.append(2 * tabs, ' ').append(line.substr(tabs)).push_back('\n');
    if (text.size() > limits.bytes) {
      lines.fail(fmt::format("a {} may have at most {} bytes", limits.noun, limits.bytes));
    }
  }
  return text;
}

bool fits_one_line(const Document& value) {
  constexpr size_t most_items = 6;
  return value.items.size() <= most_items && std::ranges::all_of(value.items, [](const auto& item) {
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

Document parse_yaml_model(std::istream& input, const std::string& name) {
  constexpr YamlLimits limits{
      .noun = "model", .bytes = 64 << 20, .values = 8'000'000, .has_lists_as_keys = true};
  LineReader lines(input, name);
  return Converter(name, true, limits).parse(with_spaces_for_tabs(lines, limits));
}

Document parse_yaml_value(const std::string& text, const std::string& origin) {
  // On a command line this is a colour, never a comment.
  if (text.starts_with('#')) return {.kind = Document::Kind::text, .scalar = text, .origin = origin};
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
