tokin_library(app USES tokin_player tokin_review)
tokin_page(tokin_app page kAppHtml web/review.css web/review_words.js web/review.js words.js shell.js input.js lines.js
           paste.js setup.js game.js games.js review.js analysis.js puzzles.js main.js)
target_include_directories(tokin_app PRIVATE ${PROJECT_BINARY_DIR})
# Boost.Beast and windows.h stay out of the other files.
set_source_files_properties(browser.cpp http_server.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(WIN32)
  target_link_libraries(tokin_app PRIVATE mswsock shell32 ws2_32)
endif()
