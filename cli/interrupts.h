#pragma once

namespace tokin::cli {

// From now on the first SIGINT or SIGTERM is only noted, and a second ends the program. Going past a limit on file size
// becomes a failed write, like a full disk.
void catch_interrupts();
bool was_interrupted();

}  // namespace tokin::cli
