#pragma once

#include "cli/command_line.h"
#include "match/teacher.h"
#include "nn/settings.h"
#include "selfplay/job_file.h"
#include "selfplay/shard.h"

// What a job that can be continued notes of its command line.
namespace tokin::cli {

// Without its folder, so that a job can move to another machine.
std::string file_name_of(const std::string& path);

selfplay::JobFile::Conditions conditions_of(const std::string& command, const std::vector<Setting>& settings);

// --teacher, which `help` describes, and the flags that go with it.
void add_teacher_flags(CommandLine& line, match::Teacher& teacher, std::string_view help);
// Where training data comes from: the teacher if it has a command, or else the network.
selfplay::JobFile::Conditions conditions_of_source(const match::Teacher& teacher, const nn::Settings& network,
                                                   selfplay::Shard shard);

// Starts the job or continues it. The defaults of the `changing` settings and of the network differ between releases,
// so where the line does not give one, it is set to what the job began with. The job also keeps the conditions in
// `kept`.
selfplay::JobFile open_job(const CommandLine& line, const std::string& path,
                           const selfplay::JobFile::Conditions& conditions, const std::vector<Setting>& changing,
                           nn::Settings& network, std::set<std::string> kept = {});

}  // namespace tokin::cli
