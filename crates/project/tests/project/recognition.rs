use sungari_project::Config;

use crate::support::write;

const SCRIPT: &str = "contract Deploy { function run() external {} }";
const VITE: &str = r#"{ "devDependencies": { "vite": "6" } }"#;

/// What is recognised in a project of these files, or else the error.
fn recognise(files: &[(&str, &str)]) -> String {
    let root = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| write(root.path(), name, text));
    Config::load(root.path()).map_or_else(|error| format!("error: {error:#}"), |config| config.recognised)
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in: {text}"));
}

#[test]
fn a_monorepo_with_next_and_hardhat_deploy() {
    let recognised = recognise(&[
        (
            "packages/chain/hardhat.config.ts",
            "import 'hardhat-deploy'; export default { paths: { artifacts: '../web/abi' } };",
        ),
        ("packages/chain/deploy/00.ts", ""),
        ("packages/web/package.json", "\u{feff}{ \"dependencies\": { \"next\": \"^14\" } }"),
        (
            "packages/web/wagmi.ts",
            "// import { mainnet } from 'viem/chains';\r\nimport { sepolia } from \"wagmi/chains\";",
        ),
    ]);
    let parts = [
        "[\"packages/web/abi\"]",
        "cd packages/web && next dev",
        "id = 11155111",
        "cd packages/chain && hardhat deploy",
    ];
    assert_has(&recognised, &parts);
}

#[test]
fn a_monorepo_whose_forge_script_is_followed_by_an_export_to_the_page() {
    let recognised = recognise(&[
        ("packages/chain/foundry.toml", ""),
        ("packages/chain/script/Deploy.s.sol", SCRIPT),
        ("packages/chain/script/DeployToken.s.sol", SCRIPT),
        ("packages/chain/scripts-js/generateTsAbis.js", ""),
        ("packages/web/package.json", r#"{ "dependencies": { "next": "^14" } }"#),
        ("packages/web/scaffold.config.ts", "export default { targetNetworks: [chains.foundry, chains.base] };"),
    ]);
    let deploy = "cd packages/chain && forge script script/Deploy.s.sol";
    assert_has(&recognised, &[deploy, "&& node scripts-js/generateTsAbis.js", "id = 31337"]);
}

#[test]
fn a_script_for_the_local_chain_wins_and_a_tie_names_its_candidates() {
    let mut files = vec![("foundry.toml", ""), ("package.json", VITE), ("index.html", "")];
    files.extend([("script/DeployToken.s.sol", SCRIPT), ("script/DeployVault.s.sol", SCRIPT)]);
    assert_has(&recognise(&files), &["error: ", "[[setup]]", "DeployToken.s.sol", "DeployVault.s.sol"]);
    files.push(("script/DeployLocal.s.sol", SCRIPT));
    assert_has(&recognise(&files), &["forge script script/DeployLocal.s.sol", "Passed over", "vite build"]);
}

#[test]
fn a_written_key_is_not_recognised() {
    let mut files = vec![("foundry.toml", ""), ("a/index.html", ""), ("b/index.html", "")];
    assert_has(&recognise(&files), &["error: ", "more than one front end", "dir = \"a\"", "dir = \"b\""]);
    files.push(("sungari.toml", "setup = []\napp.dir = 'b'\nchain.id = 5"));
    assert_eq!(recognise(&files), "# The output of Foundry.\nartifacts = [\"out\"]\n");
}

#[test]
fn a_script_of_package_json_never_deploys() {
    let manifest = r#"{ "scripts": { "deploy": "hardhat run --network mainnet live.js" } }"#;
    let recognised = recognise(&[("hardhat.config.js", ""), ("package.json", manifest), ("index.html", "")]);
    assert_has(&recognised, &["command = \"hardhat compile\""]);
}

#[test]
fn a_hardhat_script_is_found_beside_contracts_that_were_moved() {
    let config = "module.exports = { paths: { sources: './chain/contracts' } };";
    let recognised = recognise(&[("hardhat.config.js", config), ("chain/scripts/deploy.js", ""), ("index.html", "")]);
    assert_has(&recognised, &["hardhat run chain/scripts/deploy.js"]);
}
