use std::{collections::BTreeSet, ops::RangeInclusive};

use alloy_primitives::{Address, B256, Log};
use serde_json::{Value, json};
use sungari_chain::Chain;

use crate::{
    error::{Error, Result},
    objects,
    params::{BlockId, Param, expect_object, field},
    reading::block_number,
};

/// The filter object of `eth_getLogs`, `eth_newFilter` and the `logs` subscription. An empty set matches anything.
#[derive(Clone, Default)]
pub struct LogFilter {
    from: BlockId,
    to: BlockId,
    addresses: BTreeSet<Address>,
    topics: Vec<BTreeSet<B256>>,
}

impl Param for LogFilter {
    fn parse(filter: &Value) -> Result<Self> {
        expect_object(filter)?;
        let only = field::<Option<B256>>(filter, "blockHash")?.map(BlockId::Hash);
        if only.is_some() && !(filter["fromBlock"].is_null() && filter["toBlock"].is_null()) {
            return Err(Error::invalid("cannot specify both BlockHash and FromBlock/ToBlock"));
        }
        let topics = field::<Vec<Vec<Option<B256>>>>(filter, "topics")?.into_iter();
        Ok(Self {
            from: only.or(field(filter, "fromBlock")?).unwrap_or_default(),
            to: only.or(field(filter, "toBlock")?).unwrap_or_default(),
            addresses: field::<Vec<Address>>(filter, "address")?.into_iter().collect(),
            // A null among the choices for a position makes it a wildcard.
            topics: topics.map(|choices| choices.into_iter().collect::<Option<_>>().unwrap_or_default()).collect(),
        })
    }
}

impl LogFilter {
    /// The logs in the filter's own range.
    pub fn all(&self, chain: &Chain) -> Result<Vec<Value>> {
        let range = self.range(chain)?;
        // Nodes also refuse blocks yet to come, but a page may start from a height that only its real chain has.
        if range.is_empty() && *range.start() <= chain.block_number() {
            return Err(Error::invalid("invalid block range params"));
        }
        Ok(self.search(chain, range))
    }

    /// It may reach beyond the newest block.
    pub fn range(&self, chain: &Chain) -> Result<RangeInclusive<u64>> {
        let number = |id| if let BlockId::Number(number) = id { Ok(number) } else { block_number(chain, id) };
        Ok(number(self.from)?..=number(self.to)?)
    }

    /// The logs from block `first` on. Only an end that was given as a number limits them.
    pub fn since(&self, chain: &Chain, first: u64) -> Vec<Value> {
        let number_or = |id, open| if let BlockId::Number(number) = id { number } else { open };
        self.search(chain, first.max(number_or(self.from, 0))..=number_or(self.to, u64::MAX))
    }

    fn search(&self, chain: &Chain, numbers: RangeInclusive<u64>) -> Vec<Value> {
        let mut found = Vec::new();
        for block in chain.blocks(numbers) {
            for mined in &block.transactions {
                let matching = mined.receipt.logs().iter().enumerate().filter(|(_, log)| self.matches(log));
                found.extend(matching.map(|(index, _)| json!(objects::log(block, mined, index))));
            }
        }
        found
    }

    fn matches(&self, log: &Log) -> bool {
        (self.addresses.is_empty() || self.addresses.contains(&log.address))
            && self.topics.iter().enumerate().all(|(position, choices)| {
                choices.is_empty() || log.topics().get(position).is_some_and(|topic| choices.contains(topic))
            })
    }
}
