//! The names in `allow`.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use anyhow::anyhow;
use url::{Host, Position, Url};

/// `host`, `host:port` or `host:*`, where `*.example.com` stands for every host below `example.com`.
///
/// A host alone opens only ports 80 and 443, so `localhost` does not hand the page every service of the machine.
/// `localhost`, `127.0.0.1` and `[::1]` stand for each other.
#[derive(Clone, Debug, PartialEq)]
pub struct HostPattern {
    host: String,
    is_parent: bool,
    ports: Ports,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Ports {
    Web,
    One(u16),
    All,
}

impl HostPattern {
    pub fn matches(&self, url: &Url) -> bool {
        let port = url.port_or_known_default();
        self.names_host_of(url)
            && match self.ports {
                Ports::Web => matches!(port, Some(80 | 443)),
                Ports::One(allowed) => port == Some(allowed),
                Ports::All => true,
            }
    }

    /// Like [`matches`](Self::matches), whatever the port.
    pub fn names_host_of(&self, url: &Url) -> bool {
        let Some(host) = url.host().map(|host| usual_name(&host.to_owned())) else { return false };
        if self.is_parent {
            host.strip_suffix(&self.host).is_some_and(|child| child.ends_with('.'))
        } else {
            host == self.host
        }
    }

    fn parse(text: &str) -> Option<Self> {
        // People paste origins.
        let text = text.split_once("://").map_or(text, |(_, rest)| rest).trim_end_matches('/');
        let (host, ports) = match text.rsplit_once(':') {
            Some((host, "*")) => (host, Ports::All),
            Some((host, port)) if !port.ends_with(']') => (host, Ports::One(port.parse().ok()?)),
            _ => (text, Ports::Web),
        };
        let parent = host.strip_prefix("*.");
        let host = usual_name(&Host::parse(parent.unwrap_or(host)).ok()?);
        (!host.contains(['*', ','])).then_some(Self { host, is_parent: parent.is_some(), ports })
    }
}

impl FromStr for HostPattern {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        Self::parse(text.trim()).ok_or_else(|| {
            anyhow!("`{text}` is not a host: write it as `cdn.example.com`, `*.example.com` or `localhost:8080`")
        })
    }
}

/// Whether the URL's host is this machine, by its name alone.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

pub fn host_and_port(url: &Url) -> &str {
    &url[Position::BeforeHost..Position::AfterPort]
}

fn usual_name(host: &Host) -> String {
    match host {
        Host::Ipv4(Ipv4Addr::LOCALHOST) | Host::Ipv6(Ipv6Addr::LOCALHOST) => "localhost".to_owned(),
        _ => host.to_string().trim_end_matches('.').to_owned(),
    }
}
