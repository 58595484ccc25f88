@rem Opens the page on which to play. After a failure the window stays, so that the cause can be read.
@title Tokin
@"%~dp0tokin.exe" play %* || pause
