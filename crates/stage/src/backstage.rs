//! Joins the node to the browser and to the fence, neither of which knows it.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use sungari_browser as browser;
use sungari_chain::State;
use sungari_fence::Fence;
use sungari_model::{Call, Fate};
use sungari_node::{Node, Route, SocketId};

/// Decides the fate of a transaction once the wallet shows it, given the chain's state and the time in seconds.
pub type Screen<'a> = dyn FnMut(&Call, &State, u64) -> Fate + 'a;

/// The wallet and the node during one action.
pub struct Backstage<'a, 'screen> {
    pub node: &'a Mutex<Node>,
    pub fence: &'a Fence,
    pub screen: Option<&'a mut Screen<'screen>>,
    /// What the screen decided, in order.
    pub fates: &'a mut Vec<Fate>,
}

impl browser::Host for Backstage<'_, '_> {
    fn request(&mut self, route: browser::Route, request: &Value, now: u64) -> Value {
        let mut node = self.node.lock();
        node.chain_mut().set_time(now / 1000);
        let route = match route {
            browser::Route::Wallet => Route::Wallet,
            browser::Route::Network => Route::Page,
        };
        if route == Route::Wallet
            && let Some(screen) = &mut self.screen
            && let calls = node.proposed_calls(request)
            && !calls.is_empty()
        {
            let mut fates = calls.iter().map(|(call, state)| screen(call, state, node.chain().time()));
            let fate = match fates.find(|fate| *fate != Fate::Mined).unwrap_or(Fate::Mined) {
                // The estimates have passed by now, and a replay must not fail them.
                Fate::EstimateFails => Fate::Reverted,
                fate => fate,
            };
            node.forget_decisions();
            node.decide(fate);
            self.fates.push(fate);
        }
        let head = node.chain().block_number();
        let response = node.request(route, request);
        if node.chain().block_number() != head {
            self.fence.flush_notifications();
        }
        response
    }

    fn wallet_news(&mut self) -> Value {
        let mut node = self.node.lock();
        json!({ "events": node.take_events(), "state": node.wallet() })
    }

    fn new_document(&mut self) {
        self.node.lock().forget_page();
    }
}

/// The node as the fence sees it.
pub struct FencedNode(pub Arc<Mutex<Node>>);

impl sungari_fence::Rpc for FencedNode {
    fn request(&self, request: &Value) -> Value {
        self.0.lock().request(Route::Page, request)
    }

    fn open_socket(&self) -> u64 {
        self.0.lock().open_socket(Route::Page).0
    }

    fn socket_request(&self, socket: u64, request: &Value) -> Value {
        self.0.lock().socket_request(SocketId(socket), request)
    }

    fn take_notifications(&self, socket: u64) -> Vec<Value> {
        self.0.lock().take_notifications(SocketId(socket))
    }

    fn close_socket(&self, socket: u64) {
        self.0.lock().close_socket(SocketId(socket));
    }
}
