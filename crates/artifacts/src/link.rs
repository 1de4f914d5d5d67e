//! Puts the addresses of libraries into creation code.

use std::collections::BTreeMap;

use alloy_primitives::{Address, Bytes, hex, keccak256};
use anyhow::{Context, Result, ensure};

use crate::{Artifacts, Contract};

/// What Hardhat 3 and Truffle put before a path for the compiler.
const PATH_PREFIXES: [&str; 3] = ["", "project/", "project:/"];

/// As much of a name as a placeholder has room for.
const LONGEST_NAME: usize = 36;

impl Artifacts {
    /// The code that deploys `contract`, without constructor arguments. `locate` is asked once for each library.
    pub fn link(&self, contract: &Contract, mut locate: impl FnMut(&Contract) -> Result<Address>) -> Result<Bytes> {
        let mut code = contract.unlinked_code()?.to_vec();
        let mut addresses = BTreeMap::new();
        for link in &contract.creation.links {
            if !addresses.contains_key(&link.name) {
                addresses.insert(&link.name, locate(self.library(&link.name, contract)?)?);
            }
            code[link.place.clone()].copy_from_slice(addresses[&link.name].as_slice());
        }
        Ok(code.into())
    }

    fn library(&self, placeholder: &str, user: &Contract) -> Result<&Contract> {
        let found = self.contracts.iter().filter(|it| stands_for(placeholder, it));
        // A name that is cut short fits all that its file holds.
        let mut found = found.filter(|it| !it.creation.is_empty() && !std::ptr::eq(*it, user));
        let name = found.next().map(Contract::full_name).with_context(|| {
            format!(
                "{} links a library ({placeholder}) that the artifacts do not have; add its file to `artifacts`",
                user.name
            )
        })?;
        ensure!(
            found.all(|other| other.full_name() == name),
            "{} links a library by a name that several have ({placeholder}); deploy it with the project's own \
             script, in a set-up `command`",
            user.name
        );
        self.contract(&name)
    }
}

/// Solc has a hash of the library's full name there, and had the start of that name before 0.5. Truffle has the name.
fn stands_for(placeholder: &str, library: &Contract) -> bool {
    let is_start_of = |name: &str| name[..name.floor_char_boundary(LONGEST_NAME)].trim_matches('_') == placeholder;
    let is_hash_of = |name: &str| format!("${}$", hex::encode(&keccak256(name)[..17])) == placeholder;
    let mut full_names = PATH_PREFIXES.iter().map(|prefix| format!("{prefix}{}", library.full_name()));
    library.name.trim_matches('_') == placeholder || full_names.any(|name| is_hash_of(&name) || is_start_of(&name))
}
