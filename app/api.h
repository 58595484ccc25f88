#pragma once

#include "app/game_store.h"
#include "app/http.h"
#include "app/notebook.h"
#include "app/review_queue.h"
#include "app/thinker.h"

namespace tokin::app {

// What the page can ask: POST /api/NAME with a JSON object, which gets one in return. A failure gets its message as
// text. A `game` is a file's name, and a `position` is in USI's form, with its moves. For any thread.
class Api {
 public:
  struct Parts {
    GameStore& store;
    Notebook& notebook;
    ReviewCache& reviews;
    ReviewQueue& queue;
    Thinker& thinker;
  };

  explicit Api(const Parts& parts) : parts_(parts) {}

  HttpResponse answer(const HttpRequest& request);

 private:
  // In api_games.cpp: the list, and reviews.
  Json overview(const Json& request);
  Json set_preferences(const Json& request);
  Json paste(std::string_view bytes);
  Json remove(const Json& request);
  Json set_side(const Json& request);
  Json review(const Json& request);
  Json review_all(const Json& request);
  Json facts_about(const StoredGame& game);

  // In api_play.cpp: games against Tokin.
  Json start(const Json& request);
  Json resume(const Json& request);
  Json act(const Json& request);
  Json reply(const Json& request);
  Json save(const std::string& id, const GameRecord& record);
  Json state_of(const StoredGame& game);

  // In api_study.cpp: any position, and puzzles.
  Json position(const Json& request);
  Json lines(const Json& request);
  Json puzzle(const Json& request);
  Json attempt(const Json& request);
  Json give_up(const Json& request);
  Json marked_move(const Json& request, Game& before);

  Parts parts_;
  // Guards the store and the notebook. It is not held during a search.
  std::mutex mutex_;
};

// That of `position`, or else the start of `handicap`, or else of an even game.
Game requested_game(const Json& request);
// The position with all that the page needs to let the user move: `legal` has each move with its names.
Json position_json(const Game& game);

}  // namespace tokin::app
