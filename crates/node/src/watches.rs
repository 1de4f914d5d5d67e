//! Filters and subscriptions. Each is a cursor into its chain, so it sees every block however that was mined.

use std::{mem, sync::Arc};

use alloy_primitives::{B256, U64};
use imbl::{OrdMap, Vector};
use serde_json::{Value, json};
use sungari_chain::Chain;

use crate::{
    SocketId,
    error::{Error, Result},
    logs::LogFilter,
    objects,
    params::Params,
};

/// After a long run of blocks, a watcher of blocks hears of only this many, the newest.
const MOST_NEW_BLOCKS: u64 = 256;

#[derive(Clone, Default)]
pub struct Watches {
    /// By who hears them, which is nobody for a filter, and by id.
    watches: OrdMap<(Option<Listener>, u64), Watch>,
    last_id: u64,
}

/// Who can be sent notifications.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Listener {
    Wallet,
    Socket(SocketId),
}

#[derive(Clone)]
struct Watch {
    subject: Subject,
    chain_id: u64,
    next_block: u64,
    /// News that the chain's blocks do not hold: removed logs, and the hashes of new transactions.
    backlog: Vector<Value>,
}

#[derive(Clone)]
enum Subject {
    Logs(Arc<LogFilter>),
    Headers,
    BlockHashes,
    TransactionHashes,
}

impl Watches {
    /// Returns None for a method that is not about logs, filters or subscriptions.
    pub fn answer(
        &mut self,
        chain: &Chain,
        listener: Option<Listener>,
        method: &str,
        params: Params,
    ) -> Result<Option<Value>> {
        let log_filter = |index| params.optional::<LogFilter>(index).map(Option::unwrap_or_default);
        Ok(Some(match method {
            "eth_getLogs" => log_filter(0)?.all(chain)?.into(),
            "eth_newFilter" => self.add(chain, None, Subject::Logs(log_filter(0)?.into())),
            "eth_newBlockFilter" => self.add(chain, None, Subject::BlockHashes),
            "eth_newPendingTransactionFilter" => self.add(chain, None, Subject::TransactionHashes),
            "eth_getFilterChanges" => self.filter(chain, params)?.advance(chain).into(),
            "eth_getFilterLogs" => match &self.filter(chain, params)?.subject {
                Subject::Logs(filter) => filter.all(chain)?.into(),
                _ => return Err(Error::UnknownFilter),
            },
            "eth_uninstallFilter" => self.remove(None, params)?,
            "eth_subscribe" | "eth_unsubscribe" if listener.is_none() => return Err(Error::NoNotifications),
            "eth_subscribe" => {
                let subject = match params.raw(0).as_str() {
                    Some("newHeads") => Subject::Headers,
                    Some("logs") => Subject::Logs(log_filter(1)?.into()),
                    Some("newPendingTransactions") => Subject::TransactionHashes,
                    _ => return Err(Error::invalid("expected newHeads, logs or newPendingTransactions")),
                };
                self.add(chain, listener, subject)
            }
            "eth_unsubscribe" => self.remove(listener, params)?,
            _ => return Ok(None),
        }))
    }

    /// The `params` of each notification that is due. Subscriptions made on another chain stay silent.
    pub fn take_news(&mut self, chain: &Chain, listener: Listener) -> Vec<Value> {
        let mut news = Vec::new();
        for key @ (_, id) in self.keys_of(listener) {
            if let Some(watch) = self.watch(chain, key) {
                let results = watch.advance(chain).into_iter();
                news.extend(results.map(|result| json!({ "subscription": U64::from(id), "result": result })));
            }
        }
        news
    }

    pub fn forget(&mut self, listener: Listener) {
        for key in self.keys_of(listener) {
            self.watches.remove(&key);
        }
    }

    /// Moves back the cursors that a revert left beyond the end of the chain.
    pub fn rewind(&mut self, chain: &Chain) {
        self.update(chain, |watch| watch.next_block = watch.next_block.min(chain.block_number() + 1));
    }

    /// Takes back the logs of the `abandoned` branch, from block `first` on, and moves the cursors back to there.
    pub fn reorganise(&mut self, abandoned: &Chain, first: u64) {
        self.update(abandoned, |watch| {
            if let Subject::Logs(filter) = watch.subject.clone() {
                let removed = filter.since(abandoned, first).into_iter().map(|mut log| {
                    log["removed"] = json!(true);
                    log
                });
                // As in geth, a filter that was not polled in time hears of a log and then of its removal.
                watch.backlog = watch.advance(abandoned).into_iter().chain(removed).collect();
            }
            watch.next_block = watch.next_block.min(first);
        });
    }

    /// Tells of a transaction that the node has accepted.
    pub fn announce(&mut self, chain: &Chain, hash: B256) {
        self.update(chain, |watch| {
            if matches!(watch.subject, Subject::TransactionHashes) {
                watch.backlog.push_back(json!(hash));
            }
        });
    }

    fn update(&mut self, chain: &Chain, mut change: impl FnMut(&mut Watch)) {
        for key in self.watches.keys().copied().collect::<Vec<_>>() {
            if let Some(watch) = self.watch(chain, key) {
                change(watch);
            }
        }
    }

    fn add(&mut self, chain: &Chain, listener: Option<Listener>, subject: Subject) -> Value {
        self.last_id += 1;
        // web3.js 0.20 looks for a deployment's receipt only once a block filter, which it makes after sending, has news.
        let has_deployed = chain.head().transactions.iter().any(|mined| mined.contract_address.is_some());
        let repeats_head = has_deployed && matches!(subject, Subject::BlockHashes);
        let watch = Watch {
            subject,
            chain_id: chain.settings().chain_id,
            next_block: chain.block_number() + u64::from(!repeats_head),
            backlog: Vector::new(),
        };
        self.watches.insert((listener, self.last_id), watch);
        json!(U64::from(self.last_id))
    }

    fn remove(&mut self, listener: Option<Listener>, params: Params) -> Result<Value> {
        Ok(json!(self.watches.remove(&(listener, params.required(0)?)).is_some()))
    }

    fn filter(&mut self, chain: &Chain, params: Params) -> Result<&mut Watch> {
        self.watch(chain, (None, params.required(0)?)).ok_or(Error::UnknownFilter)
    }

    fn watch(&mut self, chain: &Chain, key: (Option<Listener>, u64)) -> Option<&mut Watch> {
        self.watches.get_mut(&key).filter(|watch| watch.chain_id == chain.settings().chain_id)
    }

    fn keys_of(&self, listener: Listener) -> Vec<(Option<Listener>, u64)> {
        self.watches.range((Some(listener), 0)..=(Some(listener), u64::MAX)).map(|(key, _)| *key).collect()
    }
}

impl Watch {
    /// Returns what came since the last time.
    fn advance(&mut self, chain: &Chain) -> Vec<Value> {
        let newest = chain.block_number();
        let first = mem::replace(&mut self.next_block, newest + 1);
        let recent_blocks = || chain.blocks(first.max((newest + 1).saturating_sub(MOST_NEW_BLOCKS))..=newest);
        let news = match &self.subject {
            Subject::Logs(filter) => filter.since(chain, first),
            Subject::Headers => recent_blocks().map(|block| json!(objects::header(block))).collect(),
            Subject::BlockHashes => recent_blocks().map(|block| json!(block.hash())).collect(),
            Subject::TransactionHashes => Vec::new(),
        };
        mem::take(&mut self.backlog).into_iter().chain(news).collect()
    }
}
