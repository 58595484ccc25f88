#pragma once

#include <filesystem>

namespace tokin {

// A library that is loaded at run time. It is never unloaded, so its code may outlive this object.
class SharedLibrary {
 public:
  // The system looks for a bare name in its usual places. Throws Error with the system's reason.
  explicit SharedLibrary(const std::filesystem::path& file);

  // Throws Error if the library has no such function.
  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(address_of(name));
  }

 private:
  void* address_of(const char* name) const;

  void* handle_;
};

}  // namespace tokin
