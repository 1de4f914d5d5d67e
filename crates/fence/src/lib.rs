//! The proxy that all of the browser's traffic goes through.
//!
//! The page reaches its own origin and the hosts that the user allows, and nothing else. Ethereum JSON-RPC is never
//! forwarded, wherever it was sent: an [`Rpc`] answers it.

mod files;
mod hosts;
mod message;
mod proxy;
mod rpc;
mod socket;
mod tunnel;
mod upstream;

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::Context;
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tokio_rustls::rustls::crypto::{CryptoProvider, ring};
use url::Url;

pub use crate::files::has_start_page;
pub use crate::hosts::{HostPattern, is_loopback};
use crate::proxy::Proxy;
pub use crate::rpc::Rpc;

/// An HTTP proxy on loopback, with a thread of its own. It stops on drop.
pub struct Fence {
    address: SocketAddr,
    proxy: Arc<Proxy>,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

/// What the page may reach.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The app's start URL. Its origin is the app's.
    pub url: Url,
    /// The folder that the origin is served from. Without one, the origin is forwarded to its real server.
    pub dir: Option<PathBuf>,
    /// Other hosts that are forwarded, as [`HostPattern`]s.
    pub allow: Vec<String>,
    /// URLs that are answered from local files. A key without a query matches any query.
    pub serve: BTreeMap<String, PathBuf>,
}

impl Fence {
    pub fn start(settings: Settings, rpc: Arc<dyn Rpc>) -> anyhow::Result<Self> {
        let proxy = Arc::new(Proxy::new(settings, rpc)?);
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
            .context("cannot listen on loopback for the browser's traffic")?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _context = runtime.enter();
            TcpListener::from_std(listener)?
        };
        runtime.spawn(accept(listener, proxy.clone()));
        let (stop, stopped) = oneshot::channel();
        let thread = std::thread::Builder::new().name("fence".into()).spawn(move || {
            let _ = runtime.block_on(stopped);
            // A name lookup cannot be cancelled, and is not worth waiting for.
            runtime.shutdown_background();
        })?;
        Ok(Self { address, proxy, running: Some((stop, thread)) })
    }

    /// The address for Chromium's `--proxy-server`.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Wakes the open RPC sockets to send what [`Rpc::take_notifications`] has for them.
    pub fn flush_notifications(&self) {
        self.proxy.flush_notifications();
    }

    /// Whether the app's server has been out of reach since this was last asked.
    pub fn take_outage(&self) -> bool {
        self.proxy.has_outage.swap(false, Ordering::Relaxed)
    }

    /// The hosts that the page was kept from, sorted, each with its port unless that is the scheme's own.
    pub fn blocked_hosts(&self) -> Vec<String> {
        self.proxy.blocked_hosts()
    }

    /// The URLs of the scripts that were blocked.
    pub fn blocked_scripts(&self) -> Vec<String> {
        self.proxy.blocked_scripts()
    }
}

impl Drop for Fence {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

async fn accept(listener: TcpListener, proxy: Arc<Proxy>) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                let _ = stream.set_nodelay(true);
                tokio::spawn(tunnel::serve_browser(proxy.clone(), stream));
            }
            // Out of file descriptors, most likely: let some connections end.
            Err(_) => tokio::time::sleep(Duration::from_millis(10)).await,
        }
    }
}

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but the provider that has is a large C build")]
fn cryptography() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}
