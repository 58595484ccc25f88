#include "match/engine_files.h"

#include <fmt/format.h>

#include <boost/algorithm/string/predicate.hpp>

#include "io/checksum.h"
#include "io/encoding.h"
#include "io/files.h"

namespace tokin::match {

Checksums checksums_of_engine(const Command& command, const std::map<std::string, std::string>& options) {
  namespace fs = std::filesystem;
  Checksums checksums;
  std::error_code not_a_path;
  const auto add = [&](const std::string& part, const fs::path& file) {
    if (fs::is_regular_file(file, not_a_path) && extension_of(path_text(file)) != "log") {
      checksums[to_utf8(part)] = checksum_of(file);
    }
  };
  const auto is_for_a_log = [](std::string_view name) { return boost::icontains(name, "log"); };

  add("program", command.program);
  std::string_view flag;
  for (int number = 1; const std::string& argument : command.arguments) {
    if (!is_for_a_log(flag)) add(fmt::format("argument {}", number), command.folder / argument);
    flag = argument.starts_with('-') ? std::string_view(argument) : "";
    ++number;
  }
  for (const auto& [name, value] : options) {
    const bool is_shipped_network = name == "DNN_Model" && value.empty();
    if (is_shipped_network) add(name, fs::canonical(command.program, not_a_path).parent_path() / "models/default.onnx");
    if (value.empty() || is_for_a_log(name)) continue;
    const fs::path path = command.folder / value;
    // A network may have its settings and its weights beside it.
    for (const char* suffix : {"", ".ini", ".data"}) add(name + suffix, fs::path(path) += suffix);
    // An option such as EvalDir names the folder that holds the weights.
    if (!boost::icontains(name, "eval")) continue;
    for (const auto& entry : fs::directory_iterator(path, not_a_path)) {
      add(name + '/' + path_text(entry.path().filename()), entry.path());
    }
  }
  return checksums;
}

}  // namespace tokin::match
