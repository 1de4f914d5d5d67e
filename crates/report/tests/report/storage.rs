use crate::session::{STRANGER, Session};
use crate::solc::Build;

const STORE: &str = "pragma solidity ^0.8.0;
contract Store {
    struct Item { address owner; int8 change; uint256 price; }
    bool open;
    mapping(address => mapping(uint256 => Item)) items;
    uint256[] sales;
    uint256 parts;
    function put(uint256 id) external {
        (open, items[msg.sender][id]) = (true, Item(msg.sender, -2, 500));
        sales.push(id);
    }
    function share() external view returns (uint256) { return sales[0] / parts; }
}";

#[test]
fn storage_is_shown_by_the_names_of_its_variables() {
    let artifacts = Build::Optimised.artifacts(&[("src/Store.sol", STORE)]);
    let mut session = Session::deploy(&artifacts, "Store");
    let traces = [session.call(STRANGER, "put", &[77]), session.call(STRANGER, "share", &[])];
    let [mut written, read] = traces.map(|trace| artifacts.describe_storage(&trace, &|id| session.code(id)));
    written.sort();
    let item = format!("Store.items[{STRANGER:#}][77]");
    let expected = format!(
        "{item}.change = -2; {item}.owner = {STRANGER:#}; {item}.price = 500; Store.open = true; \
         Store.sales.length = 1; Store.sales[0] = 77"
    );
    assert_eq!(written.join("; "), expected);
    assert!(read.contains(&"Store.parts = 0".to_owned()), "{read:?}");
}
