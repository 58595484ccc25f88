tokin_library(match USES tokin_usi tokin_measure nlohmann_json::nlohmann_json Boost::headers)
tokin_page(tokin_match report kReportHtml charts.js match.js tournament.js main.js)
