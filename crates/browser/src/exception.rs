use serde_json::Value;
use sungari_model::PageError;

/// Reads the protocol's `ExceptionDetails`.
pub fn page_error(details: &Value) -> PageError {
    let exception = &details["exception"];
    // Wallets and old libraries reject with plain objects, whose description is only "Object".
    let properties = exception["preview"]["properties"].as_array().filter(|_| exception["subtype"] != "error");
    let own_message = properties.into_iter().flatten().find(|property| property["name"] == "message");
    let described = [&exception["description"], &exception["value"], &details["text"]];
    let text = own_message.map(|property| &property["value"]).into_iter().chain(described).find_map(Value::as_str);
    let text = text.unwrap_or_default();
    match text.split_once("\n    at ") {
        Some((message, _)) => PageError { message: message.to_owned(), stack: text.to_owned() },
        None => PageError { message: text.to_owned(), stack: format!("{text}{}", stack(details)) },
    }
}

/// Where something that has no stack of its own was thrown, written as V8 writes a stack.
fn stack(details: &Value) -> String {
    let frames = details["stackTrace"]["callFrames"].as_array().map_or(std::slice::from_ref(details), Vec::as_slice);
    let line = |frame: &Value| {
        let url = frame["url"].as_str().filter(|url| !url.is_empty())?;
        let place = format!("{url}:{}:{}", frame["lineNumber"].as_u64()? + 1, frame["columnNumber"].as_u64()? + 1);
        Some(match frame["functionName"].as_str() {
            None | Some("") => format!("\n    at {place}"),
            Some(function) => format!("\n    at {function} ({place})"),
        })
    };
    frames.iter().filter_map(line).collect()
}
