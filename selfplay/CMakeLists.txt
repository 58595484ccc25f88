tokin_library(selfplay USES tokin_book nlohmann_json::nlohmann_json)
target_link_libraries(tokin_selfplay PRIVATE Boost::headers)
