#include "io/shared_library.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include "io/error.h"
#include "io/files.h"

namespace tokin {

SharedLibrary::SharedLibrary(const std::filesystem::path& file) {
#ifdef _WIN32
  // These folders leave out the working directory, where anybody could have put a library.
  const DWORD beside_it = file.is_absolute() ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0;
  handle_ = LoadLibraryExW(std::filesystem::path(file).make_preferred().c_str(), nullptr,
                           LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | beside_it);
  if (const DWORD code = GetLastError(); handle_ == nullptr) throw Error("{}: error {}", path_text(file), code);
#else
  handle_ = dlopen(file.c_str(), RTLD_NOW);
  if (handle_ != nullptr) return;
  // xboard takes these words, in any line from an engine, to mean that the engine did not start.
  const std::string_view reason = dlerror();
  throw Error("{}", reason.substr(0, reason.find(": No such file")));
#endif
}

void* SharedLibrary::address_of(const char* name) const {
#ifdef _WIN32
  void* const address = reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
#else
  void* const address = dlsym(handle_, name);
#endif
  if (address == nullptr) throw Error("the library has no function {}", name);
  return address;
}

}  // namespace tokin
