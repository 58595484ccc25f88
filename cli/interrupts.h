#pragma once

#include <filesystem>
#include <memory>

#include "io/output_file.h"

namespace tokin::cli {

// From now on SIGTERM and the first SIGINT are only noted; a second SIGINT ends the program. Going past a limit on file
// size becomes a failed write, like a full disk.
void catch_interrupts();
bool was_interrupted();
// By SIGTERM, whose sender does not wait long.
bool was_terminated();

// For a command that has nothing to save: from now on a signal that ends the program removes the unfinished file
// first.
std::unique_ptr<OutputFile> open_output(const std::filesystem::path& path);

}  // namespace tokin::cli
