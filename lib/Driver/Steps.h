// What every way of running parcc does.
#pragma once
#include "Options.h"
#include "parcc/Driver/Watchdog.h"
#include "parcc/Emit/Emit.h"
#include "parcc/Frontend/Frontend.h"
#include "parcc/Report/Report.h"

namespace parcc::driver {

struct Translated {
  emit::File file;
  Remarks remarks;
  effects::Doubts doubts = {};
};

/// Throws `Failure`.
report::Profile readProfile(const std::string &path);
/// From a profile. Throws `Failure`.
std::shared_ptr<const Workload> readWorkload(const std::string &path);

/// Comes before any work that must not be done twice.
Watchdog startWatchdog(const Options &options);

/// `flags` are for Clang. Throws `Failure`, or `Unreadable` if Clang rejects the file.
/// The file is parsed unless it is given as `parsed`.
Translated translateFile(const std::string &input, const Words &flags, const Options &options,
                         Watchdog &watchdog, const effects::Findings *whole = nullptr,
                         const SourceFile *parsed = nullptr);

/// The first line of a compiler's or of parcc's output that gives an error, or nothing.
std::string firstErrorIn(llvm::StringRef log);
std::string asWrittenWarning(const std::string &path, const std::string &cause);

/// Takes out each nest with which the file would not compile, and says that this is parcc's fault.
void dropBrokenNests(Translated &translated, const Words &flags);

/// Writes the report that the options ask for, if any, and returns the remarks of all files.
Remarks writeReport(llvm::ArrayRef<Translated> files, const Options &options,
                    llvm::raw_ostream &console);
/// To the file that the options name, or else to the console.
void printReport(report::Report &report, const Options &options, llvm::raw_ostream &console);
/// A line for each.
std::string warningsOf(const Remarks &remarks);
/// Prints the warnings and errors, and returns whether there is an error.
bool printDiagnostics(const Remarks &remarks);

/// Reports and dumps keep out of the way of source on the standard output.
llvm::raw_ostream &console(const Options &options);

} // namespace parcc::driver
