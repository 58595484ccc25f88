tokin_library(review USES tokin_mcts nlohmann_json::nlohmann_json Boost::headers)
tokin_page(tokin_review page kReviewHtml words.js main.js)
