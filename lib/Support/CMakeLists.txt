parcc_add_library(Support USES parcc-llvm)
target_include_directories(parccSupport PUBLIC ${PROJECT_SOURCE_DIR}/runtime/common)
