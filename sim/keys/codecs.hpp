// How each type of config member is read from a deck, written back and described. read() throws InputError.
#pragma once

#include <set>

#include "kernels/core/errors.hpp"
#include "sim/base/vectors.hpp"
#include "sim/config/config.hpp"
#include "sim/keys/keys.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

namespace dim = dimensions;
using Choices = std::vector<std::string>;

inline Choices choices(Axis /*tag*/) { return {"x", "y", "z"}; }

Document schema_of_type(std::string_view type);
Document schema_of_choices(const Choices& names);
Document schema_of_list(Document item, std::optional<size_t> length = std::nullopt);
size_t read_choice(const Document& value, const std::vector<std::string>& choices);

/// A type that the deck writes as one value. These are defined in codecs.cpp.
template <class T>
struct ValueCodec {
  static void read(const Document& value, const Rules& rules, DeckReader& reader, T& target);
  static Document write(const T& source);
  static Document schema(const Rules& rules);
};

/// A struct with a function declare(Section&, T&).
template <class T>
struct Codec {
  static void read(const Document& value, const Rules& /*rules*/, DeckReader& reader, T& target) {
    section_of(target).read(value, reader);
  }
  static Document write(T source) { return section_of(source).write(); }
  static Document schema(const Rules& /*rules*/) {
    T defaults;
    return section_of(defaults).schema();
  }

 private:
  static Section section_of(T& target) {
    Section section;
    declare(section, target);
    return section;
  }
};

template <class T, class... Types>
concept OneOf = (std::is_same_v<T, Types> || ...);

template <OneOf<double, int64_t, bool, std::string, std::filesystem::path, Density, TypeMixture, Schedule,
                WallTime, Color, SweepConfig>
              T>
struct Codec<T> : ValueCodec<T> {};

/// An enum with a function choices(T) that names its values in order.
template <class T>
requires std::is_enum_v<T>
struct Codec<T> {
  static void read(const Document& value, const Rules& /*rules*/, DeckReader& /*reader*/, T& target) {
    target = static_cast<T>(read_choice(value, choices(T{})));
  }
  static Document write(T source) { return Document::text(choices(T{})[static_cast<size_t>(source)]); }
  static Document schema(const Rules& /*rules*/) { return schema_of_choices(choices(T{})); }
};

template <class T>
struct Codec<std::optional<T>> {
  static void read(const Document& value, const Rules& rules, DeckReader& reader, std::optional<T>& target) {
    Codec<T>::read(value, rules, reader, target.emplace());
  }
  static Document write(const std::optional<T>& source) {
    return source ? Codec<T>::write(*source) : Document();
  }
  static Document schema(const Rules& rules) { return Codec<T>::schema(rules); }
};

template <class T>
struct Codec<std::vector<T>> {
  static void read(const Document& value, const Rules& rules, DeckReader& reader, std::vector<T>& target) {
    if (!value.is_list()) expected("a list", value);
    target.assign(value.items.size(), T{});
    for (size_t i = 0; i < target.size(); ++i) {
      reader.within(std::to_string(i), value.items[i],
                    [&] { Codec<T>::read(value.items[i], rules, reader, target[i]); });
    }
  }
  static Document write(const std::vector<T>& source) {
    return Document::list(mapped(source, &Codec<T>::write));
  }
  static Document schema(const Rules& rules) { return schema_of_list(Codec<T>::schema(rules)); }
};

template <class T>
struct Codec<OneOrMore<T>> {
  using List = Codec<std::vector<T>>;

  static void read(const Document& value, const Rules& rules, DeckReader& reader, OneOrMore<T>& target) {
    if (value.is_list()) return List::read(value, rules, reader, target);
    Codec<T>::read(value, rules, reader, target.emplace_back());
  }
  static Document write(const OneOrMore<T>& source) {
    return source.empty() ? Document() : List::write(source);
  }
  static Document schema(const Rules& rules) {
    return Document::map().add("anyOf", Document::list({Codec<T>::schema(rules), List::schema(rules)}));
  }
};

template <class Fixed, class T, int Length>
struct FixedListCodec {
  static void read(const Document& value, const Rules& rules, DeckReader& reader, Fixed& target) {
    if (!value.is_list() || value.items.size() != Length) {
      expected("a list of " + std::to_string(Length), value);
    }
    for (int i = 0; i < Length; ++i) Codec<T>::read(value.items[i], rules, reader, target[i]);
  }
  static Document write(const Fixed& source) {
    Document list = Document::list();
    for (int i = 0; i < Length; ++i) list.items.push_back(Codec<T>::write(source[i]));
    return list;
  }
  static Document schema(const Rules& rules) { return schema_of_list(Codec<T>::schema(rules), Length); }
};

template <class T>
struct Codec<Vec3<T>> : FixedListCodec<Vec3<T>, T, 3> {};

template <class T>
struct Codec<std::array<T, 2>> : FixedListCodec<std::array<T, 2>, T, 2> {};

template <class T>
struct Codec<Named<T>> {
  static void read(const Document& value, const Rules& rules, DeckReader& reader, Named<T>& target) {
    if (!value.is_map()) expected("names and values, like {name: value}", value);
    std::set<std::string> seen;
    for (size_t i = 0; i < value.items.size(); ++i) {
      const Document& item = value.items[i];
      if (!seen.insert(value.keys[i]).second) {
        reader.add_error(item, "the key " + shown(value.keys[i]) + " is repeated");
      }
      T& entry = target.emplace_back(value.keys[i], T{}).second;
      if (item.is_null() && std::is_class_v<T>) continue;
      reader.within(value.keys[i], item, [&] { Codec<T>::read(item, rules, reader, entry); });
    }
  }
  static Document write(const Named<T>& source) {
    Document map = Document::map();
    for (const auto& [name, entry] : source) map.add(name, Codec<T>::write(entry));
    return source.empty() ? Document() : map;
  }
  static Document schema(const Rules& rules) {
    return schema_of_type("object").add("additionalProperties", Codec<T>::schema(rules));
  }
};

}  // namespace mote
