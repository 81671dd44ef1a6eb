#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "conformance/report/record.h"
#include "reference/files/json.h"

namespace tilecheck::conformance {

inline constexpr int kReportFormat = 1;

/// report.json, which `--json` prints too.
std::string record_json(const Record& record);

/// Throws InputError.
Record read_record(const reference::Field& report);
/// Reads a report.json, or the one in a folder.
Record load_record(const std::filesystem::path& path);

/// For a terminal: failures grouped by cause, one minimal case each, then the verdict.
std::string summary_text(const Record& record);

/// One self-contained page; several records are shown side by side.
std::string report_html(std::span<const Record> records);

std::string junit_xml(const Record& record);

/// Removes the files of a report, so that an earlier run's cannot be taken for this one's.
void remove_report(const std::filesystem::path& folder);

/// Writes report.html, report.json and junit.xml.
void write_report(const Record& record, const std::filesystem::path& folder);

}  // namespace tilecheck::conformance
