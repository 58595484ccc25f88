#pragma once

#include <optional>
#include <string>

#include "match/engine_files.h"
#include "match/launch.h"
#include "usi/client.h"

namespace tokin::match {

// What is recorded of a running engine. The text is UTF-8.
struct EngineProfile {
  std::string name;
  // Every option with a value, defaults included.
  OptionValues options;
  // Of its files when it started.
  Checksums files;
  // About options that it may not take, or that a resumed match keeps.
  std::vector<std::string> warnings;
  // The name that it gives itself, which for Tokin has the version. Release 0.1.0 and earlier did not store it.
  std::string id;
  // The games that an earlier release of Tokin played in its place.
  int games_before_upgrade = 0;
};

// An engine at one board: started when it is first needed, and again after it has failed.
class EngineProcess {
 public:
  EngineProcess(Launch launch, std::chrono::milliseconds timeout, std::stop_token stop);

  // Makes the engine ready for a new game. Throws Error if a fresh process cannot get that far: no game has begun, and
  // a match of forfeits would measure nothing.
  void prepare();
  // These two may be called only after prepare().
  usi::Client& client() { return *client_; }
  const EngineProfile& profile() const { return profile_; }

  const TimeControl& limit() const { return launch_.terms.limit; }
  bool is_running() const { return client_ != nullptr; }
  void game_over(float points);
  void kill() { client_.reset(); }
  void quit();

 private:
  void start();
  std::vector<usi::SetOption> standard_options() const;
  void keep_earlier_options(std::vector<usi::SetOption>& standard, const OptionValues& earlier);
  void set_option(usi::SetOption setting);

  Launch launch_;
  std::chrono::milliseconds timeout_;
  std::stop_token stop_;
  std::unique_ptr<usi::Client> client_;
  EngineProfile profile_;
};

}  // namespace tokin::match
