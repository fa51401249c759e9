#pragma once

namespace mote {

/// This library is opened only when it is needed, so that the program starts on a machine without it. It is
/// never closed, since drivers leave threads and exit handlers behind.
class SharedLibrary {
 public:
  /// Looks in `folder` last. Throws RunError, naming the package that holds it.
  SharedLibrary(const char* file, const char* package, const char* folder = nullptr);

  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(address_of(name));
  }

 private:
  void* address_of(const char* name) const;

  void* handle_;
};

/// Declares a member that holds the function of this name from `library`.
#define MOTE_IMPORT(name) decltype(::name)* name = library.find<decltype(::name)>(#name)  // NOLINT

}  // namespace mote
