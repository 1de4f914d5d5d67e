//! A chain with contracts on it, and a planner for them. The benchmark uses it too.

use std::sync::Arc;

use alloy_primitives::{Address, U256, uint};
use fastrand::Rng;
use sungari_artifacts::Artifacts;
use sungari_chain::{Chain, Settings, Simulator, State};
use sungari_model::Call;
use sungari_planner::{Catalog, Lab, Layout, Planner, Root, Template, World};

pub const ACCOUNTS: [Address; 3] = [Address::repeat_byte(0xa1), Address::repeat_byte(0xa2), Address::repeat_byte(0xa3)];
pub const CONTRACT: Address = Address::repeat_byte(0xc0);
const ETHER: U256 = uint!(1_000_000_000_000_000_000_U256);

pub struct Rig {
    pub origin: State,
    pub simulator: Simulator,
    catalog: Arc<Catalog>,
}

impl Rig {
    /// Deploys the contract with this name at [`CONTRACT`].
    pub fn new(artifacts: Arc<Artifacts>, name: &str) -> Self {
        let settings = Settings { chain_id: 31337, hardfork: Default::default(), genesis_time: 1_700_000_000 };
        let mut chain = Chain::new(settings);
        ACCOUNTS.into_iter().for_each(|account| chain.set_balance(account, ETHER * U256::from(10_000)));
        let code = artifacts.contract(name).unwrap().creation_code().unwrap();
        assert!(chain.deploy_at(CONTRACT, ACCOUNTS[0], U256::ZERO, code).unwrap().succeeded());
        chain.forget_taint();
        let catalog = Arc::new(Catalog::new(artifacts, chain.codes()));
        Self { origin: chain.state().clone(), simulator: Simulator::new(chain.state()), catalog }
    }

    /// For each function that changes state, a template as if a page let a person type every argument.
    pub fn templates(&mut self, state: &State, address: Address) -> Vec<Template> {
        let (world, mut random) = (World::default(), Rng::with_seed(0));
        let mut lab = Lab::new(&mut self.simulator, &world, &mut random);
        let functions = Planner::functions(&self.catalog, &mut lab, state, address).into_iter().enumerate();
        functions
            .map(|(recipe, function)| {
                let arguments = Layout::example(function.inputs.as_deref().unwrap(), ACCOUNTS[2]).unwrap();
                let data = [&function.selector.unwrap()[..], &arguments].concat().into();
                let value = if function.is_payable { ETHER } else { U256::ZERO };
                let call = Call { from: ACCOUNTS[0], to: Some(address), value, data };
                Template { recipe: Some(recipe), ..Template::free(function, &call) }
            })
            .collect()
    }

    pub fn planner(&self, templates: Vec<Template>, seed: u64) -> Planner {
        let mut planner = Planner::new(self.catalog.clone(), Arc::default(), ACCOUNTS.to_vec(), seed);
        planner.set_templates(templates.into_iter().map(Arc::new).collect());
        let (state, time) = (self.origin.clone(), self.origin.time());
        planner.add_root(Root { parent: None, made_by: None, state, time, is_notable: true });
        planner
    }
}
