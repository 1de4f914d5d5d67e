//! `report.html`, one page that opens offline.

/// `read` gives a picture by its path relative to the report.
pub fn render(report_json: &str, _read: &dyn Fn(&str) -> Option<Vec<u8>>) -> String {
    let text = report_json.replace('&', "&amp;").replace('<', "&lt;");
    format!("<!doctype html>\n<meta charset=\"utf-8\">\n<title>Sungari</title>\n<pre>{text}</pre>\n")
}
