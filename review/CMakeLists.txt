tokin_library(review USES tokin_mcts nlohmann_json::nlohmann_json Boost::headers)
tokin_page(tokin_review page kReviewHtml web/review.css web/review_words.js web/review.js main.js)
tokin_page(tokin_review index kIndexHtml web/review_words.js main.js)
