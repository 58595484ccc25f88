#include "app/browser.h"

#ifdef _WIN32
#include <windows.h>
// This one needs windows.h first.
#include <shellapi.h>
#else
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "io/output_file.h"
#endif

namespace tokin::app {

#ifdef _WIN32

bool open_in_browser(const std::string& url, const std::filesystem::path& /*private_folder*/) {
  constexpr INT_PTR kLastErrorCode = 32;
  return reinterpret_cast<INT_PTR>(ShellExecuteA(nullptr, "open", url.c_str(), nullptr, nullptr, SW_SHOWNORMAL)) >
         kLastErrorCode;
}

#else

bool open_in_browser(const std::string& url, const std::filesystem::path& private_folder) {
  // Every user can read a command line, so the browser is given a file that leads on to the address.
  std::string address = private_folder / "open.html";
  OutputFile signpost(address);
  signpost.write("<!doctype html><meta http-equiv=\"refresh\" content=\"0; url=" + url + "\">\n");
  signpost.commit();
  std::string program = "xdg-open";
  const std::array<char*, 3> arguments = {program.data(), address.data(), nullptr};
  // In a session of its own and without our streams, so that Ctrl+C spares the browser, and its chatter is not ours.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  for (const int stream : {0, 1, 2}) posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_RDWR, 0);
  pid_t child = 0;
  const int error = posix_spawnp(&child, program.c_str(), &streams, &attributes, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  posix_spawnattr_destroy(&attributes);
  if (error == 0) std::thread([child] { waitpid(child, nullptr, 0); }).detach();
  return error == 0;
}

#endif

}  // namespace tokin::app
