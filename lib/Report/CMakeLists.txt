parcc_add_library(Report USES parccSupport PRECOMPILE Wording.h)

# Puts the page together, and makes a string literal of it.
file(GLOB parts page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})
file(READ page/page.html page)
file(READ page/page.css style)
file(READ page/page.js script)
file(READ page/sketch.js sketch)
set(data "@data@")
file(CONFIGURE OUTPUT Page.inc CONTENT "R\"page(${page})page\"" @ONLY)
target_include_directories(parccReport PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
