#include "conformance/report/markup.h"
#include "conformance/report/overview.h"
#include "conformance/report/report.h"

namespace tilecheck::conformance {

std::string report_html(std::span<const Record> records) {
  std::string page = "<!doctype html>\n<meta charset=\"utf-8\">\n<title>tilecheck</title>\n";
  for (const Record& record : records) {
    page += "<h1>" + escaped(verdict_text(record)) + "</h1>\n<pre>" +
            escaped(summary_text(record)) + "</pre>\n";
  }
  return page;
}

}  // namespace tilecheck::conformance
