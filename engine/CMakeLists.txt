tokin_library(engine FOLDERS rules formats mate USES fmt::fmt)
