#pragma once

#include <map>
#include <optional>
#include <string>

#include "match/engine_files.h"
#include "match/launch.h"
#include "usi/client.h"

namespace tokin::match {

// An engine as it plays. The text is UTF-8.
struct EngineProfile {
  std::string name;
  // Every option with a value, defaults included.
  std::map<std::string, std::string> options;
  // As they were when it started.
  Checksums files;
  // Doubts about the user's options.
  std::vector<std::string> warnings;
};

// One side's engine at one board: started when it is first needed, and again after it has failed.
class EngineProcess {
 public:
  EngineProcess(int side, Launch launch, std::chrono::milliseconds timeout, std::stop_token stop);

  // Makes the engine ready for a new game. Throws Error if a fresh process cannot get that far: no game has begun, and
  // a match of forfeits would measure nothing.
  void prepare();
  // These two hold after prepare().
  usi::Client& client() { return *client_; }
  const EngineProfile& profile() const { return profile_; }

  void game_over(float points);
  void kill() { client_.reset(); }
  void quit();

 private:
  void start();
  void set_option(usi::SetOption setting);

  const char* side_name_;
  Launch launch_;
  std::chrono::milliseconds timeout_;
  std::stop_token stop_;
  std::unique_ptr<usi::Client> client_;
  EngineProfile profile_;
};

}  // namespace tokin::match
