#include "app/serve.h"

#include <cstdlib>
#include <thread>

#include "app/access.h"
#include "app/api.h"
#include "app/browser.h"
#include "app/http_server.h"
#include "app/page_html.h"
#include "io/file_lock.h"
#include "io/files.h"
#include "io/output_file.h"

namespace tokin::app {
namespace {

// For all that is not a game. Only the user may read it, since the address in it has the key.
std::filesystem::path made_data_folder(const std::filesystem::path& games) {
  std::filesystem::path folder = made_folder(games / "tokin-data");
  // Some file systems have no permissions.
  std::error_code ignored;
  std::filesystem::permissions(folder, std::filesystem::perms::owner_all, ignored);
  return folder;
}

// The other process may have started only a moment ago.
std::string address_of_other_server(const std::filesystem::path& file, const std::filesystem::path& games) {
  for (int attempt = 0; attempt < 10; ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    std::string url;
    if (std::ifstream(file) >> url && url.starts_with(Access::kUrlStart)) return url;
  }
  throw Error("another tokin play is using the folder {}", path_text(games));
}

void show_page(const std::string& url, const std::filesystem::path& data, const Settings& settings,
               const Listener& listener) {
  if (settings.opens_browser && !open_in_browser(url, data)) {
    listener.on_message({Level::kWarning, "cannot start a browser", "Open the address in one yourself."});
  }
}

}  // namespace

std::filesystem::path default_folder() {
#ifdef _WIN32
  const char* const home = std::getenv("USERPROFILE");
#else
  const char* const home = std::getenv("HOME");
#endif
  if (home == nullptr || *home == 0) throw Error(Remedy{"Name a folder with --folder."}, "there is no home folder");
  return std::filesystem::path(home) / "Tokin";
}

void serve(const Settings& settings, const player::EvaluatorFactory& load, const Listener& listener) {
  const std::filesystem::path games = std::filesystem::absolute(made_folder(settings.folder));
  require_writable_folder(games);
  const std::filesystem::path data = made_data_folder(games);
  const std::filesystem::path address_file = data / "address.txt";
  const std::unique_ptr<FileLock> lock = FileLock::try_take(data / "server.lock");
  if (!lock) {
    const std::string url = address_of_other_server(address_file, games);
    listener.on_message({Level::kInfo, "another tokin play already serves this folder"});
    listener.on_address(url);
    return show_page(url, data, settings, listener);
  }

  // A second start must not take the address of an earlier run for ours.
  std::filesystem::remove(address_file);
  HttpServer server(settings.port);
  const Access access(server.port());
  OutputFile address(address_file);
  address.write(access.url() + '\n');
  address.commit();
  listener.on_address(access.url());

  SharedNetwork network(load);
  Thinker thinker(network, settings.network, listener.on_message);
  GameStore store(games);
  Notebook notebook(data / "notebook.json", listener.on_message);
  ReviewCache reviews(data / "reviews");
  ReviewQueue queue(network, reviews, settings.playouts, listener.on_message);
  Api api({store, notebook, reviews, queue, thinker});
  show_page(access.url(), data, settings, listener);

  const auto answer = [&](const HttpRequest& request) {
    return asks_for_page(request) ? HttpResponse{200, kAppHtml, "text/html; charset=utf-8"} : api.answer(request);
  };
  server.run({[&](const HttpRequest& request) { return access.refusal(request); }, answer}, listener.should_stop);
}

}  // namespace tokin::app
