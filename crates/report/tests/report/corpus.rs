use std::fs;
use std::path::{Path, PathBuf};

use sungari_artifacts::Artifacts;
use sungari_model::{Action, Scenario, Target};
use sungari_report::{Report, Run, read_finding};
use tempfile::TempDir;

use crate::session::{self, read_corpus};

fn scenario(seed: u64) -> Scenario {
    let target = Target { role: "textbox".into(), name: "Amount".into(), ..Target::default() };
    Scenario { seed, genesis_time: 1000, actions: vec![Action::Fill { target, text: "1\n2".into() }, Action::Reload] }
}

/// Returns the files that the corpus then has.
fn write(out: &Path, corpus: Vec<Scenario>) -> Vec<PathBuf> {
    session::write(&Report::new(Run { corpus, ..Run::default() }, &Artifacts::default()), out);
    fs::read_dir(out.join("corpus")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn saves_one_action_a_line() {
    let out = TempDir::new().unwrap();
    assert_eq!(read_corpus(out.path()), []);
    let files = write(out.path(), vec![scenario(u64::MAX), scenario(u64::MAX)]);
    let expected = r#"{
  "version": 1,
  "seed": 18446744073709551615,
  "genesis_time": 1000,
  "actions": [
    {"do":"fill","target":{"role":"textbox","name":"Amount"},"text":"1\n2"},
    {"do":"reload"}
  ]
}
"#;
    assert_eq!(fs::read_to_string(&files[0]).unwrap(), expected);
    assert_eq!(read_corpus(out.path()), [scenario(u64::MAX)]);
}

#[test]
fn replaces_only_its_own_files() {
    let out = TempDir::new().unwrap();
    let old = write(out.path(), vec![scenario(1), scenario(2), scenario(3)]);
    let (copy, notes) = (out.path().join("corpus/mine.json"), out.path().join("corpus/notes.txt"));
    fs::copy(&old[0], &copy).unwrap();
    fs::write(&notes, "mine").unwrap();
    fs::write(&old[1], format!("\u{feff}{}", fs::read_to_string(&old[1]).unwrap())).unwrap();

    let files = write(out.path(), vec![Scenario { actions: Vec::new(), ..scenario(4) }]);
    assert_eq!([&old[0], &old[1], &old[2], &copy, &notes].map(|path| path.exists()), [false, true, false, true, true]);
    assert_eq!((files.len(), read_corpus(out.path()).len()), (4, 3));
}

#[test]
fn names_a_scenario_that_it_cannot_read() {
    let out = TempDir::new().unwrap();
    let path = out.path().join("odd.json");
    for (text, words) in [
        (r#"{"version": 2, "actions": [{"do": "fly"}]}"#, "is a scenario of version 2"),
        (r#"{"version": 1, "seed": 1, "genesis_time": 1, "actions": [{"do": "fly"}]}"#, "unknown variant `fly`"),
        (r#"{"version": 1, "se"#, "is not a valid scenario"),
    ] {
        fs::write(&path, text).unwrap();
        let error = format!("{:#}", read_finding(&path).unwrap_err());
        assert!(error.contains("odd.json") && error.contains(words), "{error}");
    }
}
