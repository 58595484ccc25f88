#include "cli/job_conditions.h"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "cli/backends.h"
#include "io/checksum.h"
#include "io/encoding.h"
#include "io/error.h"
#include "io/files.h"
#include "io/program.h"

namespace tokin::cli {
namespace {

std::string flag_of_setting(const Setting& setting) { return "--" + CommandLine::flag_of(setting.name()); }

// The default network of an earlier release may still come with Tokin, under another name.
std::string shipped_network_with(const std::string& checksum, const std::string& out) {
  for (const auto& entry : std::filesystem::directory_iterator(shipped_file("models"))) {
    if (entry.path().extension() == ".onnx" && checksum_of(entry.path()) == checksum) return path_text(entry.path());
  }
  throw Error(
      "{}: the job was started with --model '{}', which does not come with Tokin; give that network, or choose another "
      "file name",
      out, checksum);
}

}  // namespace

std::string file_name_of(const std::string& path) { return to_utf8(path_text(std::filesystem::path(path).filename())); }

selfplay::JobFile::Conditions conditions_of(const std::string& command, const std::vector<Setting>& settings) {
  selfplay::JobFile::Conditions conditions = {{selfplay::JobFile::kCommand, command}};
  for (const Setting& setting : settings) conditions[flag_of_setting(setting)] = setting.value();
  return conditions;
}

void add_teacher_flags(CommandLine& line, match::Teacher& teacher, std::string_view help) {
  line.add("teacher", teacher.command, help);
  line.add_options()("teacher-option", po::value(&teacher.options)->value_name("NAME=VALUE"), "May be repeated.");
  line.add("teacher-byoyomi", teacher.byoyomi, 0, 60'000,
           "Milliseconds a move, for a teacher that cannot limit its nodes.");
}

selfplay::JobFile::Conditions conditions_of_source(const match::Teacher& teacher, const nn::Settings& network,
                                                   selfplay::Shard shard) {
  const bool has_teacher = !teacher.command.empty();
  selfplay::JobFile::Conditions conditions = {
      {"--shard", fmt::format("{}/{}", shard.index, shard.count)},
      {"--model", has_teacher ? "" : checksum_of(model_file(network))},
      {"--teacher-byoyomi", std::to_string(teacher.byoyomi)},
      {"--teacher-option", to_utf8(fmt::format("{}", fmt::join(teacher.options, " ")))},
      {"--teacher", file_name_of(teacher.command)}};
  if (!has_teacher) return conditions;
  for (const auto& [part, checksum] : match::checksums_of_teacher(teacher))
    conditions["the teacher's " + part] = checksum;
  return conditions;
}

selfplay::JobFile open_job(const CommandLine& line, const std::string& path,
                           const selfplay::JobFile::Conditions& conditions, const std::vector<Setting>& changing,
                           nn::Settings& network, std::set<std::string> kept) {
  for (const Setting& setting : changing) {
    if (!line.given(CommandLine::flag_of(setting.name()))) kept.insert(flag_of_setting(setting));
  }
  if (!conditions.at("--model").empty() && !line.given("model")) kept.insert("--model");
  selfplay::JobFile file(path, conditions, kept);
  for (const Setting& setting : changing) {
    const std::string& value = file.conditions().at(flag_of_setting(setting));
    if (value != setting.value()) spdlog::info("the job goes on with {} {}", flag_of_setting(setting), value);
    setting.set(value);
  }
  if (const std::string& checksum = file.conditions().at("--model"); checksum != conditions.at("--model")) {
    network.model = shipped_network_with(checksum, path);
    spdlog::info("the job goes on with --model {}", network.model);
  }
  return file;
}

}  // namespace tokin::cli
