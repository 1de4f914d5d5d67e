//! The responses that the fence makes itself.

use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full};
use hyper::StatusCode;
use hyper::body::Bytes;
use hyper::header::{self, HeaderValue};
use hyper::http::request::Parts;
use serde_json::Value;

pub type Body = UnsyncBoxBody<Bytes, hyper::Error>;
pub type Response = hyper::Response<Body>;

pub fn body(bytes: impl Into<Bytes>) -> Body {
    Full::new(bytes.into()).map_err(|never| match never {}).boxed_unsync()
}

pub fn empty(status: StatusCode) -> Response {
    let mut response = Response::default();
    *response.status_mut() = status;
    response
}

pub fn text(status: StatusCode, message: &str) -> Response {
    let mut response = content("text/plain; charset=utf-8", format!("{message}\n"));
    *response.status_mut() = status;
    response
}

pub fn json(value: &Value) -> Response {
    content("application/json", value.to_string())
}

pub fn content(media_type: &str, bytes: impl Into<Bytes>) -> Response {
    with_header(Response::new(body(bytes)), header::CONTENT_TYPE, media_type)
}

pub fn with_header(mut response: Response, name: header::HeaderName, value: &str) -> Response {
    if let Ok(value) = HeaderValue::from_str(value) {
        response.headers_mut().insert(name, value);
    }
    response
}

/// Grants all that the request asks for. It is echoed, since `*` does not count for requests with credentials.
pub fn with_cors(request: &Parts, mut response: Response) -> Response {
    let headers = response.headers_mut();
    for (asked, granted) in [
        (header::ORIGIN, header::ACCESS_CONTROL_ALLOW_ORIGIN),
        (header::ACCESS_CONTROL_REQUEST_METHOD, header::ACCESS_CONTROL_ALLOW_METHODS),
        (header::ACCESS_CONTROL_REQUEST_HEADERS, header::ACCESS_CONTROL_ALLOW_HEADERS),
    ] {
        if let Some(value) = request.headers.get(asked) {
            headers.insert(granted, value.clone());
        }
    }
    for (name, value) in [
        ("access-control-allow-credentials", "true"),
        ("access-control-allow-private-network", "true"),
        ("access-control-max-age", "7200"),
        ("cross-origin-resource-policy", "cross-origin"),
        ("vary", "Origin"),
    ] {
        headers.insert(name, HeaderValue::from_static(value));
    }
    response
}
