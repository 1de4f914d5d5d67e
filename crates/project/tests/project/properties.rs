//! Seeded random input for the parsers of values, arguments, `.env` files and scripts.

use std::fs;

use alloy_dyn_abi::DynSolValue;
use alloy_primitives::{Address, B256, I256, U256, hex, keccak256};
use fastrand::Rng;
use sungari_project::Config;

use crate::contracts::{FIRST, slot};
use crate::support::*;

fn for_each_seed(count: u64, mut check: impl FnMut(&mut Rng)) {
    for seed in 0..count {
        println!("seed {seed}");
        check(&mut Rng::with_seed(seed));
    }
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn in_any_case(random: &mut Rng, text: &str) -> String {
    text.chars().map(|letter| if random.bool() { letter.to_ascii_uppercase() } else { letter }).collect()
}

fn any_address(random: &mut Rng) -> (Address, String) {
    let address = Address::from([(); 20].map(|()| random.u8(..)));
    (address, in_any_case(random, &hex::encode_prefixed(address)))
}

#[test]
fn an_amount_or_an_address_is_the_same_however_it_is_spelled() {
    let root = folder("");
    for_each_seed(200, |random| {
        let (wei, (token, token_text)) = (random.u128(..) >> random.u8(..128), any_address(random));
        let (unit, places) = [("wei", 0), ("gwei", 9), ("eth", 18), ("ether", 18)][random.usize(..4)];
        let (whole, fraction) = (wei / 10u128.pow(places), wei % 10u128.pow(places));
        let text = match random.u8(..4) {
            0 => format!("{wei:#x}"),
            _ if places == 0 => format!("{wei}{}", pick(random, &["", "wei", " wei"])),
            _ => format!("{whole}.{fraction:00$}{1}{unit}", places as usize, pick(random, &["", " ", "  ", "\u{a0}"])),
        };
        let balance = format!("{{ token = '{token_text}', amount = '{}' }}", in_any_case(random, &text));
        write(root.path(), "sungari.toml", &format!("{APP}[chain]\nbalances = [{balance}]"));
        let read = &Config::load(root.path()).unwrap().chain.balances[0];
        assert_eq!((read.token, read.amount), (token, U256::from(wei)), "{balance}");
    });
}

#[test]
fn arguments_arrive_as_they_were_written() {
    for_each_seed(20, |random| {
        let (number, truth, pair) = (random.i8(..), random.bool(), random.u16(..).to_be_bytes());
        let text: String =
            (0..8).map(|_| pick(random, &["\"", "'", "\\", "\n", ",", "[", " ", "é", "0x", "eth"])).collect();
        let (addresses, spelled): (Vec<_>, Vec<_>) = (0..random.usize(..4)).map(|_| any_address(random)).unzip();
        let args = serde_json::json!([number, truth, text, hex::encode_prefixed(pair), spelled]);
        let steps = format!(
            "[[setup]]\ndeploy = 'Recorder'\nargs = 'account 0'\n[[setup]]\ncall = 'Recorder.set'\nargs = {args}"
        );
        let values = DynSolValue::Tuple(vec![
            DynSolValue::Int(I256::unchecked_from(number), 8),
            truth.into(),
            text.into(),
            DynSolValue::FixedBytes(B256::right_padding_from(&pair), 2),
            DynSolValue::Array(addresses.into_iter().map(DynSolValue::from).collect()),
        ]);
        let data = [&keccak256("set(int8,bool,string,bytes2,address[])")[..4], &values.abi_encode_params()].concat();
        let project = set_up(folder(&format!("{APP}{steps}")).path()).unwrap();
        assert_eq!(B256::from(slot(&project, FIRST, 0)), keccak256(data), "{args}");
    });
}

#[test]
fn a_garbled_configuration_loads_or_gets_its_line() {
    let sample = format!(
        "{APP}url = '/é'\n[chain]\nid = 5\nmax_jump = '2h'\n[[setup]]\ncall = 'A.b'\nargs = [1, {{ a = '2' }}]\nvalue = '1.5 ether'\n\
         [network]\nallow = ['*.example.com']\n[search]\nfirst = [{{ fill = 'A', text = 1e3 }}]\n"
    );
    let root = folder("");
    for_each_seed(300, |random| {
        let mut text = sample.clone();
        let start = text.floor_char_boundary(random.usize(..text.len()));
        let end = text.floor_char_boundary(start + random.usize(..4));
        let pieces =
            ["", "'", "\"", "\\", "[", "}", "=", ".", "\r", "\n", "\0", "é", "-", "e99", "99999999999999999999"];
        text.replace_range(start..end, pick(random, &pieces));
        write(root.path(), "sungari.toml", &text);
        if let Err(error) = Config::load(root.path()) {
            let message = format!("{error:#}");
            let line = message.split_once("sungari.toml:").and_then(|(_, rest)| rest.split(':').next()?.parse().ok());
            assert!(line.is_some_and(|line| (1..=text.lines().count() + 1).contains(&line)), "{message}\n{text}");
        }
    });
}

#[test]
fn the_page_gets_the_public_variables_whole_and_nothing_else() {
    let root = folder(&format!("{APP}build = 'mkdir seen; cp .env.* seen'"));
    let mut expected = Vec::new();
    for_each_seed(100, |random| {
        let (mut text, mut public) = (pick(random, &["", "\u{feff}"]).as_bytes().to_vec(), "VITE_A=1\n".to_owned());
        text.extend(b"VITE_A=1\n# Caf\xe9, in Latin-1: VITE_OLD=\"hush\n");
        let newline = pick(random, &["\n", "\r\n"]);
        for _ in 0..random.usize(..8) {
            let (name, is_public) = [("VITE_B", true), ("KEY", false), ("VITE_SECRET", false)][random.usize(..3)];
            let values =
                ["", "a=b", "it's", "'a' # note", "\"a\nVITE_INNER=hush\n\"", "'a\nKEY=b'", "\"a\\\"\nb\"", "`\n`"];
            let parts = [pick(random, &["", "export "]), name, pick(random, &["=", " = "]), pick(random, &values)];
            let assignment = parts.concat().replace('\n', newline);
            text.extend([pick(random, &["", "  ", newline]), &assignment, newline].concat().bytes());
            public.extend([&assignment, "\n"].into_iter().filter(|_| is_public));
        }
        fs::write(root.path().join(format!(".env.{}", expected.len())), text).unwrap();
        expected.push(public);
    });
    let project = set_up(root.path()).unwrap();
    let seen = project.dir.as_ref().unwrap().with_file_name("seen");
    for (seed, public) in expected.iter().enumerate() {
        assert_eq!(&fs::read_to_string(seen.join(format!(".env.{seed}"))).unwrap(), public, "seed {seed}");
    }
}

#[test]
fn a_setting_is_found_among_any_comments_and_texts() {
    let root = folder("");
    for_each_seed(100, |random| {
        let decoys = [
            "// paths: { artifacts: 'no' },\n",
            "/* paths: { artifacts: 'no' }, */",
            "note: `paths: {\n artifacts: 'no' }`,",
            "url: 'http://a/*',",
            "text: \"it's {é\",",
            "text: 'it\\'s }',",
            "list: [(1), { a: 2 }],",
            "\r\n\t",
        ];
        let mut noise = || (0..random.usize(..4)).map(|_| pick(random, &decoys)).collect::<String>();
        let config =
            format!("export default {{ {} paths: {{ {} artifacts: './built', {} }} }};", noise(), noise(), noise());
        write(root.path(), "hardhat.config.js", &config);
        assert_eq!(Config::load(root.path()).unwrap().artifacts, ["built"].map(std::path::PathBuf::from), "{config}");
    });
}
