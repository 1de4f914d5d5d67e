use std::{
    collections::BTreeMap,
    mem,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use alloy_primitives::Address;
use imbl::OrdMap;
use serde_json::{Value, json};
use sungari_chain::{Chain, State};
use sungari_model::{Call, Ending, Execution, Fate};

use crate::{
    cheats::Cheats,
    error::{Error, Result},
    execution::Executor,
    fork::Fork,
    journal::Journal,
    params::{Params, field},
    pool::Pool,
    reading,
    signing::{self, SigningRequest},
    start::furnished,
    transaction::TransactionRequest,
    wallet::{Wallet, WalletEvent, WalletState},
    watches::{Listener, Watches},
};

/// A chain and a wallet behind JSON-RPC. A clone is a cheap snapshot of both, and of their filters.
#[derive(Clone)]
pub struct Node {
    pub(crate) chain: Chain,
    pub(crate) fork: Option<Arc<Fork>>,
    pub(crate) journal: Option<Journal>,
    network_id: u64,
    /// The other chains that the wallet has been on, by id.
    other_chains: OrdMap<u64, Chain>,
    pool: Pool,
    pub(crate) wallet: Wallet,
    watches: Watches,
    cheats: Cheats,
    sockets: BTreeMap<SocketId, Route>,
    activity: Activity,
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub chain: sungari_chain::Settings,
    /// The answer to `net_version`.
    pub network_id: u64,
}

/// The way by which a request came, which decides what it may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// The injected provider.
    Wallet,
    /// HTTP or WebSocket from the page.
    Page,
    /// Set-up tools. Only these get the cheat methods.
    Setup,
}

/// Names a WebSocket session. No two are alike, even across snapshots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SocketId(pub u64);

/// What the page asked for and ran, in order.
#[derive(Clone, Debug, Default)]
pub struct Activity {
    pub methods: Vec<String>,
    pub executions: Vec<Execution>,
    /// How often the wallet signed typed data that names another chain than the DApp's.
    pub foreign_signatures: usize,
    /// The chains that the wallet was asked to switch to.
    pub asked_chains: Vec<u64>,
}

impl Node {
    pub(crate) fn on(chain: Chain, network_id: u64, fork: Option<Arc<Fork>>) -> Self {
        Self {
            wallet: Wallet::new(chain.settings().chain_id),
            chain,
            fork,
            journal: None,
            network_id,
            other_chains: OrdMap::new(),
            pool: Pool::default(),
            watches: Watches::default(),
            cheats: Cheats::new(),
            sockets: BTreeMap::new(),
            activity: Activity::default(),
        }
    }

    /// The ten accounts of the standard test mnemonic, with the impersonated ones in their places.
    pub fn accounts(&self) -> &[Address] {
        &self.wallet.accounts
    }

    /// What `net_version` gives on the DApp's chain.
    pub fn own_network_id(&self) -> u64 {
        self.network_id
    }

    /// The DApp's chain, whichever the wallet is on.
    pub fn chain(&self) -> &Chain {
        &self.chain
    }

    pub fn chain_mut(&mut self) -> &mut Chain {
        &mut self.chain
    }

    /// Answers a JSON-RPC request or batch with its whole response.
    pub fn request(&mut self, route: Route, request: &Value) -> Value {
        self.respond(route, (route == Route::Wallet).then_some(Listener::Wallet), request)
    }

    /// What a request to the wallet would send under one fate: a transaction or a batch. Each call comes with the state
    /// that it would meet.
    pub fn proposed_calls(&mut self, request: &Value) -> Vec<(Call, State)> {
        let params = Params::of(request);
        let calls = match request["method"].as_str() {
            Some("eth_sendTransaction") => TransactionRequest::parse(params.raw(0), self.wallet.selected())
                .map(|request| vec![(request.query.call, self.chain.state().clone())]),
            Some("wallet_sendCalls") => self.executor(Route::Wallet, self.wallet.chain_id()).preview_calls(params),
            _ => Ok(Vec::new()),
        };
        calls.unwrap_or_default()
    }

    /// Queues the fate of a transaction that the page will send. With none queued, it is mined.
    pub fn decide(&mut self, fate: Fate) {
        self.wallet.fates.push_back(fate);
    }

    pub fn forget_decisions(&mut self) {
        self.wallet.fates.clear();
    }

    /// Whether a transaction waits in the pool, on any chain.
    pub fn has_pending(&self) -> bool {
        self.pool.oldest().is_some()
    }

    /// Ends the oldest pending transaction or, for a reorganisation, undoes the last that the page had mined. With no
    /// such transaction it does nothing.
    pub fn resolve(&mut self, ending: Ending) {
        let chain_id = match ending {
            Ending::Reorganised => self.pool.fork_points.last().map(|chain| chain.settings().chain_id),
            _ => self.pool.oldest().map(|entry| entry.chain_id),
        };
        if let Some(chain_id) = chain_id {
            self.executor(Route::Page, chain_id).resolve(ending);
        }
    }

    /// Connects the site from the wallet's side.
    pub fn connect(&mut self) {
        self.wallet.connect();
    }

    /// An index beyond [`Self::accounts`] is ignored.
    pub fn switch_account(&mut self, index: usize) {
        self.wallet.switch_account(index);
    }

    pub fn switch_chain(&mut self, id: u64) {
        self.wallet.switch_chain(id);
    }

    /// While this is set, the user rejects the page's requests to switch to another chain, or to add one.
    pub fn refuse_switches(&mut self, refuses: bool) {
        self.wallet.refuses_switches = refuses;
    }

    pub fn wallet(&self) -> WalletState {
        self.wallet.state(self.network_id(Route::Wallet))
    }

    pub fn take_events(&mut self) -> Vec<WalletEvent> {
        for data in self.take_news(Route::Wallet, Listener::Wallet) {
            self.wallet.emit("message", json!({ "type": "eth_subscription", "data": data }));
        }
        mem::take(&mut self.wallet.events)
    }

    /// The activity on the wallet and page routes since the last take.
    pub fn take_activity(&mut self) -> Activity {
        mem::take(&mut self.activity)
    }

    pub fn open_socket(&mut self, route: Route) -> SocketId {
        static OPENED: AtomicU64 = AtomicU64::new(0);
        let socket = SocketId(OPENED.fetch_add(1, Ordering::Relaxed));
        self.sockets.insert(socket, route);
        socket
    }

    /// A socket that is unknown, as after a snapshot was restored, is answered like HTTP from the page.
    pub fn socket_request(&mut self, socket: SocketId, request: &Value) -> Value {
        match self.sockets.get(&socket) {
            Some(&route) => self.respond(route, Some(Listener::Socket(socket)), request),
            None => self.request(Route::Page, request),
        }
    }

    pub fn take_notifications(&mut self, socket: SocketId) -> Vec<Value> {
        let Some(&route) = self.sockets.get(&socket) else { return Vec::new() };
        let news = self.take_news(route, Listener::Socket(socket)).into_iter();
        news.map(|params| json!({ "jsonrpc": "2.0", "method": "eth_subscription", "params": params })).collect()
    }

    pub fn close_socket(&mut self, socket: SocketId) {
        self.sockets.remove(&socket);
        self.watches.forget(Listener::Socket(socket));
    }

    /// Drops the wallet's subscriptions and queued events, which a new document must not hear.
    pub fn forget_page(&mut self) {
        self.watches.forget(Listener::Wallet);
        self.wallet.events.clear();
    }

    fn respond(&mut self, route: Route, listener: Option<Listener>, request: &Value) -> Value {
        let mut respond_to_one = |request: &Value| {
            let method = request["method"].as_str().ok_or(Error::InvalidRequest);
            let answer = method.and_then(|method| self.answer(route, listener, method, Params::of(request)));
            if request["method"] == "wallet_switchEthereumChain" {
                self.activity.asked_chains.extend(field::<u64>(&request["params"][0], "chainId"));
            }
            if let Some(journal) = self.journal.as_mut().filter(|_| answer.is_ok()) {
                journal.note(request);
            }
            let soundness = self.check_upstream().map_err(|error| Error::Other(error.to_string()));
            response(&request["id"], soundness.and(answer))
        };
        match request {
            Value::Array(batch) if !batch.is_empty() => batch.iter().map(respond_to_one).collect(),
            _ => respond_to_one(request),
        }
    }

    /// Offers the method to each part of the node in turn.
    fn answer(&mut self, route: Route, listener: Option<Listener>, method: &str, params: Params) -> Result<Value> {
        if route != Route::Setup {
            self.activity.methods.push(method.into());
        }
        let privileged = match route {
            Route::Wallet => self.wallet.answer(method, params)?,
            Route::Setup => self.cheats.answer(&mut self.chain, &mut self.watches, method, params)?,
            Route::Page => None,
        };
        if let Some(result) = privileged {
            return Ok(result);
        }
        match method {
            "eth_accounts" | "eth_requestAccounts" => return Ok(json!(self.accounts())),
            "net_version" => return Ok(json!(self.network_id(route).to_string())),
            "personal_ecRecover" => return signing::recover(params),
            // The wallet may have left the batch's chain.
            "wallet_getCallsStatus" if route == Route::Wallet => {
                let chain_id = self.wallet.batch(params)?.chain_id();
                return self.executor(route, chain_id).calls_status(params);
            }
            _ => {}
        }

        let chain_id = self.chain_id(route);
        if let Some(request) = SigningRequest::parse(route, method, params, chain_id)? {
            if route == Route::Wallet {
                self.wallet.authorize(request.account)?;
                let is_foreign = request.names_chain && chain_id != self.chain.settings().chain_id;
                self.activity.foreign_signatures += usize::from(is_foreign);
            }
            return request.sign();
        }
        if let Some(fork) = self.fork.as_ref().filter(|_| chain_id == self.chain.settings().chain_id)
            && let Some(result) = fork.answer(&self.chain, &self.pool, method, params)?
        {
            return Ok(result);
        }
        let chain = chain_with_id(&mut self.chain, &mut self.other_chains, chain_id);
        if let Some(result) = self.pool.answer(chain, method, params)? {
            return Ok(result);
        }
        if let Some(result) = reading::answer(chain, method, params)? {
            return Ok(result);
        }
        if let Some(result) = self.watches.answer(chain, listener, method, params)? {
            return Ok(result);
        }
        self.executor(route, chain_id).answer(method, params)?.ok_or_else(|| Error::UnknownMethod(method.into()))
    }

    fn executor(&mut self, route: Route, chain_id: u64) -> Executor<'_> {
        Executor {
            route,
            is_foreign: chain_id != self.chain.settings().chain_id,
            chain: chain_with_id(&mut self.chain, &mut self.other_chains, chain_id),
            pool: &mut self.pool,
            watches: &mut self.watches,
            wallet: &mut self.wallet,
            cheats: &self.cheats,
            executions: &mut self.activity.executions,
        }
    }

    fn take_news(&mut self, route: Route, listener: Listener) -> Vec<Value> {
        let chain_id = self.chain_id(route);
        self.watches.take_news(chain_with_id(&mut self.chain, &mut self.other_chains, chain_id), listener)
    }

    fn chain_id(&self, route: Route) -> u64 {
        if route == Route::Wallet { self.wallet.chain_id() } else { self.chain.settings().chain_id }
    }

    fn network_id(&self, route: Route) -> u64 {
        let chain_id = self.chain_id(route);
        if chain_id == self.chain.settings().chain_id { self.network_id } else { chain_id }
    }
}

/// Any chain but the DApp's own starts empty, and follows its clock.
fn chain_with_id<'a>(own: &'a mut Chain, others: &'a mut OrdMap<u64, Chain>, chain_id: u64) -> &'a mut Chain {
    if chain_id == own.settings().chain_id {
        return own;
    }
    let settings = sungari_chain::Settings { chain_id, ..own.settings() };
    let other = others.entry(chain_id).or_insert_with(|| furnished(Chain::new(settings)));
    other.set_time(own.time());
    other
}

pub(crate) fn response(id: &Value, result: Result<Value>) -> Value {
    let mut response = json!({ "jsonrpc": "2.0", "id": id });
    match result {
        Ok(result) => response["result"] = result,
        Err(error) => response["error"] = error.to_json(),
    }
    response
}
